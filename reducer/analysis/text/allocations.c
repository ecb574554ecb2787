#include "analysis/text/allocations.h"

#include "program/lexical.h"

/* A size is short, and looking further back for each edit of a large file would be slow. */
enum { MOST_TOKENS = 24 };

static Allocator allocator_named(const Source *source, size_t name) {
    if (lexical_is(source, name, "malloc calloc realloc aligned_alloc alloca")) {
        return ALLOCATOR_HEAP;
    }
    Span word = lexical_span(source, name, name + lexical_is_word(source, name));
    return memmem(source->text + word.start, word.end - word.start, "lloc", strlen("lloc")) ? ALLOCATOR_OTHER
                                                                                            : ALLOCATOR_NONE;
}

Allocator allocations_opened_at(const Source *source, size_t opener) {
    if (lexical_is(source, opener, "(")) {
        return allocator_named(source, opener - 1);
    }
    size_t at = opener - 1;
    while (lexical_is(source, opener, "[") && !lexical_is(source, at, "new __device__") &&
           (lexical_is_word(source, at) || lexical_is(source, at, "::") || lexical_is(source, at, "*"))) {
        at--;
    }
    return lexical_is(source, opener, "[") && lexical_is(source, at, "new __device__") ? ALLOCATOR_HEAP
                                                                                       : ALLOCATOR_NONE;
}

bool allocations_size_holds(const Source *source, Span span) {
    size_t first = lexical_index(source, span.start);
    for (size_t at = first; at-- > 0 && first - at <= MOST_TOKENS && !lexical_is(source, at, ";");) {
        if (allocations_opened_at(source, at) == ALLOCATOR_HEAP &&
            lexical_span(source, at, lexical_skip(source, at)).end > span.end) {
            return true;
        }
    }
    return false;
}
