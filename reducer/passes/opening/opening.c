/* The first cut, computed from the failure's stack: keep only the way there, and drop every declaration, unit
 * and library that is then unreachable. The forms are rivals, the boldest first.
 *
 * Only the units on the stack are parsed, and then those that seem to define what the remains still call. */
#include "analysis/graph/definers.h"
#include "passes/kit/linked_units.h"
#include "passes/opening/reroot.h"
#include "passes/opening/trim.h"
#include "program/lexical.h"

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
    size_t site; /* of ROOT_CALL and ROOT_GLOBAL */
    Need need;
    bool plain;
    bool keeps_units;  /* unreachable units are emptied, but stay in the link */
    bool keeps_others; /* nothing outside the stack's functions changes */
} OpeningForm;

static void empty_bystanders(Cut *cut) {
    const Failure *failure = cut->context->input->failure;
    bool kernel_matters = failure->traits & TRAIT_REGISTERS_MATTER;
    array_each (slot, &cut->context->graph->decls) {
        const Decl *decl = *slot;
        bool is_kernel =
            decl_is(decl, DECL_IS_KERNEL) && !(kernel_matters && string_equal(decl->name, failure->kernel));
        if ((is_kernel || decl->kind == DECL_DESTRUCTOR) &&
            !cut_context_call_in(cut->context, decl->source, decl->whole)) {
            cut_body(cut, decl);
        }
    }
}

/* Returns how many call sites stay, or -1 if the form is not possible. */
static long cut_to_form(Cut *cut, OpeningForm form, EntryPoint *entry) {
    const CutContext *context = cut->context;
    const Failure *failure = context->input->failure;
    size_t depth = form.root == ROOT_AS_IS  ? context->call_path.count
                   : form.root == ROOT_HOLD ? 0
                                            : form.site + 1;
    if (!context->call_path.count || depth > context->call_path.count ||
        (form.root == ROOT_HOLD && !reroot_hold(cut, entry)) ||
        (form.root == ROOT_CALL && !reroot_call(cut, form.site, entry)) ||
        (form.root == ROOT_GLOBAL && !reroot_global(cut, form.site, entry))) {
        return -1;
    }
    if (failure->before_main) {
        reroot_empty_main(cut, entry);
    }
    if (depth) {
        trim_functions(cut, (Trimming){depth, form.need, form.plain});
    }
    if (failure->phase == PHASE_HOST && form.need != NEED_ALL_BEFORE) {
        empty_bystanders(cut);
    }
    return (long)depth;
}

static Liveness *find_kept_code(const Cut *cut, size_t depth, const EntryPoint *entry) {
    const CutContext *context = cut->context;
    bool global_is_unknown =
        context->input->failure->before_main && array_last(&context->call_path)->owner->kind != DECL_GLOBAL;
    Liveness *liveness = dead_code_start(cut, global_is_unknown);
    dead_code_keep_marked(cut, liveness);
    for (size_t i = 0; i < depth; i++) {
        liveness_add(liveness, context->call_path.items[i].owner);
    }
    entry_point_add_roots(entry, liveness);
    liveness_close(liveness);
    return liveness;
}

/* False if it must be tried again, with the files that it has added. */
static bool try_form(const PassInput *input, OpeningForm form, Sources *files, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph_of(input->analysis, files));
    Cut cut = {.context = &context, .reroutes = true};
    EntryPoint entry = {0};
    long depth = cut_to_form(&cut, form, &entry);
    bool complete = true;
    if (depth >= 0 && !form.keeps_others) {
        Liveness *liveness = find_kept_code(&cut, (size_t)depth, &entry);
        complete = !linked_units_add_files(context.graph, liveness, files);
        linked_units_drop(&cut, liveness, entry.unit, form.keeps_units);
        dead_code_remove_items(&cut, liveness);
        liveness_delete(liveness);
    }
    if (depth >= 0 && complete) {
        /* The entry point's text lies in the Cut's arena. */
        Arena texts = cut.arena;
        cut.arena = (Arena){0};
        if (cut_propose(&cut, out)) {
            entry_point_propose(&entry, out);
            if (form.keeps_units) {
                linked_units_keep_libraries(input->program, out);
            }
        }
        arena_free(&texts);
    }
    cut_free(&cut);
    entry_point_free(&entry);
    cut_context_free(&context);
    return complete;
}

static Sources first_files(const PassInput *input, OpeningForm form) {
    const Program *program = input->program;
    Sources files = {0};
    call_path_add_files(program, &input->failure->stack, &files);
    if (input->failure->phase != PHASE_HOST) {
        call_path_add_files(program, &input->failure->reported, &files);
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
    for (size_t site = 0; site < input->failure->stack.count && count < MOST_REROOTS; site++) {
        count += propose_form(input,
                              (OpeningForm){before_main ? ROOT_GLOBAL : ROOT_CALL, site, .plain = true}, out);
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
