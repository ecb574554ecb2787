/* Asks what happens if another object or library is linked first: questions for the report, not cuts. */
#include "base/path.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"

/* Each question costs a link and a run, and a longer list would tell nobody anything. */
enum { MOST_QUESTIONS_A_STEP = 3 };

static void propose_first(const Recipe *base, const Step *step, size_t first, size_t moved, Proposals *out) {
    const Argument *argument = &step->arguments.items[moved];
    const Step *maker = recipe_step(base, argument->reads);
    const char *unit = maker ? step_unit(maker) : NULL;
    proposals_begin(out);
    proposals_condition(out, "if %s is linked first", path_name(unit ? unit : argument->reads));
    Step *changed = recipe_step(proposals_change_recipe(out, base), step->output);
    step_drop(changed, moved);
    array_insert(&changed->arguments, first, argument_copy(argument));
}

static void propose_for_step(const Recipe *base, const Step *step, Proposals *out) {
    size_t first = 0, seen = 0;
    for (size_t index = 0; index < step->arguments.count && seen <= MOST_QUESTIONS_A_STEP; index++) {
        const Argument *argument = &step->arguments.items[index];
        if (!argument->reads || !argument_is_input(argument)) {
            continue;
        }
        /* A library before the objects that need it only breaks the link, so each moves among its like. */
        if (seen == 0 || !string_equal(path_extension(argument->reads),
                                       path_extension(step->arguments.items[first].reads))) {
            first = index;
            seen += seen == 0;
        } else {
            propose_first(base, step, first, index, out);
            seen++;
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    array_each (step, &recipe->steps) {
        if (step_links(step)) {
            propose_for_step(recipe, step, out);
        }
    }
}

const Pass pass_link_order = {.name = "link-order", .style = PASS_CHOOSE, .propose = propose};
