/* Removes the functions of templates, and the branches of `if constexpr`, that the compiler never
 * instantiates. Names cannot tell them, since in a template a call may mean any function of its name. */
#include "analysis/instantiated.h"
#include "passes/kit/cut.h"
#include "passes/kit/meaning.h"
#include "program/lexical.h"

static bool is_constexpr_if(const Code *code) {
    return code->kind == CODE_IF &&
           lexical_is(code->source, lexical_index(code->source, code->span.start) + 1, "constexpr");
}

/* An error may keep clang from instances that nvcc makes. */
static bool is_understood(const DeclGraph *graph, const Source *source) {
    array_each (unit, &graph->units) {
        if (!unit->understood && unit_reads(unit, source)) {
            return false;
        }
    }
    return true;
}

static bool is_in_question(const DeclGraph *graph, const Code *code) {
    const Decl *function = code->owner ? decl_function(code->owner) : NULL;
    bool is_body = function && function->body_code == code && code->source->text[code->span.start] == '{';
    return function && (is_body || (code->role == ROLE_BRANCH && is_constexpr_if(code->parent))) &&
           meaning_is_generic(function) && !decl_is(function, DECL_FROM_MACRO) &&
           is_understood(graph, code->source);
}

static void cut_function(Cut *cut, const Decl *function) {
    array_each (declaration, &function->entity->redeclarations) {
        if (!source_has_mark((*declaration)->source, (*declaration)->whole)) {
            cut_delete_decl(cut, *declaration);
        }
    }
}

/* The test goes too, unless it declares something. */
static void cut_branch(Cut *cut, const Code *branch) {
    const Code *choice = branch->parent, *other = NULL;
    const Source *source = choice->source;
    array_each (child, &choice->children) {
        other = (*child)->role == ROLE_BRANCH && *child != branch ? *child : other;
    }
    size_t open = lexical_index(source, choice->span.start) + 2;
    if (lexical_has(source, lexical_span(source, open, lexical_skip(source, open)), "; =")) {
        cut_replace(cut, source, branch->span, "{}");
    } else if (other) {
        cut_delete(cut, source, (Span){choice->span.start, other->span.start});
        cut_delete(cut, source, (Span){other->span.end, choice->span.end});
    } else {
        cut_replace(cut, source, choice->span, choice->role == ROLE_BRANCH ? "{}" : NULL);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    if (input->failure->phase == PHASE_BUILD) {
        return;
    }
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    Codes asked = {0};
    array_each (code, &context.graph->codes) {
        if (is_in_question(context.graph, *code)) {
            array_push(&asked, *code);
        }
    }
    Codes unseen = analysis_uninstantiated(input->analysis, &asked);
    const Code *outer = NULL;
    array_each (slot, &unseen) {
        const Code *code = *slot;
        if ((outer && outer->source == code->source && span_contains(outer->span, code->span)) ||
            source_has_mark(code->source, code->span)) {
            continue;
        }
        outer = code;
        Cut cut = {.context = &context, .reroutes = true};
        if (code->role == ROLE_BRANCH) {
            cut_branch(&cut, code);
        } else {
            cut_function(&cut, decl_function(code->owner));
        }
        cut_propose(&cut, out);
    }
    array_free(&unseen);
    array_free(&asked);
    cut_context_free(&context);
}

const Pass pass_uninstantiated = {.name = "uninstantiated",
                                  .style = PASS_TIDY,
                                  .parses = true,
                                  .removes_dead_code = true,
                                  .preserves = PRESERVES_MEANING,
                                  .propose = propose};
