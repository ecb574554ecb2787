/* Removes the branches of an #if that no unit takes, and the directives where all take the same one. */
#include "passes/kit/dead_code.h"

static void propose(const PassInput *input, Proposals *out) {
    Scene scene = scene_new(input, analysis_graph(input->analysis));
    array_each (settled, &scene.graph->settled) {
        Cut cut = {.scene = &scene};
        dead_code_remove_conditional(&cut, settled);
        cut_propose(&cut, out);
    }
    scene_free(&scene);
}

const Pass pass_untaken_branches = {
    .name = "untaken-branches", .style = PASS_TIDY, .prunes = true, .propose = propose};
