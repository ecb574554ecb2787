/* Takes away a std::optional or a std::function around a value that is always there. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

/* `x->`, `*x` and `x.value()` become the value itself. Any other use must mean the same for it. */
static void use_value(Rewrite *rewrite, const Use *use) {
    const Source *source = use->source;
    size_t name = meaning_token(use);
    const Code *around = use->code ? use->code->parent : NULL;
    if (lexical_is(source, name + 1, "->")) {
        rewrite_replace(rewrite, source, lexical_span(source, name + 1, name + 2), ".");
    } else if (lexical_is(source, name + 1, ".") && lexical_is(source, name + 2, "value")) {
        rewrite_delete(rewrite, source, lexical_span(source, name + 1, name + 5));
    } else if (around && source->text[around->span.start] == '*') {
        rewrite_delete(rewrite, source, (Span){around->span.start, around->span.start + 1});
    }
}

static bool unwrap_optional(Rewrite *rewrite, const Decl *variable) {
    const Source *source = variable->source;
    size_t open = lexical_index(source, variable->type_span.start);
    while (open < lexical_index(source, variable->type_span.end) &&
           !lexical_is(source, open - 1, "optional")) {
        open++;
    }
    Span angles;
    Spans items = meaning_angle_items(source, open, &angles, &rewrite->arena);
    if (items.count != 1 || meaning_has_hidden_use(variable)) {
        return false;
    }
    size_t first = open - (lexical_is(source, open - 2, "::") ? 3 : 1);
    rewrite_delete(rewrite, source, lexical_span(source, first, open + 1));
    rewrite_replace(rewrite, source, (Span){items.items[0].end, angles.end}, "");
    Uses uses = meaning_written_uses(rewrite->graph, variable, &rewrite->arena);
    array_each (use, &uses) {
        use_value(rewrite, *use);
    }
    return true;
}

/* `std::function<void()> f = [] {};` becomes `auto f = [] {};`, also where the type is said again before the
 * lambda. */
static bool unwrap_function(Rewrite *rewrite, const Decl *variable) {
    const Source *source = variable->source;
    Codes codes = graph_codes_in(rewrite->graph, source, variable->initializer);
    size_t at = 0;
    while (at < codes.count &&
           (codes.items[at]->kind == CODE_CONSTRUCTION || codes.items[at]->kind == CODE_LIST ||
            (codes.items[at]->kind == CODE_OTHER_EXPRESSION &&
             string_equal(codes.items[at]->type->canonical, variable->type->canonical)))) {
        at++;
    }
    if (variable->kind != DECL_LOCAL || at == codes.count || codes.items[at]->kind != CODE_LAMBDA) {
        return false;
    }
    rewrite_replace(rewrite, source, variable->type_span, "auto");
    rewrite_replace(rewrite, source, variable->initializer, "=");
    rewrite_copy(rewrite, source, codes.items[at]->span);
    return true;
}

static bool unwrap(Rewrite *rewrite, const Decl *variable) {
    if (!decl_is_variable(variable) || !span_is_empty(variable->group)) {
        return false;
    }
    return string_starts(variable->type->canonical, "std::optional<")
               ? unwrap_optional(rewrite, variable)
               : string_starts(variable->type->canonical, "std::function<") &&
                     unwrap_function(rewrite, variable);
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, unwrap);
}

const Pass pass_optionals = {.name = "optionals", .style = PASS_TIDY, .propose = propose};
