/* The first cut for a build error: of each function on the chain, only the statement that leads on and the
 * declarations that it names; of other functions, no body; and of the rest, what is then still used.
 * The forms are rivals, the boldest first. */
#include "analysis/graph/definers.h"
#include "analysis/guard/build_cause.h"
#include "passes/kit/dead_code.h"
#include "passes/opening/chain.h"
#include "passes/opening/chain_trim.h"
#include "passes/opening/instantiation.h"
#include "program/lexical.h"

enum { MOST_CHOICES = 4, MOST_FILES = 32 };
/* One call shows better than a request by name how a template comes to be used, and is no longer. */
enum { FEWEST_SKIPPED_LEADS = 2 };

typedef enum Start {
    START_AS_IS,
    START_REQUEST, /* the innermost template is asked for by name, and the rest of the chain goes */
    START_SHARED,  /* the kernel only declares its shared variables and writes to each */
} Start;

typedef struct SliceForm {
    Start start;
    Climb climb;
    unsigned cuts;
    bool blanks; /* and each of the first users is tried */
} SliceForm;

static const SliceForm forms[] = {
    {START_REQUEST, CLIMB_NONE, CUT_STATEMENTS | CUT_BYSTANDERS, false},
    {START_SHARED, CLIMB_ONE, CUT_STATEMENTS | CUT_BYSTANDERS, true},
    {START_AS_IS, CLIMB_NONE, CUT_STATEMENTS | CUT_BYSTANDERS, true},
    {START_AS_IS, CLIMB_ONE, CUT_STATEMENTS | CUT_BYSTANDERS, true},
    {START_AS_IS, CLIMB_ONE, CUT_STATEMENTS | CUT_BYSTANDERS, false},
    {START_AS_IS, CLIMB_ALL, CUT_STATEMENTS, false},
    {START_AS_IS, CLIMB_ALL, CUT_BYSTANDERS, false},
    {START_AS_IS, CLIMB_ALL, 0, false},
};

static void drop_units(Cut *cut, const Liveness *liveness) {
    const DeclGraph *graph = cut->context->graph;
    bool *live = dead_code_live_units(cut, liveness);
    array_each (step, &graph->program->recipe.steps) {
        const Source *source = step_unit(step) ? program_source(graph->program, step_unit(step)) : NULL;
        bool is_live = !source || source->kind != SOURCE_CODE ||
                       string_equal(step->output, cut->context->input->failure->step);
        for (size_t i = 0; i < graph->units.count; i++) {
            is_live |= graph->units.items[i].step == step && live[i];
        }
        if (!is_live) {
            strings_add(&cut->removed_steps, step->output);
        }
    }
    free(live);
}

static bool repeats_earlier(const Proposals *out) {
    const Proposal *last = array_last(&out->list);
    for (const Proposal *other = out->list.items; other < last; other++) {
        bool same = other->edits.count == last->edits.count;
        for (size_t i = 0; same && i < last->edits.count; i++) {
            same = string_equal(other->edits.items[i].path, last->edits.items[i].path) &&
                   span_equal(other->edits.items[i].span, last->edits.items[i].span);
        }
        if (same) {
            return true;
        }
    }
    return false;
}

/* Shortens the chain to its first site, unless the cause reaches further. Returns the new text, or NULL. */
static const char *request_instantiation(const Cut *cut, CallPath *chain, Arena *arena) {
    const PassInput *input = cut->context->input;
    const Failure *failure = input->failure;
    const char *unit = step_unit(recipe_step(&input->program->recipe, failure->step));
    bool is_possible = unit && failure->template_arguments && chain->count > FEWEST_SKIPPED_LEADS &&
                       failure_site(failure) == failure->stack.items;
    for (size_t i = 1; i < chain->count; i++) {
        is_possible &= !chain->items[i].code || !chain_is_cause(cut, chain->items[i].code);
    }
    char *text =
        is_possible ? instantiation_request(chain->items[0].owner, failure->template_arguments) : NULL;
    const char *request = text ? arena_string(arena, text) : NULL;
    free(text);
    chain->count = request ? 1 : 0;
    return request;
}

static void keep_named(const Cut *cut, const char *request, Liveness *liveness) {
    Strings words = strings_split(request, " \n:<>,*&()[];=");
    array_each (decl, &cut->context->graph->decls) {
        if ((*decl)->kind >= DECL_CLASS && (*decl)->kind <= DECL_ALIAS && !decl_function(*decl) &&
            strings_have(&words, (*decl)->name)) {
            liveness_add(liveness, *decl);
        }
    }
    strings_free(&words);
}

/* It stands for the use that it replaces: text without an origin would count as unused. */
static void propose_request(const PassInput *input, const char *request, CallSite use, Proposals *out) {
    const Step *step = recipe_step(&input->program->recipe, input->failure->step);
    const Source *unit = program_source(input->program, step_unit(step));
    proposals_rewrite(out, unit, (Span){(uint32_t)unit->size, (uint32_t)unit->size});
    proposals_write_for(out, request, use.owner->source, use.code ? use.code->span : use.owner->whole);
}

static void cut_unused(Cut *cut, const CallPath *chain, const char *missing, const char *request) {
    Liveness *liveness = dead_code_start(cut, false);
    array_each (site, chain) {
        liveness_add(liveness, site->owner);
    }
    array_each (decl, &cut->context->graph->decls) { /* the definition that the linker passes over */
        if (string_equal((*decl)->name, missing) && decl_item(*decl) == *decl) {
            liveness_add(liveness, *decl);
        }
    }
    if (request) {
        keep_named(cut, request, liveness);
    }
    liveness_close(liveness);
    drop_units(cut, liveness);
    dead_code_remove_items(cut, liveness);
    liveness_delete(liveness);
}

static void propose_form(const CutContext *context, SliceForm form, size_t choice, const char *missing,
                         Proposals *out) {
    CallPath chain = chain_find(context->graph, context->input->failure, form.climb, choice);
    Cut cut = {.context = context, .reroutes = true};
    CallSite use = chain.count > 1 ? chain.items[1] : (CallSite){0};
    const char *request =
        form.start == START_REQUEST ? request_instantiation(&cut, &chain, &out->arena) : NULL;
    if (form.start == START_SHARED) {
        chain_touch_shared(&cut, &chain);
    }
    if (form.blanks) {
        chain_blank_calls(&cut, &chain);
    }
    if (chain.count) {
        chain_cut_functions(&cut, &chain, form.cuts);
        cut_unused(&cut, &chain, missing, request);
    }
    bool is_proposed = cut_propose(&cut, out);
    if (is_proposed && request) {
        propose_request(context->input, request, use, out);
    } else if (is_proposed && repeats_earlier(out)) {
        proposals_abandon(out);
    }
    array_free(&chain);
}

/* Only a front end lists the whole chain itself. */
static bool applies(SliceForm form, const Failure *failure, const char *missing) {
    if (form.start == START_SHARED) {
        return failure->kernel && failure->message && strstr(failure->message, "shared data");
    }
    return form.climb != CLIMB_NONE || (!failure->kernel && !missing);
}

/* The unit that fails; for a link, those with main, with what the diagnostic names, and with what these call.
 */
static Sources files_to_read(const PassInput *input, const Step *step, const char *missing) {
    const Program *program = input->program;
    const char *name = missing ? missing : input->failure->kernel;
    Sources files = {0};
    if (step_unit(step)) {
        array_push(&files, program_source(program, step_unit(step)));
        return files;
    }
    call_path_add_files(program, &input->failure->stack, &files);
    definers_add(program, "main", NULL, true, &files);
    array_each (source, &program->sources) {
        if (name && files.count < MOST_FILES && (*source)->kind == SOURCE_CODE &&
            lexical_mentions(*source, name)) {
            sources_add_new(&files, *source);
        }
    }
    const DeclGraph *graph = analysis_graph_of(input->analysis, &files);
    array_each (decl, &graph->decls) {
        if (files.count < MOST_FILES && decl_is_function(*decl) && (*decl)->uses.count &&
            !decl_is(*decl, DECL_IS_DEFINITION)) {
            definers_add_for(program, *decl, &files);
        }
    }
    return files;
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    const Step *step = failure->step ? recipe_step(&input->program->recipe, failure->step) : NULL;
    const Source *unit = step && step_unit(step) ? program_source(input->program, step_unit(step)) : NULL;
    bool is_code = step && (!step_unit(step) || (unit && unit->kind == SOURCE_CODE));
    char *missing = is_code ? cause_missing_name(failure) : NULL;
    if (!is_code || (!failure_site(failure) && !failure->kernel && !missing)) {
        return;
    }
    Sources files = files_to_read(input, step, missing);
    CutContext context = cut_context_new(input, analysis_graph_of(input->analysis, &files));
    for (const SliceForm *form = forms; form < forms + COUNT_OF(forms); form++) {
        size_t choices = form->climb == CLIMB_ONE && form->blanks ? MOST_CHOICES : 1;
        for (size_t choice = 0; choice < choices && applies(*form, failure, missing); choice++) {
            propose_form(&context, *form, choice, missing, out);
        }
    }
    cut_context_free(&context);
    array_free(&files);
    free(missing);
}

const Pass pass_diagnosed_slice = {.name = "diagnosed-slice", .style = PASS_CHOOSE, .propose = propose};
