#include "oracles/explain/statement.h"

#include "base/pattern.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/wording.h"
#include "program/lexical.h"

enum { LONGEST_STATEMENT = 240 };

const Frame *statement_frame(const Failure *failure) {
    const Frame *site = failure_site(failure);
    bool is_check = string_equal(failure->error, "wrong-result") && (failure->kernel || !site);
    return failure->fault.file                   ? &failure->fault
           : is_check && failure->reported.count ? failure->reported.items
           : is_check                            ? NULL
                                                 : site;
}

static const Source *source_of(const Program *program, const Frame *frame) {
    const Source *source = frame && frame->file && frame->line ? program_source(program, frame->file) : NULL;
    return source && source->text && frame->line <= source_line_count(source) ? source : NULL;
}

/* The first token of the `if (...) {` just before this token; else the token itself. */
static size_t condition_before(const Source *source, size_t first) {
    bool opens_block = lexical_is(source, first - 1, "{") && lexical_is(source, first - 2, ")");
    size_t keyword = opens_block ? lexical_opening(source, first - 2) - 1 : first;
    return lexical_is(source, keyword, "if") ? keyword : first;
}

char *statement_text(const Program *program, const Frame *frame) {
    const Source *source = source_of(program, frame);
    Span span = source ? statement_around(source, frame->line) : (Span){0};
    if (!source || !lexical_count(source, span)) {
        return NULL;
    }
    size_t own = lexical_index(source, span.start), end = lexical_index(source, span.end);
    size_t first = condition_before(source, own), at = first;
    Text text = {0};
    for (; at < end && text.size < LONGEST_STATEMENT; at++) {
        Span token = lexical_span(source, at, at + 1);
        text_add(&text, at > first && lexical_token(source, at - 1)->span.end < token.start ? " " : "");
        size_t size = token.end - token.start;
        text_append(&text, source->text + token.start, size < LONGEST_STATEMENT ? size : LONGEST_STATEMENT);
    }
    text_add(&text, at < end ? " ..." : first < own ? " ... }" : "");
    char *flat = pattern_replace("[\\x00-\\x1f\\x7f]+", text_string(&text), " ");
    text_free(&text);
    return flat;
}

static bool asserts_not_null(const Program *program, const Frame *frame, const char *name) {
    char *text = statement_text(program, frame);
    char *pattern = string_format("assert ?\\( ?((nullptr|NULL|0) ?!= ?)?[\\w.>\\[\\]-]*\\b%s\\b(\\[\\w+\\])?"
                                  "( ?!= ?(nullptr|NULL|0))?( ?&& ?\"[^\"]*\")? ?\\)",
                                  name);
    bool asserts = text && pattern_search(pattern, text, NULL);
    free(pattern);
    free(text);
    return asserts;
}

/* The allocator that the value after an `=` calls, or the token's own index. */
static size_t allocator_after(const Source *source, size_t equals) {
    for (size_t at = equals + 1; lexical_token(source, at) && !lexical_is(source, at, "; , { }"); at++) {
        if (lexical_is(source, at, "new") ||
            (lexical_is(source, at, "malloc calloc realloc") && lexical_is(source, at + 1, "("))) {
            return at;
        }
    }
    return equals;
}

/* Another function ends at a brace in the first column, and a kernel starts at its keyword. */
static bool leaves_function(const Source *source, size_t at) {
    uint32_t start = lexical_token(source, at)->span.start;
    return lexical_is(source, at, "__global__ __device__") ||
           (lexical_is(source, at, "}") && start && source->text[start - 1] == '\n');
}

bool statement_heap_pointer(const Program *program, const Frame *frame, bool asserted, HeapPointer *found) {
    const Source *source = source_of(program, frame);
    Span span = source ? statement_around(source, frame->line) : (Span){0};
    Strings seen = {0};
    for (size_t at = source ? lexical_index(source, span.end) : 0;
         !found->name && at-- > 0 && !leaves_function(source, at);) {
        size_t target = lexical_is(source, at - 1, "]") ? lexical_opening(source, at - 1) - 1 : at - 1;
        if (!lexical_is(source, at, "=") || !lexical_is_word(source, target)) {
            continue;
        }
        char *name = source_slice(source, lexical_span(source, target, target + 1));
        size_t allocator = allocator_after(source, at);
        if (strings_add_new(&seen, name) && allocator != at && lexical_has(source, span, name) &&
            (!asserted || asserts_not_null(program, frame, name))) {
            Span word = lexical_span(source, allocator, allocator + 1);
            *found =
                (HeapPointer){string_copy(name),
                              source_slice(source, word),
                              {.file = string_copy(frame->file), .line = source_line_at(source, word.start)}};
        }
        free(name);
    }
    strings_free(&seen);
    return found->name != NULL;
}

void heap_pointer_free(HeapPointer *pointer) {
    free(pointer->name);
    free(pointer->allocator);
    frame_free(&pointer->place);
}
