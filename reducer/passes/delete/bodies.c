/* Empties the bodies of kernels, and then of functions. Load and launch failures do not depend on what a
 * kernel computes, and an empty function leaves all that it called unreachable. */
#include "passes/kit/cut.h"

static void propose_bodies(const Scene *scene, bool of_kernels, Proposals *out) {
    array_each (slot, &scene->graph->decls) {
        const Decl *decl = *slot;
        if (!decl_is_function(decl) || decl_is(decl, DECL_IS_KERNEL) != of_kernels || !decl->body_code ||
            decl->body.end - decl->body.start <= strlen("{}")) {
            continue;
        }
        Cut cut = {.scene = scene};
        cut_body(&cut, decl);
        cut_propose(&cut, out);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    Scene scene = scene_new(input, analysis_graph(input->analysis));
    propose_bodies(&scene, true, out);
    propose_bodies(&scene, false, out);
    scene_free(&scene);
}

const Pass pass_bodies = {.name = "bodies", .propose = propose};
