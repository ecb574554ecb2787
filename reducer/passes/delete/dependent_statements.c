/* Removes statements; one that declares variables goes with all that depends on them. */
#include "passes/kit/cut.h"

static bool returns_a_value(const Scene *scene, const Code *code) {
    return code->kind == CODE_RETURN && code->children.count &&
           decl_function(code->owner) != scene->graph->main;
}

static void propose(const PassInput *input, Proposals *out) {
    Scene scene = scene_new(input, analysis_graph(input->analysis));
    array_each (slot, &scene.graph->codes) {
        const Code *code = *slot;
        bool leads_on = code->kind != CODE_DECLARATION && scene_lead_in(&scene, code->source, code->span);
        if (code->role == ROLE_STATEMENT && !leads_on && !returns_a_value(&scene, code)) {
            Cut cut = {.scene = &scene};
            cut_statement(&cut, code);
            cut_propose(&cut, out);
        }
    }
    array_each (decl, &scene.graph->decls) {
        if ((*decl)->kind == DECL_LOCAL && !span_is_empty((*decl)->group)) {
            Cut cut = {.scene = &scene};
            cut_declaration(&cut, *decl);
            cut_propose(&cut, out);
        }
    }
    scene_free(&scene);
}

const Pass pass_dependent_statements = {.name = "statements-with-uses", .propose = propose};
