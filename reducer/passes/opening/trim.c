/* Slices from the calls of the call path, and deletes the rest of their functions. The boldest form also
 * drops the branches and loops around each call, and the check that wraps it. */
#include "passes/opening/trim.h"

#include "program/lexical.h"

static void add_defaults(const CutContext *context, const Codes *arguments, Pieces *changes) {
    array_each (argument, arguments) {
        const char *value = (*argument)->constant ? (*argument)->constant : code_default(*argument);
        if (value && !cut_context_call_in(context, (*argument)->source, (*argument)->span)) {
            array_push(changes, {(*argument)->source, (*argument)->span, value, 0, MARK_NONE});
        }
    }
}

/* Only a launch is known not to fail because of its arguments; then no caller's arguments matter either. */
static Pieces find_plain_arguments(const CutContext *context, size_t depth) {
    Pieces changes = {0};
    const Code *launch = context->call_path.items[0].code;
    if (!launch || launch->kind != CODE_LAUNCH) {
        return changes;
    }
    if (context->input->failure->traits & TRAIT_GEOMETRY_MATTERS) {
        depth = 1;
    } else {
        array_each (size, &launch->configuration) {
            array_push(&changes, {launch->source, (*size)->span,
                                  code_default(*size) ? code_default(*size) : "1", 0, MARK_NONE});
        }
    }
    for (size_t i = 0; i < depth; i++) {
        if (context->call_path.items[i].code) {
            add_defaults(context, &context->call_path.items[i].code->arguments, &changes);
        }
    }
    return changes;
}

/* The call alone, if it can stand as a statement; else all of its leaf. */
static const Code *bare_form(const Code *site) {
    const Code *leaf = slice_leaf(site);
    for (const Code *around = site; around != leaf; around = around->parent) {
        if (around->kind == CODE_BLOCK) {
            return leaf;
        }
    }
    return site->kind == CODE_CALL || site->kind == CODE_LAUNCH ? site : leaf;
}

static void add_site(const Trim *trim, const Code *site, Need need) {
    Spans spared = {0};
    if (need == NEED_DECLARATIONS) {
        array_push(&spared, {0, bare_form(site)->span.start});
        array_push(&spared, {bare_form(site)->span.end, UINT32_MAX});
    }
    array_each (change, &trim->plain_arguments) {
        if (change->source == site->source) {
            array_push(&spared, change->span);
        }
    }
    slice_add(trim->slice, site, &spared);
    array_free(&spared);
}

/* A fault shows only at a later call. */
static void add_witnesses(const CutContext *context, Slice *slice) {
    const PassInput *input = context->input;
    CallPath report = call_path_to_report(context->graph, input->failure);
    array_each (site, &report) {
        if (site->code) {
            slice_add(slice, site->code, NULL);
        }
    }
    array_free(&report);
}

static void add_guarded(const CutContext *context, Slice *slice) {
    const PassInput *input = context->input;
    for (size_t i = 0; i < slice_functions(slice)->count; i++) {
        const Decl *function = slice_functions(slice)->items[i];
        Codes codes = graph_codes_in(context->graph, function->source, function->body);
        array_each (code, &codes) {
            if (!code_is_compound(*code) && slice_leaf(*code) == *code &&
                (source_has_mark(function->source, (*code)->span) ||
                 (input->failure->phase != PHASE_HOST &&
                  analysis_is_guarded(input->analysis, input->failure, function->source, (*code)->span)))) {
                slice_add(slice, *code, NULL);
            }
        }
    }
}

Trim trim_new(const CutContext *context, Trimming trimming) {
    Trim trim = {slice_new(context->graph, trimming.need), {0}};
    if (trimming.plain) {
        trim.plain_arguments = find_plain_arguments(context, trimming.depth);
    }
    for (size_t i = 0; i < trimming.depth; i++) {
        if (context->call_path.items[i].code) {
            add_site(&trim, context->call_path.items[i].code, trimming.need);
        }
    }
    if (context->input->failure->phase != PHASE_HOST) {
        add_witnesses(context, trim.slice);
    }
    add_guarded(context, trim.slice);
    slice_close(trim.slice);
    return trim;
}

void trim_free(Trim *trim) {
    slice_delete(trim->slice);
    array_free(&trim->plain_arguments);
}

Codes trim_kept_code(const CutContext *context, const Trim *trim, const Decl *function) {
    Codes remains = {0}, codes = graph_codes_in(context->graph, function->source, function->body);
    array_each (code, &codes) {
        if (slice_keeps(trim->slice, *code) != KEEP_WHOLE) {
            continue;
        }
        const Code *kept = NULL;
        array_each (site, &context->call_path) {
            kept = site->code && slice_leaf(site->code) == *code ? bare_form(site->code) : kept;
        }
        array_push(&remains, kept ? kept : *code);
    }
    return remains;
}

static void end_function(Cut *cut, const Decl *function, const Code *last) {
    const char *ending = cut_default_return(cut, function);
    uint32_t end = function->body.end - 1;
    if (ending && *ending && !(last && last->kind == CODE_RETURN)) {
        cut_replace(cut, function->source, (Span){end, end}, ending);
    }
}

static void flatten(Cut *cut, const Trim *trim, const Decl *function) {
    const Source *source = function->source;
    Span opener = lexical_token(source, lexical_index(source, function->body.start))->span;
    if (source->text[opener.start] != '{') {
        cut_replace(cut, source, opener, "{"); /* the `try` of a function-try-block */
    }
    Codes remains = trim_kept_code(cut->context, trim, function);
    uint32_t done = opener.end;
    array_each (code, &remains) {
        cut_delete(cut, source, (Span){done, (*code)->span.start});
        done = (*code)->span.end;
        if (source->text[done - 1] != ';') {
            cut_replace(cut, source, (Span){done, done}, ";");
        }
    }
    cut_delete(cut, source, (Span){done, function->body.end - 1});
    end_function(cut, function, remains.count ? *array_last(&remains) : NULL);
    array_free(&remains);
}

void trim_prune_block(Cut *cut, const Slice *slice, const Code *shell) {
    array_each (slot, &shell->children) {
        const Code *child = *slot;
        Keeping keeping = slice_keeps(slice, child);
        if (keeping == KEEP_SHELL || (keeping == KEEP_NOTHING && child->kind == CODE_LABEL)) {
            trim_prune_block(cut, slice, child);
        } else if (keeping == KEEP_NOTHING && child->role == ROLE_STATEMENT) {
            cut_delete(cut, child->source, child->span);
        } else if (keeping == KEEP_NOTHING && child->role == ROLE_BRANCH) {
            cut_replace(cut, child->source, child->span, ";");
        }
    }
}

void trim_prune(Cut *cut, const Slice *slice, const Decl *function) {
    const Code *body = function->body_code;
    trim_prune_block(cut, slice, body);
    if (body->kind == CODE_BLOCK) {
        const Code *last = body->children.count ? *array_last(&body->children) : NULL;
        end_function(cut, function, last && slice_keeps(slice, last) ? last : NULL);
    }
}

void trim_functions(Cut *cut, Trimming trimming) {
    Trim trim = trim_new(cut->context, trimming);
    array_each (change, &trim.plain_arguments) {
        cut_replace(cut, change->source, change->span, change->text);
    }
    array_each (function, slice_functions(trim.slice)) {
        if ((*function)->body_code && trimming.need == NEED_DECLARATIONS) {
            flatten(cut, &trim, *function);
        } else if ((*function)->body_code) {
            trim_prune(cut, trim.slice, *function);
        }
    }
    trim_free(&trim);
}
