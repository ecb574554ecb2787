/* The changes are tried in rounds, the likeliest first. Most of a round share a build. What seems to pass
 * there is built and run again as it would be written. */
#include "reduction/results/repair.h"

#include <sys/param.h>

#include "analysis/graph/call_path.h"
#include "analysis/instrument/device_lines.h"
#include "analysis/repair/scope.h"
#include "analysis/repair/switches.h"
#include "base/clock.h"
#include "program/variables.h"

enum {
    TWEAKS_IN_BUILD = 256,
    FEWEST_IN_BUILD = 3,             /* of those that are sifted for one that does not compile */
    MOST_OWN_BUILDS = 8,             /* in a round */
    MOST_CHECKED = 3 * MOST_REPAIRS, /* by memcheck */
};
static const double most_seconds = 60;

typedef Array(Tweak) TweakList;

/* Tweaks that share a build, or one alone. */
typedef struct TweakBuild {
    TweakList tweaks;
    bool is_switched;
    const Program *program; /* NULL unless it builds, and has the wrong result without a change */
    Answer own_answer;
} TweakBuild;

typedef struct TweakTrial {
    const TweakBuild *build;
    size_t index;
    Answer answer;
} TweakTrial;

typedef struct RepairSearch {
    const Judge *judge;
    const Program *program;
    size_t jobs, tried;
    Cancel cancel;
    const Cancel *outer;
    Array(TweakBuild) builds;
    Array(TweakTrial) trials;
    TweakList repairs;
    bool overruns[MOST_CHECKED];
} RepairSearch;

static Answer run_switched(const RepairSearch *search, const Program *program, long index) {
    char *variable = string_format(SWITCH_VARIABLE "=%ld", index);
    Answer answer = cancel_is_raised(&search->cancel)
                        ? ANSWER_UNKNOWN
                        : judge_variant_seems_to_pass(search->judge, program, variable, &search->cancel);
    free(variable);
    return answer;
}

static void make_build(void *context, size_t index) {
    RepairSearch *search = context;
    TweakBuild *build = &search->builds.items[index];
    const Program *program = build->is_switched
                                 ? tweaks_switch(search->program, build->tweaks.items, build->tweaks.count)
                                 : tweak_apply(search->program, build->tweaks.items);
    build->own_answer = program ? run_switched(search, program, -1) : ANSWER_UNKNOWN;
    if (build->is_switched && build->own_answer == ANSWER_NO) {
        build->program = program;
    } else {
        program_release(program);
    }
}

static void run_trial(void *context, size_t index) {
    RepairSearch *search = context;
    TweakTrial *trial = &search->trials.items[index];
    const TweakBuild *build = trial->build;
    trial->answer =
        build->is_switched ? run_switched(search, build->program, (long)trial->index) : build->own_answer;
    if (trial->answer == ANSWER_YES) {
        const Program *changed = tweak_apply(search->program, &build->tweaks.items[trial->index]);
        trial->answer = judge_variant_passes(search->judge, changed, search->outer);
        program_release(changed);
    }
}

static TweakBuild build_of(const Tweak *tweaks, size_t count, bool is_switched) {
    TweakBuild build = {.is_switched = is_switched};
    for (size_t i = 0; i < count; i++) {
        array_push(&build.tweaks, tweaks[i]);
    }
    return build;
}

/* A build that does not work is left for the next round, in parts. */
static void run_round(RepairSearch *search) {
    parallel_for(search->builds.count, search->jobs, make_build, search);
    array_each (build, &search->builds) {
        for (size_t i = 0; (build->program || !build->is_switched) && i < build->tweaks.count; i++) {
            array_push(&search->trials, {build, i, ANSWER_UNKNOWN});
        }
    }
    parallel_for(search->trials.count, search->jobs, run_trial, search);
    array_each (trial, &search->trials) {
        search->tried += trial->answer != ANSWER_UNKNOWN;
        if (trial->answer == ANSWER_YES) {
            array_push(&search->repairs, trial->build->tweaks.items[trial->index]);
        }
    }
    array_free(&search->trials);
    for (size_t left = search->builds.count; left > 0; left--) {
        TweakBuild build = search->builds.items[0];
        size_t count = build.tweaks.count, part = (count + 3) / 4;
        array_remove(&search->builds, 0);
        for (size_t at = 0; !build.program && count > FEWEST_IN_BUILD && at < count; at += part) {
            array_push(&search->builds, build_of(build.tweaks.items + at, MIN(part, count - at), true));
        }
        program_release(build.program);
        array_free(&build.tweaks);
    }
}

static size_t add_builds(RepairSearch *search, const TweakList *tweaks, size_t next, bool are_switched) {
    size_t size = are_switched ? TWEAKS_IN_BUILD : 1,
           most = are_switched ? (search->jobs + 3) / 4 : MOST_OWN_BUILDS;
    for (size_t added = 0; added < MIN(most, search->jobs) && next < tweaks->count; added++) {
        size_t count = MIN(size, tweaks->count - next);
        array_push(&search->builds, build_of(tweaks->items + next, count, are_switched));
        next += count;
    }
    return next;
}

/* The first repair may only hide the mistake, so the search goes on for others. */
static void drop_far_fetched(TweakList *tweaks) {
    while (tweaks->count && array_last(tweaks)->likelihood == SLIP_FAR_FETCHED) {
        tweaks->count--;
    }
}

static void try_tweaks(RepairSearch *search, const Tweaks *tweaks) {
    TweakList switched = {0}, others = {0};
    array_each (tweak, &tweaks->list) {
        TweakList *list = tweak_can_be_switched(tweak) ? &switched : &others;
        array_push(list, *tweak);
    }
    for (size_t next_switched = 0, next_other = 0; !cancel_is_raised(&search->cancel);) {
        next_switched = add_builds(search, &switched, next_switched, true);
        next_other = add_builds(search, &others, next_other, false);
        if (!search->builds.count) {
            break;
        }
        run_round(search);
        if (search->repairs.count) {
            drop_far_fetched(&switched);
            drop_far_fetched(&others);
        }
    }
    array_each (build, &search->builds) {
        array_free(&build->tweaks);
    }
    array_free(&search->builds);
    array_free(&switched);
    array_free(&others);
}

/* Only a run that needs nothing of cured's surroundings can share a process. */
static const Program *sealed_if_possible(const Subject *subject, const Cancel *cancel) {
    Recipe recipe = recipe_copy(&subject->program->recipe);
    recipe.is_sealed = true;
    const Program *sealed = program_with_recipe(subject->program, recipe);
    if (judge_variant_fails_alike(subject->judge, sealed, cancel)) {
        return sealed;
    }
    program_release(sealed);
    return program_retain(subject->program);
}

static json_t *cover_device_code(const RepairSearch *search, const DeclGraph *graph) {
    Codes sites = device_lines_find_sites(graph);
    const Program *watching = sites.count ? device_lines_watch(search->program, &sites) : NULL;
    char *output = watching ? judge_variant_output(search->judge, watching, false, &search->cancel) : NULL;
    json_t *coverage = output ? device_lines_read(output, &sites) : NULL;
    free(output);
    program_release(watching);
    array_free(&sites);
    return coverage;
}

/* The first, which is the likeliest. */
static void keep_one_at_each_place(TweakList *repairs) {
    for (size_t i = repairs->count; i-- > 0;) {
        bool is_known = false;
        for (size_t j = 0; j < i; j++) {
            is_known |= repairs->items[j].source == repairs->items[i].source &&
                        span_equal(tweak_context(&repairs->items[j]), tweak_context(&repairs->items[i]));
        }
        if (is_known) {
            array_remove(repairs, i);
        }
    }
}

static void check_bounds(void *context, size_t index) {
    RepairSearch *search = context;
    const Program *changed = tweak_apply(search->program, &search->repairs.items[index]);
    search->overruns[index] = judge_variant_overruns(search->judge, changed, search->outer);
    program_release(changed);
}

/* A change that reads beyond a buffer is nobody's fix, unless the project does so already. */
static void drop_overruns(RepairSearch *search) {
    size_t count = MIN(search->repairs.count, MOST_CHECKED);
    parallel_for(count, search->jobs, check_bounds, search);
    if (memchr(search->overruns, true, count) &&
        !judge_variant_overruns(search->judge, search->program, search->outer)) {
        for (size_t i = count; i-- > 0;) {
            if (search->overruns[i]) {
                array_remove(&search->repairs, i);
            }
        }
    }
}

/* Else a cut could leave a result that is right only with the very number that the repair has chosen. */
static void add_twins(RepairSearch *search) {
    for (size_t i = 0, count = search->repairs.count; i < count && search->repairs.count < MOST_REPAIRS;
         i++) {
        Tweak twin = search->repairs.items[i];
        twin.text = twin.twin;
        const Program *changed = twin.text ? tweak_apply(search->program, &twin) : NULL;
        if (changed && judge_variant_passes(search->judge, changed, search->outer) == ANSWER_YES) {
            array_push(&search->repairs, twin);
        }
        program_release(changed);
    }
}

static void explain(const TweakList *repairs, Failure *failure) {
    Text words = {0};
    text_add(&words, "No tool or flag explains it, but the program passes with a change of ");
    array_each (repair, repairs) {
        char *tweak = tweak_words(repair);
        text_format(&words, "%s%s", repair == repairs->items ? "" : "; or of ", tweak);
        free(tweak);
    }
    text_char(&words, '.');
    string_set(&failure->explanation, text_take(&words));
}

static void take_as_control(const TweakList *repairs, Lead *lead) {
    array_each (repair, repairs) {
        strings_take(&lead->control.repairs, tweak_patch(repair));
    }
    lead->control.patch = string_copy(lead->control.repairs.items[0]);
    decl_add_kernels(repairs->items[0].owner, &lead->kernels);
}

const Program *repair_seek(const Setup *setup, Subject *subject, Analyzer *analyzer, const Cancel *cancel,
                           RestatedRepair *restated) {
    RepairSearch search = {.judge = subject->judge,
                           .program = sealed_if_possible(subject, cancel),
                           .jobs = setup->options->jobs,
                           .cancel = {.parent = cancel, .deadline = clock_now() + most_seconds},
                           .outer = cancel};
    Lead *lead = judge_lead(subject->judge);
    console_status(setup->console, "trying small changes, to see whether one makes it pass");
    Analysis *analysis = analysis_new(analyzer, subject->program);
    const DeclGraph *graph = analysis_graph(analysis);
    json_t *coverage = cover_device_code(&search, graph);
    Tweaks tweaks =
        tweaks_in_scope(graph, (RepairScope){&lead->suspects, &subject->failure.reported, coverage});
    try_tweaks(&search, &tweaks);
    array_sort(&search.repairs, tweaks_compare);
    drop_overruns(&search);
    size_t passing = search.repairs.count;
    keep_one_at_each_place(&search.repairs);
    bool tells = search.repairs.count && search.repairs.count <= MOST_REPAIRS && !cancel_is_raised(cancel);
    if (tweaks.list.count) {
        strings_take(&subject->failure.experiments,
                     string_format("small changes to the code, %zu of %zu: %zu pass%s%s", search.tried,
                                   tweaks.list.count, passing, passing == 1 ? "es" : "",
                                   search.repairs.count && !tells ? ", in too many places to tell" : ""));
    }
    const Program *marked = NULL;
    if (tells) {
        explain(&search.repairs, &subject->failure);
        add_twins(&search);
        take_as_control(&search.repairs, lead);
        judge_blame_by_lead(subject->judge, &subject->failure);
        marked = tweaks_mark(graph, search.repairs.items, search.repairs.count);
    }
    if (tells && restated) {
        *restated = restated_repair_make(subject, analyzer, graph, search.repairs.items, search.repairs.count,
                                         cancel);
    }
    array_free(&search.repairs);
    tweaks_free(&tweaks);
    analysis_delete(analysis);
    json_decref(coverage);
    program_release(search.program);
    return marked;
}
