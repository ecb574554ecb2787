/* Replaces initialisers, arguments and operands by their value, where the compiler knows it, or else by a
 * default of their type. What computed them is then unreachable. */
#include "analysis/text/scan.h"
#include "passes/kit/cut.h"

/* A literal or a short name would shrink no further; its declaration goes with its uses instead. */
static bool is_worth_replacing(const Code *code, const char *value) {
    Scan scan = scan_of(code->source);
    Tokens replacement = tokens_split(value, strlen(value), false);
    bool shrinks = replacement.count < scan_from(scan, code->span.end) - scan_from(scan, code->span.start);
    array_free(&replacement);
    return shrinks ||
           (code->target && code->kind == CODE_NAME && strlen(value) < code->span.end - code->span.start);
}

/* A pointer that is stored would be followed later. */
static bool would_dangle(const Scene *scene, const Code *code) {
    return code->converted->kind == TYPE_POINTER &&
           (code->role != ROLE_ARGUMENT || scene->input->failure->phase != PHASE_HOST);
}

static const char *value_for(const Scene *scene, const Code *code) {
    if (code_is_statement(code) || code->is_place || scene_lead_in(scene, code->source, code->span) ||
        (code->parent && (code->parent->kind == CODE_MEMBER || code->parent->constant))) {
        return NULL;
    }
    if (code->constant && code->constant[0] != '-') {
        return code->constant;
    }
    return code->role == ROLE_HEADER || would_dangle(scene, code) ? NULL : code_default(code);
}

static void propose(const PassInput *input, Proposals *out) {
    Scene scene = scene_new(input, analysis_graph(input->analysis));
    array_each (code, &scene.graph->codes) {
        const char *value = value_for(&scene, *code);
        if (value && is_worth_replacing(*code, value)) {
            proposals_begin(out);
            proposals_replace(out, (*code)->source, (*code)->span, value);
        }
    }
    scene_free(&scene);
}

const Pass pass_defaults = {.name = "defaults", .propose = propose};
