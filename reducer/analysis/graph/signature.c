#include "analysis/graph/signature.h"

#include "base/text.h"
#include "program/lexical.h"

static size_t skip_item(const Source *source, size_t at) {
    size_t next = lexical_skip(source, at);
    if (lexical_is_word(source, at) && lexical_is(source, next, "<")) {
        size_t end = lexical_skip_angles(source, next);
        return end > next ? end : next;
    }
    return next;
}

static void add_class_named(const DeclGraph *graph, const Source *source, size_t at, Decls *classes) {
    Uses uses = graph_uses_in(graph, source, lexical_span(source, at, at + 1));
    array_each (use, &uses) {
        if ((*use)->target->kind == DECL_CLASS && !(*use)->is_guess && !(*use)->is_implicit) {
            array_push(classes, (*use)->target);
        }
    }
}

Decls signature_classes(const DeclGraph *graph, const Decl *decl) {
    Decls classes = {0};
    const Source *source = decl->source;
    size_t open =
        lexical_index(source, decl_is_function(decl) ? decl->parameter_list.start : decl->name_span.end);
    bool has_list =
        decl_is_function(decl) ? !span_is_empty(decl->parameter_list) : lexical_is(source, open, "<");
    if (!has_list || decl_is(decl, DECL_FROM_MACRO)) {
        return classes;
    }
    size_t end = decl_is_function(decl) ? lexical_skip(source, open) : lexical_skip_angles(source, open);
    size_t required = 0;
    for (size_t at = open + 1, next; at < end; at = next) {
        next = skip_item(source, at);
        required = lexical_is(source, at, ",") ? classes.count : required;
        if (lexical_is(source, at, "=")) { /* no caller needs to give this parameter, or a later one */
            classes.count = required;
            break;
        }
        /* Of `enable_if<...>::type`, the class is only the way to the type. */
        if (!lexical_is(source, next, "::")) {
            add_class_named(graph, source, at, &classes);
        }
    }
    return classes;
}

bool signature_is_using(const Decl *decl) {
    if (decl->kind != DECL_OTHER) {
        return false;
    }
    const Source *source = decl->source;
    size_t first = lexical_index(source, decl->whole.start);
    return lexical_is(source, first, "using") && !lexical_is(source, first + 1, "namespace");
}

Decls signature_brought_in(const DeclGraph *graph, const Decl *decl) {
    const Source *source = decl->source;
    size_t first = lexical_index(source, decl->whole.start) + 1;
    bool is_absolute = lexical_is(source, first, "::");
    char *spelt = source_slice(
        decl->source, (Span){lexical_span(source, first + is_absolute, first + is_absolute + 1).start,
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
