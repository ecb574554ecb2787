#include "analysis/guard/status_checks.h"

#include "analysis/graph/graph.h"
#include "program/lexical.h"

enum { MOST_HELPERS = 3 };

static bool may_wait(const DeclGraph *graph, const Source *source, Span span, unsigned depth) {
    bool may = lexical_has(source, span, "cudaDeviceSynchronize cudaStreamSynchronize cuCtxSynchronize");
    Uses uses = depth ? graph_uses_in(graph, source, span) : (Uses){0};
    array_each (use, &uses) {
        const Decl *helper = (*use)->target;
        may = may || may_wait(graph, helper->source, helper->body, depth - 1);
    }
    return may;
}

bool edit_only_drops_status_check(Analysis *analysis, const Source *source, const Edit *edit) {
    if (edit->kind != EDIT_REPLACE || edit->piece_count != 2 || edit->pieces[0].text ||
        edit->pieces[0].source != source || !string_equal(edit->pieces[1].text, ";")) {
        return false;
    }
    Span call = edit->pieces[0].span;
    size_t checker = lexical_index(source, edit->span.start), callee = lexical_index(source, call.start);
    const Code *code = callee == checker + 2 && lexical_is(source, checker + 1, "(")
                           ? graph_code_at(analysis_graph(analysis), source, call)
                           : NULL;
    char *name = source_slice(source, lexical_span(source, callee, callee + 1));
    /* In a template, the call is not resolved. */
    bool is_check = code && !code->target && name_is_of_cuda(name) &&
                    (code->type->kind == TYPE_ENUM || code->type->kind == TYPE_DEPENDENT);
    free(name);
    return is_check &&
           !may_wait(analysis_graph(analysis), source, (Span){edit->span.start, call.start}, MOST_HELPERS);
}
