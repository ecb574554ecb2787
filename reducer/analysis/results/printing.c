#include "analysis/results/printing.h"

#include <inttypes.h>

#include "analysis/cause/terms.h"
#include "analysis/results/recorded_numbers.h"
#include "analysis/text/wraps.h"
#include "base/pattern.h"
#include "program/goal.h"
#include "program/lexical.h"

#define SAMPLE "cured-element "
#define SAMPLED_COUNT "cured-elements "

enum { DESTINATION = 0, SIZE = 2, SAMPLES = 1024, MOST_LINES = 16 * SAMPLES };

typedef struct PlainType {
    const char *type, *conversion;
} PlainType;

static const PlainType plain_types[] = {
    {"bool", "d"},    {"char", "d"},           {"signed char", "d"}, {"unsigned char", "d"},
    {"short", "d"},   {"unsigned short", "d"}, {"int", "d"},         {"unsigned int", "u"},
    {"long", "ld"},   {"unsigned long", "lu"}, {"long long", "lld"}, {"unsigned long long", "llu"},
    {"float", ".9g"}, {"double", ".17g"}};

bool printing_is_download(const Code *call) {
    return call->kind == CODE_CALL && call->name && call->arguments.count > SIZE &&
           (spelling_among(call->name, strlen(call->name),
                           "cudaMemcpyFromSymbol cuMemcpyDtoH cuMemcpyDtoHAsync") ||
            (spelling_among(call->name, strlen(call->name), "cudaMemcpy cudaMemcpyAsync") &&
             !lexical_has(call->source, call->span, "cudaMemcpyHostToDevice cudaMemcpyDeviceToDevice")));
}

const Code *printing_find_download(const DeclGraph *graph, const Precursors *calls, const Frames **stack) {
    for (size_t i = calls->count; i-- > 0;) {
        const Frame *site = failure_site(&(Failure){.stack = calls->items[i].stack});
        const Code *call = site ? graph_code_of(graph, site, calls->items[i].call) : NULL;
        if (call && printing_is_download(call) && code_statement(call) &&
            code_statement(call)->role == ROLE_STATEMENT && call->source->kind == SOURCE_CODE) {
            *stack = &calls->items[i].stack;
            return call;
        }
    }
    return NULL;
}

static const Code *destination_of(const Code *download) {
    return code_bare(download->arguments.items[DESTINATION]);
}

/* NULL unless it gets plain numbers. */
static const PlainType *element_of(const Code *download) {
    const char *canonical = destination_of(download)->type->canonical;
    const PlainType *element = NULL;
    for (size_t i = 0; canonical && i < COUNT_OF(plain_types); i++) {
        const char *rest =
            string_starts(canonical, plain_types[i].type) ? canonical + strlen(plain_types[i].type) : "";
        element = string_equal(rest, " *") || (rest[0] == '[' && !strchr(rest + 1, '[')) ? &plain_types[i]
                                                                                         : element;
    }
    return element;
}

static const PlainType *type_printed(const Code *download, PrintedElement printed) {
    static const PlainType word = {"int", "d"};
    return element_of(download) || !printed.takes_any ? element_of(download) : &word;
}

bool printing_gets_whole_numbers(const Code *download) {
    return element_of(download) && !strchr(element_of(download)->conversion, 'g');
}

static const char *element_at(const Code *download, const char *index, Arena *arena) {
    const Code *destination = destination_of(download);
    const Source *source = destination->source;
    if (!element_of(download)) {
        return arena_format(arena, "((int *)%s)[%s]",
                            arena_format(arena, destination->kind == CODE_OTHER_EXPRESSION ? "(%s)" : "%s",
                                         lexical_spelling(source, destination->span, arena)),
                            index);
    }
    const Code *addressed = code_addressed(destination);
    size_t end = lexical_index(source, destination->span.end);
    if (addressed && string_equal(index, "0")) {
        return lexical_spelling(source, addressed->span, arena);
    }
    bool is_vector = !addressed && lexical_is(source, end - 4, ".") && lexical_is(source, end - 3, "data");
    Span whole = {destination->span.start,
                  is_vector ? lexical_token(source, end - 5)->span.end : destination->span.end};
    return arena_format(arena, destination->kind == CODE_OTHER_EXPRESSION ? "(%s)[%s]" : "%s[%s]",
                        lexical_spelling(source, whole, arena), index);
}

static bool shares_object(const DeclGraph *graph, const Code *statement, const Code *destination) {
    Uses uses = graph_uses_in(graph, destination->source, destination->span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (decl_is_variable(named) && (!type_is_number(named->type) || code_addressed(destination)) &&
            lexical_has(statement->source, statement->span, named->name)) {
            return true;
        }
    }
    return false;
}

/* A copy in a stream has ended, or should have, by the next statement that names its destination. Where its
 * function has none, a wait that is missing may belong into the caller; but one that is there has been passed
 * by the function's end. */
static uint32_t offset_of_reading(const DeclGraph *graph, const Code *download) {
    const Code *statement = code_statement(download);
    uint32_t end = statement->span.end;
    bool has_waited = !strstr(download->name, "Async");
    for (bool may_go_on = !has_waited; may_go_on && statement->parent; statement = statement->parent) {
        array_each (later, &statement->parent->children) {
            if ((*later)->role != ROLE_STATEMENT || (*later)->span.start < statement->span.end ||
                (*later)->kind == CODE_RETURN) {
                continue;
            }
            if (shares_object(graph, *later, destination_of(download))) {
                return (*later)->span.start;
            }
            char *text = source_slice((*later)->source, (*later)->span);
            has_waited |= pattern_search("(?i)(?<!a)sync|wait(?!event)", text, NULL);
            free(text);
            end = (*later)->span.end;
        }
    }
    return has_waited ? end : 0;
}

/* What stands before the word printf, and what after it. */
static void write_print(const Code *download, PrintedElement printed, const char *texts[2], Arena *arena) {
    int64_t element = printed.index;
    const Code *destination = destination_of(download);
    const char *size = lexical_spelling(download->source, download->arguments.items[SIZE]->span, arena);
    const PlainType *plain = type_printed(download, printed);
    if (element == PRINTED_CHECKSUM) {
        texts[0] = arena_format(arena,
                                " { unsigned checksum = 0; for (size_t byte = 0; byte < (%s); byte++) "
                                "checksum = checksum * 31 + ((char *)(%s))[byte]; ",
                                size, lexical_spelling(download->source, destination->span, arena));
        texts[1] = "(\"" COMPARED_START "%u\\n\", checksum); }";
    } else if (element == PRINTED_SAMPLES) {
        texts[0] =
            arena_format(arena,
                         " { static int cured_lines; long cured_count = (%s) / sizeof(%s); "
                         "printf(\"\\n" SAMPLED_COUNT "%%ld\\n\", cured_count); for (long cured_at = 0; "
                         "cured_at < cured_count && cured_lines++ < %d; cured_at += cured_count / %d | 1) ",
                         size, plain->type, MOST_LINES, SAMPLES);
        texts[1] = arena_format(arena, "(\"\\n" SAMPLE "%%ld %%%s\\n\", cured_at, %s); }", plain->conversion,
                                element_at(download, "cured_at", arena));
    } else {
        texts[0] = printed.may_be_missing ? arena_format(arena, " if ((%s) / sizeof(%s) > %" PRId64 ") ",
                                                         size, plain->type, element)
                                          : " ";
        bool is_rounded = printed.differs_grossly && strchr(plain->conversion, 'g');
        texts[1] = arena_format(arena, "(\"" COMPARED_START "%%%s\\n\", %s); ",
                                is_rounded ? ".3g" : plain->conversion,
                                element_at(download, arena_format(arena, "%" PRId64, element), arena));
    }
}

static const Code *aborting_statement(const DeclGraph *graph, const Frames *reported) {
    const Code *code = reported->count ? graph_code_of(graph, reported->items, "assert") : NULL,
               *statement = code ? code_statement(code) : NULL;
    return statement && !code_is_compound(statement) &&
                   lexical_has(statement->source, statement->span, "assert throw")
               ? statement
               : NULL;
}

void printing_make_room(const DeclGraph *graph, const Source *source, uint32_t offset, const Frames *reported,
                        Recipe *recipe, Edits *edits, Arena *arena) {
    if (!lexical_mentions(source, "printf") && !lexical_mentions(source, "fprintf")) {
        array_push(edits, include_edit(source, offset, "stdio.h", recipe, arena));
    }
    const Code *check = aborting_statement(graph, reported);
    if (check) {
        array_push(edits, replacement_edit(check->source, check->span,
                                           (Piece){check->source, check->span, .text = ";"}, arena));
    }
}

const Program *printing_add(const DeclGraph *graph, const Code *download, PrintedElement printed,
                            const Frames *reported) {
    int64_t element = printed.index;
    const Source *source = download->source;
    uint32_t offset = offset_of_reading(graph, download);
    Arena arena = {0};
    const char *texts[2];
    const Program *printing = NULL;
    bool waits = !offset && printed.takes_any;
    offset = waits ? code_statement(download)->span.end : offset;
    if (offset && (type_printed(download, printed) || element == PRINTED_CHECKSUM)) {
        write_print(download, printed, texts, &arena);
        texts[0] = arena_format(&arena, "%s%s", waits ? " cudaDeviceSynchronize();" : "", texts[0]);
        Span origin = {download->span.start, download->span.start + 1};
        const Piece pieces[] = {{source, origin, .text = texts[0]},
                                {source, origin, .text = "printf", .mark = MARK_CAUSE},
                                {source, origin, .text = texts[1]}};
        Recipe recipe = recipe_copy(&graph->program->recipe);
        Edits edits = {0};
        array_push(&edits, {.kind = EDIT_REPLACE,
                            .path = source->path,
                            .span = {offset, offset},
                            .pieces = pieces,
                            .piece_count = COUNT_OF(pieces)});
        printing_make_room(graph, source, offset, reported, &recipe, &edits, &arena);
        array_push(&edits, {.kind = EDIT_SET_RECIPE, .recipe = &recipe});
        if (element >= 0 && !printed.may_be_missing) {
            Span size = download->arguments.items[SIZE]->span;
            Piece one = {source, size,
                         arena_format(&arena, "%" PRId64 " * sizeof(%s)", element + 1,
                                      type_printed(download, printed)->type) +
                             (element ? 0 : strlen("1 * ")),
                         .mark = MARK_LINK};
            array_push(&edits, replacement_edit(source, size, one, &arena));
        }
        printing = program_apply(graph->program, edits.items, edits.count);
        array_free(&edits);
        recipe_free(&recipe);
    }
    arena_free(&arena);
    return printing;
}

/* The statement may download other buffers too. */
static int64_t fewest_elements(const char *output) {
    int64_t fewest = INT64_MAX;
    for (char *at = strstr(output, SAMPLED_COUNT); at; at = strstr(at, SAMPLED_COUNT)) {
        int64_t count = strtoll(at + strlen(SAMPLED_COUNT), &at, 10);
        fewest = count < fewest ? count : fewest;
    }
    return fewest;
}

/* At either end of those that differ, a race may be a close one. */
static int64_t choose_among(const char *output, const char *other, bool only_gross) {
    Array(int64_t) differing = {0};
    bool has_first = false;
    while ((output = strstr(output, SAMPLE)) && (other = strstr(other, SAMPLE))) {
        output += strlen(SAMPLE);
        other += strlen(SAMPLE);
        bool is_gross = recorded_differ_grossly(strtod(output + strcspn(output, " "), NULL),
                                                strtod(other + strcspn(other, " "), NULL));
        if (only_gross ? is_gross : strncmp(output, other, strcspn(output, "\n") + 1) != 0) {
            array_push(&differing, strtoll(output, NULL, 10));
            has_first |= *array_last(&differing) == 0;
        }
    }
    int64_t element = has_first         ? 0
                      : differing.count ? differing.items[differing.count / 2]
                                        : PRINTED_CHECKSUM;
    array_free(&differing);
    return element;
}

PrintedElement printing_choose(const char *output, const char *other, bool prefers_gross) {
    int64_t gross = prefers_gross ? choose_among(output, other, true) : PRINTED_CHECKSUM;
    int64_t element = gross == PRINTED_CHECKSUM ? choose_among(output, other, false) : gross;
    return (PrintedElement){.index = element,
                            .may_be_missing = element >= fewest_elements(output),
                            .differs_grossly = gross != PRINTED_CHECKSUM};
}
