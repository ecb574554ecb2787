/* The first cut, computed from the failure's stack: keep only the way there, and drop every declaration, unit
 * and library that is then unreachable. The forms are rivals, the boldest first.
 *
 * Only the units on the stack are parsed, and then those that seem to define what the remains still call. */
#include "analysis/graph/definers.h"
#include "analysis/text/scan.h"
#include "passes/kit/remains.h"
#include "passes/opening/reroot.h"
#include "passes/opening/trim.h"

/* A form that needs more files than this beyond the stack's is no bold cut, and parsing them is not free. */
enum { MOST_ADDED_FILES = 32, MOST_REROOTS = 2 };

typedef enum Root {
    ROOT_AS_IS,
    ROOT_HOLD, /* see reroot.h */
    ROOT_CALL,
    ROOT_GLOBAL,
} Root;

typedef struct OpeningForm {
    Root root;
    size_t lead; /* of ROOT_CALL and ROOT_GLOBAL */
    Need need;
    bool plain;
    bool keeps_units;  /* unreachable units are emptied, but stay in the link */
    bool keeps_others; /* nothing outside the stack's functions changes */
} OpeningForm;

static void empty_bystanders(Cut *cut) {
    const Failure *failure = cut->scene->input->failure;
    bool kernel_matters = strstr(failure->error, "OutOfResources") != NULL;
    array_each (slot, &cut->scene->graph->decls) {
        const Decl *decl = *slot;
        bool is_kernel =
            decl_is(decl, DECL_IS_KERNEL) && !(kernel_matters && string_equal(decl->name, failure->kernel));
        if ((is_kernel || decl->kind == DECL_DESTRUCTOR) &&
            !scene_lead_in(cut->scene, decl->source, decl->whole)) {
            cut_body(cut, decl);
        }
    }
}

/* Returns how many leads stay, or -1 if the form is not possible. */
static long cut_to_form(Cut *cut, OpeningForm form, Entrance *entrance) {
    const Scene *scene = cut->scene;
    const Failure *failure = scene->input->failure;
    size_t depth = form.root == ROOT_AS_IS ? scene->trail.count : form.root == ROOT_HOLD ? 0 : form.lead + 1;
    if (!scene->trail.count || depth > scene->trail.count ||
        (form.root == ROOT_HOLD && !reroot_hold(cut, entrance)) ||
        (form.root == ROOT_CALL && !reroot_call(cut, form.lead, entrance)) ||
        (form.root == ROOT_GLOBAL && !reroot_global(cut, form.lead, entrance))) {
        return -1;
    }
    if (failure->before_main) {
        reroot_empty_main(cut, entrance);
    }
    if (depth) {
        trim_functions(cut, (Trimming){depth, form.need, form.plain});
    }
    if (failure->phase == PHASE_HOST && form.need != NEED_ALL_BEFORE) {
        empty_bystanders(cut);
    }
    return (long)depth;
}

static Liveness *find_remains(const Cut *cut, size_t depth, const Entrance *entrance) {
    const Scene *scene = cut->scene;
    bool global_is_unknown =
        scene->input->failure->before_main && array_last(&scene->trail)->holder->kind != DECL_GLOBAL;
    Liveness *liveness = dead_code_start(cut, global_is_unknown);
    for (size_t i = 0; i < depth; i++) {
        liveness_add(liveness, scene->trail.items[i].holder);
    }
    entrance_add_roots(entrance, liveness);
    liveness_close(liveness);
    return liveness;
}

/* False if it must be tried again, with the files that it has added. */
static bool try_form(const PassInput *input, OpeningForm form, Sources *files, Proposals *out) {
    Scene scene = scene_new(input, analysis_graph_of(input->analysis, files));
    Cut cut = {.scene = &scene, .reroutes = true};
    Entrance entrance = {0};
    long depth = cut_to_form(&cut, form, &entrance);
    bool complete = true;
    if (depth >= 0 && !form.keeps_others) {
        Liveness *liveness = find_remains(&cut, (size_t)depth, &entrance);
        complete = !remains_add_files(scene.graph, liveness, files);
        remains_drop_units(&cut, liveness, entrance.unit, form.keeps_units);
        dead_code_remove_items(&cut, liveness);
        liveness_delete(liveness);
    }
    if (depth >= 0 && complete) {
        /* The entrance's text lies in the Cut's arena. */
        Arena texts = cut.arena;
        cut.arena = (Arena){0};
        if (cut_propose(&cut, out)) {
            entrance_propose(&entrance, out);
            if (form.keeps_units) {
                remains_keep_libraries_loaded(input->program, out);
            }
        }
        arena_free(&texts);
    }
    cut_free(&cut);
    entrance_free(&entrance);
    scene_free(&scene);
    return complete;
}

static Sources first_files(const PassInput *input, OpeningForm form) {
    const Program *program = input->program;
    Sources files = {0};
    trail_add_files(program, &input->failure->stack, &files);
    if (input->failure->phase != PHASE_HOST) {
        trail_add_files(program, &input->failure->reported, &files);
    }
    if (form.root == ROOT_AS_IS && (!input->failure->before_main || form.need == NEED_ALL_BEFORE)) {
        definers_add(program, "main", NULL, true, &files);
    }
    array_each (step, &program->recipe.steps) {
        if (step->kind != STEP_COMPILE && step_unit(step) && program_source(program, step_unit(step))) {
            sources_add_new(&files, program_source(program, step_unit(step)));
        }
    }
    return files;
}

static bool same_edits(const Proposal *left, const Proposal *right) {
    bool same = left->edits.count == right->edits.count;
    for (size_t i = 0; same && i < left->edits.count; i++) {
        const Edit *one = &left->edits.items[i], *other = &right->edits.items[i];
        same = one->kind == other->kind && string_equal(one->path, other->path) &&
               span_equal(one->span, other->span);
    }
    return same;
}

/* Says whether that gave a new proposal. */
static bool propose_form(const PassInput *input, OpeningForm form, Proposals *out) {
    size_t before = out->list.count;
    Sources files = first_files(input, form);
    size_t limit = files.count + MOST_ADDED_FILES;
    while (!try_form(input, form, &files, out) && files.count <= limit) {
    }
    array_free(&files);
    for (size_t i = 0; i < before && out->list.count > before; i++) {
        if (same_edits(&out->list.items[i], array_last(&out->list))) {
            proposals_abandon(out);
        }
    }
    return out->list.count > before;
}

static void propose_reroots(const PassInput *input, Proposals *out) {
    bool before_main = input->failure->before_main;
    if (!before_main) {
        propose_form(input, (OpeningForm){.root = ROOT_HOLD}, out);
    }
    size_t count = 0;
    for (size_t lead = 0; lead < input->failure->stack.count && count < MOST_REROOTS; lead++) {
        count += propose_form(input,
                              (OpeningForm){before_main ? ROOT_GLOBAL : ROOT_CALL, lead, .plain = true}, out);
    }
}

/* All that a failed step does not read can go. */
static void propose_failed_step(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    Strings needed = {0};
    strings_add(&needed, input->failure->step);
    proposals_begin(out);
    for (size_t i = recipe->steps.count; i-- > 0;) {
        const Step *step = &recipe->steps.items[i];
        bool is_needed = strings_have(&needed, step->output);
        array_each (argument, &step->arguments) {
            if (is_needed && argument->reads) {
                strings_add(&needed, argument->reads);
            }
        }
        if (!is_needed) {
            proposals_remove_step(out, step->output);
        }
    }
    strings_free(&needed);
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    if (failure->step && recipe_step(&input->program->recipe, failure->step)) {
        propose_failed_step(input, out);
    }
    if (!failure_site(failure) || !input->program->recipe.steps.count) {
        return;
    }
    if (failure->phase == PHASE_HOST) {
        propose_reroots(input, out);
        propose_form(input, (OpeningForm){.plain = true}, out);
        if (dead_code_has_link_boundaries(input->program)) {
            propose_form(input, (OpeningForm){.plain = true, .keeps_units = true}, out);
        }
        propose_form(input, (OpeningForm){.need = NEED_DECLARATIONS}, out);
    }
    propose_form(input, (OpeningForm){.need = NEED_WRITERS}, out);
    propose_form(input, (OpeningForm){.need = NEED_ALL_BEFORE}, out);
    propose_form(input, (OpeningForm){.need = NEED_ALL_BEFORE, .keeps_others = true}, out);
}

const Pass pass_opening = {.name = "opening", .style = PASS_CHOOSE, .propose = propose};
