/* The first cut for a build error: of each function on the chain, only the statement that leads on and the
 * declarations that it names; of other functions, no body; and of the rest, what is then still used.
 * Nothing has to run, so no value matters. The forms are rivals, the boldest first. */
#include "analysis/definers.h"
#include "analysis/lexical.h"
#include "analysis/scan.h"
#include "passes/chain.h"
#include "passes/instantiation.h"
#include "passes/sweep.h"

enum { MOST_CHOICES = 4, MOST_FILES = 32 };
/* One call shows better than a request by name how a template comes to be used, and is no longer. */
enum { FEWEST_SKIPPED_LEADS = 2 };

typedef struct Form {
    Climb climb;
    size_t choice;
    bool slices, empties;
    bool touches; /* the kernel only declares its shared variables and writes to each */
    bool requests; /* the innermost template is asked for by name, and the rest of the chain goes */
    bool blanks; /* the calls of the chain get 0 for their plain arguments */
} Form;

typedef struct Slicer {
    Cut *cut;
    const Trail *chain;
    const Decl *function;
    Map words; /* of the function's text that stays, from here on */
} Slicer;

static bool holds_lead(const Trail *chain, const Code *code) {
    array_each (lead, chain) {
        if (lead->code && lead->code->source == code->source && span_contains(code->span, lead->code->span)) {
            return true;
        }
    }
    return false;
}

static void note_words(Slicer *slicer, const Code *code) {
    const Source *source = code->source;
    for (size_t at = lexical_index(source, code->span.start); at < lexical_index(source, code->span.end); at++) {
        if (!cut_has_removed(slicer->cut, source, lexical_span(source, at, at + 1))) {
            map_put(&slicer->words, lexical_text(source, at, &slicer->cut->arena), NULL);
        }
    }
}

/* By names and not by uses: clang resolves little in a statement that it rejects too. */
static bool declares_needed(Slicer *slicer, const Code *statement) {
    const Source *source = statement->source;
    size_t first = lexical_index(source, statement->span.start);
    bool is_needed = lexical_is(source, first, "using") && !lexical_has(source, statement->span, "=");
    for (size_t at = first; !is_needed && at < lexical_index(source, statement->span.end); at++) {
        Span token = lexical_span(source, at, at + 1);
        const Decl *decl = graph_decl_at(slicer->cut->scene->graph, source, token);
        is_needed = decl && (span_equal(decl->name_span, token) || decl_is(decl, DECL_FROM_MACRO)) &&
                    span_contains(statement->span, decl->whole) && decl->kind != DECL_PARAMETER &&
                    map_has(&slicer->words, decl->name);
    }
    return is_needed && (statement->kind == CODE_DECLARATION || statement->kind == CODE_MACRO);
}

/* False if it must stay, as what gives a function or a lambda its result. */
static bool drop_statement(Slicer *slicer, const Code *statement) {
    const Code *block = statement->parent;
    if (statement->kind == CODE_LABEL) {
        return false;
    }
    if (statement->kind != CODE_RETURN || block->role != ROLE_BODY) {
        cut_delete(slicer->cut, statement->source, statement->span);
        return true;
    }
    const char *plain = block == slicer->function->body_code ? cut_default_return(slicer->cut, slicer->function) : NULL;
    if (plain) {
        cut_replace(slicer->cut, statement->source, statement->span, *plain ? plain : NULL);
    }
    return plain != NULL;
}

/* From the last statement to the first, so that a name is needed before its declaration is met. */
static void slice(Slicer *slicer, const Code *code) {
    for (size_t i = code->children.count; i-- > 0;) {
        const Code *child = code->children.items[i];
        bool leads_on = holds_lead(slicer->chain, child);
        if (leads_on) {
            slice(slicer, child);
        } else if (child->role == ROLE_BRANCH && code->kind == CODE_IF) {
            cut_replace(slicer->cut, child->source, child->span, "{}");
        }
        if (leads_on || code->kind != CODE_BLOCK || declares_needed(slicer, child) || !drop_statement(slicer, child)) {
            note_words(slicer, child);
        }
    }
}

/* In a template, clang may not know yet what is called. */
static bool calls(const Code *code, const Decl *callee) {
    return (code->kind == CODE_CALL || code->kind == CODE_LAUNCH) && code->children.count &&
           code->children.items[0]->role == ROLE_CALLEE &&
           lexical_has(code->source, code->children.items[0]->span, callee->name);
}

static bool names_template_parameter(const Graph *graph, const Decl *parameter) {
    Uses uses = graph_uses_in(graph, parameter->source, parameter->whole);
    array_each (use, &uses) {
        if ((*use)->target->kind == DECL_TEMPLATE_PARAMETER) {
            return true;
        }
    }
    return false;
}

static bool is_cause(const Cut *cut, const Code *code) {
    const PassInput *input = cut->scene->input;
    return analysis_is_guarded(input->analysis, input->failure, code->source, code->span);
}

/* A number or a pointer of a fixed type has no part in what is instantiated. */
static void blank_arguments(Cut *cut, const Trail *chain, const Code *call, const Decl *callee) {
    array_each (size, &call->configuration) {
        cut_replace(cut, call->source, (*size)->span, code_default(*size) ? code_default(*size) : "1");
    }
    for (size_t i = 0; i < call->arguments.count && i < callee->parameters.count; i++) {
        const Type *type = callee->parameters.items[i]->type;
        const Code *argument = call->arguments.items[i];
        bool is_fixed = (type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOAT) ||
                        (type->kind == TYPE_POINTER && !names_template_parameter(cut->scene->graph, callee->parameters.items[i]));
        if (is_fixed && !type->is_reference && !holds_lead(chain, argument) && !is_cause(cut, argument)) {
            cut_replace(cut, call->source, argument->span, "0");
        }
    }
}

static void blank_calls(Cut *cut, const Trail *chain) {
    for (size_t i = 1; i < chain->count; i++) {
        const Code *statement = chain->items[i].code ? code_statement(chain->items[i].code) : NULL;
        const Decl *callee = chain->items[i - 1].holder;
        Codes codes = statement ? graph_codes_in(cut->scene->graph, statement->source, statement->span) : (Codes){0};
        array_each (code, &codes) {
            if (decl_is_function(callee) && calls(*code, callee)) {
                blank_arguments(cut, chain, *code, callee);
            }
        }
    }
}

static bool is_on_chain(const Trail *chain, const Decl *function, bool *is_whole) {
    bool is_on = false;
    array_each (lead, chain) {
        is_on |= lead->holder == function;
        *is_whole |= lead->holder == function && !lead->code;
    }
    return is_on;
}

/* What the compiler evaluates, or deduces a type from, needs its body. */
static bool has_idle_body(const Failure *failure, const Decl *function) {
    Span head = {function->whole.start, function->body.start};
    bool is_compiled_in = failure->kernel && decl_is(function, DECL_IS_DEVICE) && !decl_is(function, DECL_IS_KERNEL);
    return !is_compiled_in && !lexical_has(function->source, head, "constexpr consteval") &&
           (!lexical_has(function->source, function->type_span, "auto") || lexical_has(function->source, head, "->"));
}

static void cut_functions(Cut *cut, const Trail *chain, Form form) {
    array_each (slot, &cut->scene->graph->decls) {
        const Decl *function = *slot;
        bool is_whole = false;
        if (!decl_is_function(function) || !function->body_code || decl_item(function) != function ||
            decl_is(function, DECL_FROM_MACRO)) {
            continue;
        }
        if (!is_on_chain(chain, function, &is_whole)) {
            if (form.empties && has_idle_body(cut->scene->input->failure, function)) {
                cut_body(cut, function);
            }
        } else if (form.slices && !is_whole) {
            Slicer slicer = {.cut = cut, .chain = chain, .function = function};
            slice(&slicer, function->body_code);
            map_free(&slicer.words, NULL);
        }
    }
}

static void drop_units(Cut *cut, const Liveness *liveness) {
    const Graph *graph = cut->scene->graph;
    bool *live = sweep_live_units(cut, liveness);
    array_each (step, &graph->program->recipe.steps) {
        const Source *source = step_unit(step) ? program_source(graph->program, step_unit(step)) : NULL;
        bool is_live = !source || source->kind != SOURCE_CODE || string_equal(step->output, cut->scene->input->failure->step);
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

/* Shortens the chain to its first lead, unless the cause reaches further. Returns the new text, or NULL. */
static const char *request_instantiation(const Cut *cut, Trail *chain, Arena *arena) {
    const PassInput *input = cut->scene->input;
    const Failure *failure = input->failure;
    const char *unit = step_unit(recipe_step(&input->program->recipe, failure->step));
    bool is_possible = unit && failure->template_arguments && chain->count > FEWEST_SKIPPED_LEADS &&
                       failure_site(failure) == failure->stack.items;
    for (size_t i = 1; i < chain->count; i++) {
        is_possible &= !chain->items[i].code || !is_cause(cut, chain->items[i].code);
    }
    char *text = is_possible ? instantiation_request(chain->items[0].holder, failure->template_arguments) : NULL;
    const char *request = text ? arena_string(arena, text) : NULL;
    free(text);
    chain->count = request ? 1 : 0;
    return request;
}

static void keep_named(const Cut *cut, const char *request, Liveness *liveness) {
    Strings words = strings_split(request, " \n:<>,*&()[];=");
    array_each (decl, &cut->scene->graph->decls) {
        if ((*decl)->kind >= DECL_CLASS && (*decl)->kind <= DECL_ALIAS && !decl_function(*decl) && strings_have(&words, (*decl)->name)) {
            liveness_add(liveness, *decl);
        }
    }
    strings_free(&words);
}

/* The optimiser drops a variable that no result depends on, so few cuts of a real kernel keep its size. Puts
 * the declarations in the place of the kernel's own lead; the chain is left empty if there are none. */
static void touch_shared_variables(Cut *cut, Trail *chain) {
    const Decl *kernel = chain->count ? chain->items[0].holder : NULL;
    size_t count = chain->count;
    for (size_t i = 0; kernel && i < kernel->children.count; i++) {
        const Decl *variable = kernel->children.items[i];
        const Code *code = decl_is(variable, DECL_IS_SHARED) ? code_statement(graph_code_at(cut->scene->graph, variable->source, variable->name_span)) : NULL;
        if (code) {
            cut_replace(cut, code->source, (Span){code->span.end, code->span.end},
                        arena_format(&cut->arena, "\n*(volatile char *)&%s = 0;", variable->name));
            array_insert(chain, 1, (Lead){kernel, code});
        }
    }
    if (chain->count > count) {
        array_remove(chain, 0);
    } else {
        chain->count = 0;
    }
}

/* It stands for the use that it replaces: text without an origin would count as unused. */
static void propose_request(const PassInput *input, const char *request, Lead use, Proposals *out) {
    const Step *step = recipe_step(&input->program->recipe, input->failure->step);
    const Source *unit = program_source(input->program, step_unit(step));
    proposals_rewrite(out, unit, (Span){(uint32_t)unit->size, (uint32_t)unit->size});
    proposals_write_for(out, request, use.holder->source, use.code ? use.code->span : use.holder->whole);
}

static void propose_form(const Scene *scene, Form form, const char *missing, Proposals *out) {
    Trail chain = chain_find(scene->graph, scene->input->failure, form.climb, form.choice);
    Cut cut = {.scene = scene, .reroutes = true};
    Lead use = chain.count > 1 ? chain.items[1] : (Lead){0};
    const char *request = form.requests ? request_instantiation(&cut, &chain, &out->arena) : NULL;
    if (form.touches) {
        touch_shared_variables(&cut, &chain);
    }
    if (chain.count) {
        if (form.blanks) {
            blank_calls(&cut, &chain);
        }
        cut_functions(&cut, &chain, form);
        Liveness *liveness = sweep_start(&cut, false);
        array_each (lead, &chain) {
            liveness_add(liveness, lead->holder);
        }
        array_each (decl, &scene->graph->decls) { /* the definition that the linker passes over */
            if (string_equal((*decl)->name, missing) && decl_item(*decl) == *decl) {
                liveness_add(liveness, *decl);
            }
        }
        if (request) {
            keep_named(&cut, request, liveness);
        }
        liveness_close(liveness);
        drop_units(&cut, liveness);
        sweep_items(&cut, liveness);
        liveness_delete(liveness);
        bool is_proposed = cut_propose(&cut, out);
        if (is_proposed && request) {
            propose_request(scene->input, request, use, out);
        } else if (is_proposed && repeats_earlier(out)) {
            proposals_abandon(out);
        }
    }
    array_free(&chain);
}

/* The unit that fails; for a link, those with main and with what the diagnostic names. */
static Sources files_to_read(const PassInput *input, const Step *step, const char *missing) {
    const Program *program = input->program;
    const char *name = missing ? missing : input->failure->kernel;
    Sources files = {0};
    if (step_unit(step) && program_source(program, step_unit(step))) {
        array_push(&files, program_source(program, step_unit(step)));
        return files;
    }
    trail_add_files(program, &input->failure->stack, &files);
    definers_add(program, "main", NULL, true, &files);
    array_each (source, &program->sources) {
        if (name && files.count < MOST_FILES && (*source)->kind == SOURCE_CODE && scan_mentions(*source, name)) {
            sources_add_new(&files, *source);
        }
    }
    return files;
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    const Step *step = failure->step ? recipe_step(&input->program->recipe, failure->step) : NULL;
    char *missing = step ? chain_missing_name(failure) : NULL;
    if (!step || (!failure_site(failure) && !failure->kernel && !missing)) {
        return;
    }
    Sources files = files_to_read(input, step, missing);
    Scene scene = scene_new(input, analysis_graph_of(input->analysis, &files));
    /* A front end lists the whole chain itself. */
    if (!failure->kernel && !missing) {
        propose_form(&scene, (Form){CLIMB_NONE, .slices = true, .empties = true, .requests = true}, missing, out);
        propose_form(&scene, (Form){CLIMB_NONE, .slices = true, .empties = true, .blanks = true}, missing, out);
    }
    bool is_shared_size = failure->kernel && failure->message && strstr(failure->message, "shared data");
    for (size_t choice = 0; is_shared_size && choice < MOST_CHOICES; choice++) {
        propose_form(&scene, (Form){CLIMB_ONE, choice, .slices = true, .empties = true, .touches = true, .blanks = true}, missing, out);
    }
    for (size_t choice = 0; choice < MOST_CHOICES; choice++) {
        propose_form(&scene, (Form){CLIMB_ONE, choice, .slices = true, .empties = true, .blanks = true}, missing, out);
    }
    propose_form(&scene, (Form){CLIMB_ONE, .slices = true, .empties = true}, missing, out);
    propose_form(&scene, (Form){CLIMB_ALL, .slices = true}, missing, out);
    propose_form(&scene, (Form){CLIMB_ALL, .empties = true}, missing, out);
    propose_form(&scene, (Form){.climb = CLIMB_ALL}, missing, out);
    scene_free(&scene);
    array_free(&files);
    free(missing);
}

const Pass pass_diagnosed_slice = {.name = "diagnosed-slice", .style = PASS_CHOOSE, .propose = propose};
