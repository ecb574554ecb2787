#include "analysis/graph/signature.h"

#include "analysis/text/scan.h"
#include "base/text.h"

static size_t skip_item(Scan scan, size_t at) {
    size_t next = scan_skip(scan, at);
    if (scan_is_word(scan, at) && scan_is(scan, next, "<")) {
        size_t end = scan_skip_angles(scan, next);
        return end > next ? end : next;
    }
    return next;
}

static void add_class_named(const DeclGraph *graph, Scan scan, size_t at, Decls *classes) {
    Uses uses = graph_uses_in(graph, scan.source, scan_span(scan, at, at + 1));
    array_each (use, &uses) {
        if ((*use)->target->kind == DECL_CLASS && !(*use)->is_guess && !(*use)->is_implicit) {
            array_push(classes, (*use)->target);
        }
    }
}

Decls signature_classes(const DeclGraph *graph, const Decl *decl) {
    Decls classes = {0};
    Scan scan = scan_of(decl->source);
    size_t open = scan_from(scan, decl_is_function(decl) ? decl->parameter_list.start : decl->name_span.end);
    bool has_list = decl_is_function(decl) ? !span_is_empty(decl->parameter_list) : scan_is(scan, open, "<");
    if (!has_list || decl_is(decl, DECL_FROM_MACRO)) {
        return classes;
    }
    size_t end = decl_is_function(decl) ? scan_skip(scan, open) : scan_skip_angles(scan, open);
    size_t required = 0;
    for (size_t at = open + 1, next; at < end; at = next) {
        next = skip_item(scan, at);
        required = scan_is(scan, at, ",") ? classes.count : required;
        if (scan_is(scan, at, "=")) { /* no caller needs to give this parameter, or a later one */
            classes.count = required;
            break;
        }
        /* Of `enable_if<...>::type`, the class is only the way to the type. */
        if (!scan_is(scan, next, "::")) {
            add_class_named(graph, scan, at, &classes);
        }
    }
    return classes;
}

bool signature_is_using(const Decl *decl) {
    if (decl->kind != DECL_OTHER) {
        return false;
    }
    Scan scan = scan_of(decl->source);
    size_t first = scan_from(scan, decl->whole.start);
    return scan_is(scan, first, "using") && !scan_is(scan, first + 1, "namespace");
}

Decls signature_brought_in(const DeclGraph *graph, const Decl *decl) {
    Scan scan = scan_of(decl->source);
    size_t first = scan_from(scan, decl->whole.start) + 1;
    bool is_absolute = scan_is(scan, first, "::");
    char *spelt =
        source_slice(decl->source, (Span){scan_span(scan, first + is_absolute, first + is_absolute + 1).start,
                                          decl->name_span.end});
    Decls targets = {0};
    Uses uses = graph_uses_in(graph, decl->source, decl->name_span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        if (target->kind != DECL_OTHER &&
            (is_absolute ? string_equal(target->qualified, spelt) : string_ends(target->qualified, spelt))) {
            array_push(&targets, target);
        }
    }
    free(spelt);
    return targets;
}
