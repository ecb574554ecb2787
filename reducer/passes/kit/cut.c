/* The plain edits of a Cut, which remember what is gone; consequences.c has the others. */
#include "passes/kit/cut.h"

#include "program/lexical.h"

CutContext cut_context_new(const PassInput *input, const DeclGraph *graph) {
    return (CutContext){input, graph, call_path_to_origin(graph, input->failure)};
}

void cut_context_free(CutContext *context) {
    array_free(&context->call_path);
}

const Code *cut_context_call_in(const CutContext *context, const Source *source, Span span) {
    array_each (site, &context->call_path) {
        if (site->code && site->code->source == source && span_contains(span, site->code->span)) {
            return site->code;
        }
    }
    return NULL;
}

bool cut_has_removed(const Cut *cut, const Source *source, Span span) {
    return regions_hold(&cut->holes, source, span);
}

void cut_replace(Cut *cut, const Source *source, Span span, const char *text) {
    if ((text || !span_is_empty(span)) && !cut_has_removed(cut, source, span)) {
        changes_begin(&cut->changes, source, span);
        changes_write(&cut->changes, text ? text : "");
        regions_add(&cut->holes, source, span);
    }
}

static bool starts_directive(const Source *source, size_t index) {
    return lexical_token(source, index)->starts_line && lexical_token(source, index)->in_directive;
}

/* Whole conditionals and pragmas concern only the code that they stand in. */
static bool has_lasting_directive(const Source *source, size_t first, size_t end) {
    static const char openers[] = "if ifdef ifndef";
    static const char lasting[] = "define undef", middles[] = "else elif";
    int depth = 0;
    for (size_t at = first; at < end; at++) {
        if (starts_directive(source, at)) {
            depth += lexical_is(source, at + 1, openers) - lexical_is(source, at + 1, "endif");
            if (depth < 0 || lexical_is(source, at + 1, lasting) ||
                (depth == 0 && lexical_is(source, at + 1, middles))) {
                return true;
            }
        }
    }
    return depth != 0;
}

void cut_delete(Cut *cut, const Source *source, Span span) {
    if (lexical_count(source, span) && lexical_is(source, lexical_index(source, span.end) - 1, "; }")) {
        span.start = lexical_start_with_pragmas(source, span.start);
    }
    size_t first = lexical_index(source, span.start), end = lexical_index(source, span.end);
    if (!has_lasting_directive(source, first, end)) {
        cut_replace(cut, source, first < end ? lexical_span(source, first, end) : (Span){0}, NULL);
        return;
    }
    for (size_t at = first; at <= end; at++) {
        if (at == end || lexical_token(source, at)->in_directive) {
            cut_replace(cut, source, lexical_span(source, first, at), NULL);
            first = at + 1;
        }
    }
    regions_add(&cut->holes, source, span);
}

/* `step` is 1 or -1. */
static size_t next_remaining(const Cut *cut, const Source *source, size_t index, int step) {
    while (lexical_token(source, index) && cut_has_removed(cut, source, lexical_token(source, index)->span)) {
        index += (size_t)step;
    }
    return index;
}

/* False if the list has no separator left. */
static bool delete_separator(Cut *cut, const Source *source, Span item) {
    size_t after = next_remaining(cut, source, lexical_index(source, item.end), 1);
    size_t before = next_remaining(cut, source, lexical_index(source, item.start) - 1, -1);
    size_t separator = lexical_is(source, after, ",") ? after : before;
    if (!lexical_is(source, separator, ",") && !lexical_is(source, separator, ":")) {
        return false;
    }
    cut_replace(cut, source, lexical_token(source, separator)->span, NULL);
    return true;
}

void cut_delete_item(Cut *cut, const Source *source, Span span) {
    if (!cut_has_removed(cut, source, span)) {
        cut_delete(cut, source, span);
        delete_separator(cut, source, span);
    }
}

static void delete_declarator(Cut *cut, const Decl *decl) {
    static const char marks[] = "* & &&";
    const Source *source = decl->source;
    Span declarator = decl->whole;
    if (declarator.start == decl->group.start) {
        size_t first = lexical_index(source, decl->name_span.start);
        while (lexical_is(source, first - 1, marks)) {
            first--;
        }
        declarator.start = lexical_span(source, first, first + 1).start;
    }
    cut_delete(cut, decl->source, declarator);
    if (!delete_separator(cut, decl->source, declarator)) {
        cut_delete(cut, decl->source, decl->group);
    }
}

void cut_delete_decl(Cut *cut, const Decl *decl) {
    if (decl->kind == DECL_MACRO) {
        cut_replace(cut, decl->source, decl->whole, NULL);
    } else if (decl->kind == DECL_ENUMERATOR) {
        cut_delete_item(cut, decl->source, decl->whole);
    } else if (span_is_empty(decl->group) || span_is_empty(decl->name_span)) {
        cut_delete(cut, decl->source, decl->whole);
    } else if (!cut_has_removed(cut, decl->source, decl->name_span)) {
        delete_declarator(cut, decl);
    }
}

static bool breaks_call_path(const Cut *cut) {
    array_each (site, &cut->context->call_path) {
        if (site->code && cut_has_removed(cut, site->code->source, site->code->span)) {
            return true;
        }
    }
    return false;
}

bool cut_propose(Cut *cut, Proposals *out) {
    bool is_proposed = (cut->changes.count || cut->removed_steps.count || cut->removed_units.count) &&
                       (cut->reroutes || !breaks_call_path(cut));
    if (is_proposed) {
        proposals_begin(out);
        changes_propose(&cut->changes, out);
        array_each (unit, &cut->removed_units) {
            if ((*unit)->step) {
                proposals_remove_step(out, (*unit)->step->output);
            } else {
                proposals_remove_file(out, (*unit)->source->path);
            }
        }
        array_each (output, &cut->removed_steps) {
            proposals_remove_step(out, *output);
        }
    }
    cut_free(cut);
    return is_proposed;
}

void cut_free(Cut *cut) {
    changes_free(&cut->changes);
    array_free(&cut->holes);
    array_free(&cut->removed_units);
    array_free(&cut->removing);
    array_free(&cut->orphans);
    strings_free(&cut->removed_steps);
    arena_free(&cut->arena);
}
