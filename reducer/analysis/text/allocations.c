#include "analysis/text/allocations.h"

#include "analysis/text/scan.h"

/* A size is short, and looking further back for each edit of a large file would be slow. */
enum { MOST_TOKENS = 24 };

static bool opens_size(Scan scan, size_t opener) {
    static const char *const allocators[] = {"malloc", "calloc", "realloc", "aligned_alloc", "alloca", NULL};
    if (scan_is(scan, opener, "(")) {
        return scan_among(scan, opener - 1, allocators);
    }
    size_t at = opener - 1;
    while (scan_is(scan, opener, "[") && !scan_is(scan, at, "new") &&
           (scan_is_word(scan, at) || scan_is(scan, at, "::") || scan_is(scan, at, "*"))) {
        at--;
    }
    return scan_is(scan, opener, "[") && scan_is(scan, at, "new");
}

bool allocations_size_holds(const Source *source, Span span) {
    Scan scan = scan_of(source);
    size_t first = scan_from(scan, span.start);
    for (size_t at = first; at-- > 0 && first - at <= MOST_TOKENS && !scan_is(scan, at, ";");) {
        if (opens_size(scan, at) && scan_span(scan, at, scan_skip(scan, at)).end > span.end) {
            return true;
        }
    }
    return false;
}
