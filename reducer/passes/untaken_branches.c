/* Removes the branches of an #if that no unit takes, and the directives where all take the same one. */
#include "passes/sweep.h"

static void propose(const PassInput *input, Proposals *out) {
    Scene scene = scene_new(input, analysis_graph(input->analysis));
    array_each (settled, &scene.graph->settled) {
        Cut cut = {.scene = &scene};
        sweep_conditional(&cut, settled);
        cut_propose(&cut, out);
    }
    scene_free(&scene);
}

const Pass pass_untaken_branches = {
    .name = "untaken-branches", .style = PASS_TIDY, .prunes = true, .propose = propose};
