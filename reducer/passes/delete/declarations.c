/* Removes classes, functions, globals and fields that are in use, together with those uses. */
#include "analysis/graph/liveness.h"
#include "passes/kit/cut.h"

static bool is_candidate(const Scene *scene, const Decl *decl) {
    const Failure *failure = scene->input->failure;
    bool is_guilty = decl_is(decl, DECL_IS_KERNEL) && string_equal(decl->name, failure->kernel);
    bool is_entry =
        decl == scene->graph->main && failure->phase != PHASE_BUILD && failure->phase != PHASE_UNKNOWN;
    return decl == decl->entity && decl_item(decl) == decl && decl->kind >= DECL_CLASS &&
           decl->kind != DECL_MACRO && decl->kind != DECL_ALIAS && !is_guilty && !is_entry;
}

static void propose(const PassInput *input, Proposals *out) {
    Scene scene = scene_new(input, analysis_graph(input->analysis));
    array_each (decl, &scene.graph->decls) {
        if (is_candidate(&scene, *decl)) {
            Cut cut = {.scene = &scene};
            cut_declaration(&cut, *decl);
            cut_propose(&cut, out);
        }
    }
    scene_free(&scene);
}

const Pass pass_declarations = {.name = "declarations-with-uses", .propose = propose};
