/* A statement too many, and two in the wrong order. */
#include "analysis/cause/terms.h"
#include "analysis/repair/slips.h"
#include "program/lexical.h"

/* It changes something that the function has already. Without a launch or a copy, a test would only be
 * weaker. */
static bool is_update(const Code *code) {
    return code->role == ROLE_STATEMENT && code_is_expression(code) && code->kind != CODE_LAUNCH &&
           code->kind != CODE_MACRO && !code_is_cuda_call(code);
}

static bool share_variable(const DeclGraph *graph, const Code *writer, const Code *other) {
    const Decl *written = code_local_set_by(decl_function(writer->owner), writer);
    Uses uses = graph_uses_in(graph, writer->source, writer->span);
    const Decl *named = written ? written : uses.count ? uses.items[0]->target : NULL;
    return named && decl_is_variable(named) && lexical_has(other->source, other->span, named->name);
}

static const Code *statement_after(const Code *code) {
    const Codes *siblings = &code->parent->children;
    for (size_t i = 0; i + 1 < siblings->count; i++) {
        if (siblings->items[i] == code) {
            return siblings->items[i + 1];
        }
    }
    return NULL;
}

void slips_of_order(Tweaks *tweaks, const Code *code) {
    if (!is_update(code)) {
        return;
    }
    tweaks_add(tweaks, code, code_expression_span(code), "(void)0", SLIP_KNOWN);
    const Code *next = statement_after(code);
    if (next && is_update(next) &&
        (share_variable(tweaks->graph, code, next) || share_variable(tweaks->graph, next, code))) {
        tweaks_swap(tweaks, code->parent, code, next, SLIP_KNOWN);
    }
}
