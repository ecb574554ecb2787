/* Makes a function void if every caller ignores its result. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static void drop_value(Rewrite *rewrite, const Decl *function, const Code *statement) {
    const Code *value = statement->children.items[0];
    bool is_last = statement == *array_last(&function->body_code->children);
    if (!meaning_has_effects(rewrite->graph, value->source, value->span)) {
        rewrite_delete(rewrite, value->source, is_last ? statement->span : value->span);
        return;
    }
    rewrite_replace(rewrite, value->source, (Span){statement->span.start, value->span.start},
                    is_last ? "" : "{");
    if (!is_last) {
        rewrite_replace(rewrite, value->source, (Span){value->span.end, statement->span.end}, "; return; }");
    }
}

static bool make_declaration_void(Rewrite *rewrite, const Decl *decl) {
    array_each (use, &decl->uses) {
        const Code *call = use_call(*use);
        if (!call || !code_is_statement(call)) {
            return false;
        }
    }
    if (span_is_empty(decl->type_span) || lexical_has(decl->source, decl->type_span, "auto")) {
        return false;
    }
    rewrite_replace(rewrite, decl->source, decl->type_span, "void");
    Codes codes = graph_codes_in(rewrite->graph, decl->source, decl->body);
    array_each (code, &codes) {
        if (decl->body_code && (*code)->kind == CODE_RETURN && (*code)->children.count &&
            (*code)->owner == decl && !meaning_lambda_around(*code, decl->body)) {
            drop_value(rewrite, decl, *code);
        }
    }
    return true;
}

static bool make_void(Rewrite *rewrite, const Decl *function) {
    if (!decl_is_function(function) || function->type->kind == TYPE_VOID ||
        function == rewrite->graph->main || function->overrides.count ||
        decl_is(function, DECL_IS_OPERATOR | DECL_OVERRIDES_SYSTEM) ||
        (!function->body_code && !function->overriders.count)) {
        return false;
    }
    Decls family = meaning_family(function);
    bool is_sound = true, is_called = false;
    array_each (decl, &family) {
        is_sound = is_sound && make_declaration_void(rewrite, *decl);
        is_called |= (*decl)->uses.count > 0;
    }
    array_free(&family);
    return is_sound && is_called;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, make_void);
}

const Pass pass_return_values = {.name = "return-values", .style = PASS_TIDY, .propose = propose};
