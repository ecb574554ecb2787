/* Merges units that are linked together into one file: all at once, then all but the failing kernel's, then
 * pairs. */
#include "passes/files/merge.h"

#include "base/path.h"
#include "passes/kit/visit.h"

/* With more units than this, only neighbours in the link are paired. */
enum { MOST_FULLY_PAIRED = 4 };

static bool has_source(const UnitTexts *units, const Source *source) {
    array_each (unit, units) {
        if (unit->source == source) {
            return true;
        }
    }
    return false;
}

static size_t count_compiles(const Program *program, const Source *source) {
    size_t count = 0;
    array_each (step, &program->recipe.steps) {
        count += string_equal(step_unit(step), source->path);
    }
    return count;
}

/* In link order, through archives. A file that is compiled twice means two things, and is left out. */
static void add_linked_units(const Program *program, const Step *link, UnitTexts *units) {
    array_each (argument, &link->arguments) {
        const Step *step = argument->reads ? recipe_step(&program->recipe, argument->reads) : NULL;
        const Source *source =
            step && step->kind == STEP_COMPILE ? program_source(program, step_unit(step)) : NULL;
        if (step && step->kind == STEP_ARCHIVE) {
            add_linked_units(program, step, units);
        } else if (source && source->kind == SOURCE_CODE && !has_source(units, source) &&
                   count_compiles(program, source) == 1) {
            array_push(units, (UnitText){source, step});
        }
    }
}

static bool defines_kernel(const Source *source, const Failure *failure) {
    return failure && failure->kernel && lexical_has(source, span_of_file(source), "__global__") &&
           lexical_has(source, span_of_file(source), failure->kernel);
}

static bool holds_site(const Source *source, const Failure *failure) {
    const Frame *site = failure ? failure_site(failure) : NULL;
    return site && source_came_from(source, span_of_file(source), site->file, site->line, site->line);
}

/* The unit whose flags and name the merged one gets: the failure most likely depends on those. */
static UnitText leader_of(const UnitTexts *units, const Failure *failure) {
    UnitText leader = {0};
    int best = -1;
    array_each (unit, units) {
        int rank = 8 * step_is_cuda(unit->step) + 4 * !string_ends(unit->source->path, ".c") +
                   2 * defines_kernel(unit->source, failure) + holds_site(unit->source, failure);
        if (rank > best) {
            best = rank;
            leader = *unit;
        }
    }
    return leader;
}

static void describe(const UnitTexts *units, Proposals *out) {
    Text names = {0};
    array_each (unit, units) {
        text_add(&names, unit == units->items ? "" : unit == array_last(units) ? " and " : ", ");
        text_add(&names, path_name(unit->source->path));
    }
    proposals_condition(out, "if %s are one file", text_string(&names));
    text_free(&names);
}

static void propose_group(const PassInput *input, const UnitTexts *units, Proposals *out) {
    UnitText leader = leader_of(units, input->failure);
    proposals_begin(out);
    describe(units, out);
    if (merge_text(input, units, leader, out)) {
        merge_steps(input->program, units, leader, out);
    } else {
        proposals_abandon(out);
    }
}

static void propose_others(const PassInput *input, const UnitTexts *units, UnitText leader, Proposals *out) {
    UnitTexts others = {0};
    array_each (unit, units) {
        if (unit->source != leader.source) {
            array_push(&others, *unit);
        }
    }
    propose_group(input, &others, out);
    array_free(&others);
}

static void propose_link(const PassInput *input, const UnitTexts *units, Proposals *out) {
    if (units->count > 2) {
        propose_group(input, units, out);
    }
    if (units->count > 3) {
        propose_others(input, units, leader_of(units, input->failure), out);
    }
    size_t farthest = units->count > MOST_FULLY_PAIRED ? 1 : units->count;
    for (size_t distance = 1; distance <= farthest; distance++) {
        for (size_t i = 0; i + distance < units->count; i++) {
            UnitText pair[] = {units->items[i], units->items[i + distance]};
            propose_group(input, &(UnitTexts){pair, COUNT_OF(pair), COUNT_OF(pair)}, out);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    array_each (step, &recipe->steps) {
        bool is_last_device_link = step->kind == STEP_DEVICE_LINK && step == array_last(&recipe->steps);
        if (step->kind == STEP_LINK || step->kind == STEP_SHARED || is_last_device_link) {
            UnitTexts units = {0};
            add_linked_units(input->program, step, &units);
            propose_link(input, &units, out);
            array_free(&units);
        }
    }
}

const Pass pass_merge = {.name = "merge",
                         .style = PASS_CHOOSE,
                         .preserves = PRESERVES_MEANING,
                         .may_grow = true,
                         .propose = propose};
