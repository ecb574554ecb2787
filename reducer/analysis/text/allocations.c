#include "analysis/text/allocations.h"

#include "program/lexical.h"

/* A size is short, and looking further back for each edit of a large file would be slow. */
enum { MOST_TOKENS = 24 };

static bool opens_size(const Source *source, size_t opener) {
    static const char allocators[] = "malloc calloc realloc aligned_alloc alloca";
    if (lexical_is(source, opener, "(")) {
        return lexical_is(source, opener - 1, allocators);
    }
    size_t at = opener - 1;
    while (lexical_is(source, opener, "[") && !lexical_is(source, at, "new") &&
           (lexical_is_word(source, at) || lexical_is(source, at, "::") || lexical_is(source, at, "*"))) {
        at--;
    }
    return lexical_is(source, opener, "[") && lexical_is(source, at, "new");
}

bool allocations_size_holds(const Source *source, Span span) {
    size_t first = lexical_index(source, span.start);
    for (size_t at = first; at-- > 0 && first - at <= MOST_TOKENS && !lexical_is(source, at, ";");) {
        if (opens_size(source, at) && lexical_span(source, at, lexical_skip(source, at)).end > span.end) {
            return true;
        }
    }
    return false;
}
