/* Finds all that the tracing of a cause might ask about, whichever definitions turn out to have run. */
#include "analysis/cause/bounds.h"
#include "analysis/cause/cause.h"
#include "analysis/cause/fillings.h"
#include "analysis/cause/holders.h"
#include "analysis/cause/inputs.h"
#include "analysis/cause/state_tests.h"
#include "analysis/cause/terms.h"
#include "analysis/graph/definers.h"
#include "analysis/instrument/instrument.h"
#include "program/coverage.h"
#include "program/lexical.h"

/* Each further file must be parsed, and built again. */
enum { MOST_SITES = 1000, MOST_ADDED_FILES = 24 };

typedef struct OpenTerm {
    const Code *term;
    unsigned steps;
    bool is_checked; /* then the tests around its definitions may be traced too */
} OpenTerm;

typedef struct SiteSearch {
    const DeclGraph *graph;
    const Failure *failure;
    const json_t *coverage;
    unsigned char *steps; /* for each Code: with how many it was reached, plus one */
    bool *is_site;
    Array(OpenTerm) queue;
    WatchedSites sites;
    Decls subjects;
} SiteSearch;

static bool never_ran(const SiteSearch *search, const Source *source, Span span) {
    return coverage_of(search->coverage, source, span) == COVERED_NEVER_RAN;
}

/* OpenMP takes a loop only in its plain form. */
static bool is_in_parallel_head(const Code *code) {
    while (code && code->role != ROLE_HEADER) {
        code = code_is_statement(code) ? NULL : code->parent;
    }
    const Code *loop = code && code->parent->kind == CODE_LOOP ? code->parent : NULL;
    const Token *before =
        loop ? lexical_token(loop->source, lexical_index(loop->source, loop->span.start) - 1) : NULL;
    return before && before->in_directive;
}

/* C wants a constant for a static variable, and a returned local must stay one that is moved. */
static bool must_stay_plain(const Code *code) {
    const Decl *owner = code->owner;
    bool is_static = owner && (owner->kind == DECL_GLOBAL ||
                               (owner->kind == DECL_LOCAL && decl_is(owner, DECL_IS_STATIC)));
    return (is_static && string_ends(code->source->path, ".c")) || is_in_parallel_head(code) ||
           (code->type->kind == TYPE_DEPENDENT && code->kind == CODE_NAME && code->parent &&
            code->parent->kind == CODE_RETURN);
}

static bool can_be_watched(const Code *code) {
    if (must_stay_plain(code) || code->constant || code->kind == CODE_LITERAL || code->kind == CODE_LIST ||
        code_runs_on_device(code) || !code_is_expression(code) || code->source->kind != SOURCE_CODE ||
        code->role == ROLE_CALLEE ||
        lexical_is(code->source, lexical_index(code->source, code->span.end) - 1, "...")) {
        return false;
    }
    if (term_is_output(code) || code_is_statement(code)) {
        return code->kind != CODE_MACRO && decl_function(code->owner);
    }
    bool is_null = code->kind == CODE_MACRO && !code->children.count;
    /* Which object a field's update was for shows only in the value that it started from. */
    bool is_read_first = code->kind == CODE_MEMBER && code_is_updated(code);
    return instrument_tests_object(code) ||
           (!is_null && (is_read_first || !code_is_written(code)) &&
            (code->type->kind == TYPE_DEPENDENT || type_is_scalar(code->type)));
}

static void watch(SiteSearch *search, const Code *code, bool wants_stack) {
    if (!code || !can_be_watched(code)) {
        return;
    }
    if (!search->is_site[code->index] && search->sites.count < MOST_SITES) {
        search->is_site[code->index] = true;
        array_push(&search->sites, {code, false});
    }
    array_each (site, &search->sites) {
        site->wants_stack |= wants_stack && site->code == code;
    }
}

static void reach(SiteSearch *search, const Codes *terms, unsigned steps, bool is_checked) {
    array_each (term, terms) {
        if (search->steps[(*term)->index] <= steps && !term_is_output(*term)) {
            search->steps[(*term)->index] = (unsigned char)(steps + 1);
            array_push(&search->queue, {*term, steps, is_checked});
        }
    }
}

/* The test may be NULL. */
static void watch_test(SiteSearch *search, const Code *test) {
    Codes terms = {0};
    if (test && !never_ran(search, test->source, test->span)) {
        watch(search, test, true);
        terms_add(search->graph, test->source, test->span, false, &terms);
    }
    reach(search, &terms, STEPS_OF_STATE, false);
    array_free(&terms);
}

/* Frees the array. */
static void watch_tests(SiteSearch *search, Codes tests) {
    array_each (test, &tests) {
        watch_test(search, *test);
    }
    array_free(&tests);
}

/* See trace_pins.c. */
static void watch_numbers(SiteSearch *search, const Source *source, Span text) {
    Codes terms = {0};
    if (failure_is_of_nothing(search->failure)) {
        terms_add_numbers(search->graph, source, text, &terms);
    }
    array_each (term, &terms) {
        watch(search, *term, false);
    }
    array_free(&terms);
}

/* The code may be NULL. */
static void watch_numbers_around(SiteSearch *search, const Code *code) {
    Codes heads = roots_tests_around(search->graph, code);
    array_each (head, &heads) {
        watch_numbers(search, (*head)->source, (*head)->span);
    }
    array_free(&heads);
}

static void expand_definition(SiteSearch *search, const Definition *definition, OpenTerm open) {
    bool is_far =
        definition->function != decl_function(open.term->owner) || definition->variable->kind <= DECL_FIELD;
    watch(search, definition->site, is_far && !decl_is_function(definition->variable));
    if (definition->argument &&
        (code_forwards(definition->call) || definition->variable->parent->entity->uses.count > 1 ||
         decl_is_written_to(definition->variable))) {
        watch(search, definition->argument, true);
    }
    watch_tests(search, bounds_of(definition_code(definition)));
    watch_test(search, bounds_choice_of(definition));
    if (open.term->type->kind == TYPE_POINTER) {
        watch_numbers(search, definition->source, definition->text);
    }
    if (definition->callee) {
        array_push(&search->subjects, definition->callee);
    }
    Codes tests = roots_tests_around(search->graph,
                                     open.is_checked && !definition->is_initial ? definition->site : NULL);
    array_each (test, &tests) {
        Codes tested = {0};
        terms_add(search->graph, (*test)->source, (*test)->span, false, &tested);
        reach(search, &tested, open.steps, true);
        array_free(&tested);
    }
    array_free(&tests);
    Codes terms = {0};
    terms_add(search->graph, definition->source, definition->text, false, &terms);
    if (definition->kind == DEFINED_BY_CUDA_CALL) {
        watch(search, definition->call, false);
        watch(search, definition->call->arguments.count == 2 ? definition->call->arguments.items[1] : NULL,
              false);
        reach(search, &terms, STEPS_OF_ARITHMETIC, false);
    } else if (definition->kind != DEFINED_OTHERWISE) {
        bool costs = open.term->type->kind != TYPE_POINTER &&
                     terms_are_computed_with(definition->source, definition->text, &terms);
        costs &= open.steps || !cause_goes_on_through(search->failure, definition);
        if (open.steps >= costs) {
            reach(search, &terms, open.steps - costs, open.is_checked);
        }
    }
    array_free(&terms);
}

/* An object may get its memory only after a pointer was taken from it. */
static void watch_changes(SiteSearch *search, const Code *object) {
    TermDefinitions changes = definitions_of(search->graph, object);
    array_each (change, &changes) {
        if (change->variable->kind <= DECL_FIELD && !never_ran(search, change->source, change->text)) {
            watch(search, change->site, false);
            watch_tests(search, state_tests_of_change(change));
        }
    }
    array_free(&changes);
}

static void watch_fillings(SiteSearch *search, Taking taking, OpenTerm open) {
    bool may_stay = !taking.is_count || open.steps >= STEPS_OF_ARITHMETIC;
    Fillings fillings =
        fillings_of(search->graph, open.is_checked ? NULL : taking.holder, NULL, taking.is_count && may_stay);
    array_each (holder, &fillings.holders) {
        array_push(&search->subjects, *holder);
    }
    array_each (filling, &fillings.list) {
        if (never_ran(search, filling->source, filling->text)) {
            continue;
        }
        if (may_stay) {
            watch(search, filling->site, false);
            watch_numbers(search, filling->source, filling->text);
            watch_numbers_around(search, filling->site);
        }
        const Code *given = filling_gives(filling, taking.is_count);
        if (given) {
            watch(search, given, true);
            Codes terms = {0};
            terms_add(search->graph, filling->source, given->span, false, &terms);
            bool costs = terms_are_computed_with(filling->source, given->span, &terms);
            if (open.steps >= costs) {
                reach(search, &terms, open.steps - costs, false);
            }
            array_free(&terms);
        }
    }
    fillings_free(&fillings);
}

static void expand(SiteSearch *search, OpenTerm open) {
    watch(search, open.term, false);
    watch_fillings(search, holders_taking(search->graph, open.term), open);
    if (open.term->type->kind == TYPE_POINTER && term_receiver(open.term) != open.term) {
        watch_changes(search, term_receiver(open.term));
    }
    const Decl *subject = definitions_subject(search->graph, open.term);
    if (!subject) {
        return;
    }
    array_push(&search->subjects, subject);
    if (decl_is(subject, DECL_IS_VIRTUAL)) {
        watch_numbers(search, open.term->source, open.term->span);
    }
    TermDefinitions definitions = definitions_of(search->graph, open.term);
    if (subject->kind == DECL_FIELD && subject->scope && !definitions.count) {
        array_push(&search->subjects, subject->scope); /* `return {1, 2}` sets it without its name */
    }
    bool may_be_unset = open.steps >= STEPS_OF_ARITHMETIC && subject->kind >= DECL_GLOBAL &&
                        subject->kind <= DECL_FIELD && !type_is_number(open.term->type);
    array_each (definition, &definitions) {
        if (!never_ran(search, definition->source, definition->text)) {
            expand_definition(search, definition, open);
        } else if (may_be_unset) {
            watch(search, definition->site, false);
            watch_test(search, bounds_test_around(definition_code(definition)));
        }
        watch_tests(search, state_tests_of_definition(search->graph, definition));
    }
    TermDefinitions astray = open.term->type->kind == TYPE_POINTER && decl_is_variable(subject)
                                 ? definitions_astray(search->graph, subject)
                                 : (TermDefinitions){0};
    array_each (definition, &astray) {
        watch(search, definition->site, true);
        watch_test(search, bounds_test_around(definition->site));
        if (!never_ran(search, definition->source, definition->text)) {
            expand_definition(search, definition, open);
        }
    }
    array_free(&astray);
    Codes releases = open.term->type->kind == TYPE_POINTER ? definitions_releases(subject) : (Codes){0};
    array_each (release, &releases) {
        watch(search, *release, true);
    }
    array_free(&releases);
    array_free(&definitions);
}

/* Frees the array. */
static void watch_all(SiteSearch *search, Codes codes) {
    array_each (code, &codes) {
        if (!never_ran(search, (*code)->source, (*code)->span)) {
            watch(search, *code, false);
        }
    }
    array_free(&codes);
}

static void watch_inputs(SiteSearch *search) {
    Codes parsers = inputs_parsers(search->graph);
    array_each (parser, &parsers) {
        watch_all(search, inputs_settings_of(search->graph, *parser));
    }
    array_free(&parsers);
    watch_all(search, inputs_fetches(search->graph));
}

/* A new main gives the kernel the numbers that it had. */
static void watch_launch(SiteSearch *search, const Code *launch) {
    array_each (argument, &launch->arguments) {
        watch(search, *argument, false);
    }
}

/* An allocator hands on its pointers by ways that names cannot follow, but their values lead to its sums. */
static void watch_carvings(SiteSearch *search, const Source *source, Span span) {
    enum { MOST_CARVINGS = 16 };
    Codes codes = graph_codes_in(search->graph, source, span);
    size_t count = 0;
    array_each (slot, &codes) {
        const Code *code = *slot;
        if (code_offsets_pointer(code) && !code_runs_on_device(code) &&
            !never_ran(search, code->source, code->span) && count++ < MOST_CARVINGS) {
            Codes terms = {0};
            terms_add(search->graph, code->source, code->span, false, &terms);
            watch(search, code, true);
            reach(search, &terms, STEPS_OF_ARITHMETIC, false);
            array_free(&terms);
        }
    }
}

/* Those of the numbers in the device's variables. */
static void watch_uploads(SiteSearch *search) {
    array_each (slot, &search->graph->uses) {
        const Use *use = *slot;
        const Code *number = decl_is(use->target, DECL_IS_DEVICE) ? use_uploaded_number(use) : NULL;
        if (number && !never_ran(search, use->source, use->span)) {
            watch(search, use->code->parent, true);
            reach(search, &(Codes){&number, 1, 1}, STEPS_OF_ARITHMETIC, false);
        }
    }
}

static void watch_uploaded_words(SiteSearch *search, const CauseRoots *roots) {
    UploadedWords uploads = uploads_find(search->graph, search->failure, roots);
    array_each (upload, &uploads) {
        unsigned steps = upload == uploads.items ? STEPS_OF_ARITHMETIC : STEPS_OF_STATE;
        reach(search, &(Codes){&upload->field, upload->field != NULL, 1}, steps, false);
        watch_fillings(search, (Taking){.holder = upload->holder}, (OpenTerm){.steps = steps});
        watch_fillings(search, (Taking){.holder = upload->class ? upload->source : NULL}, (OpenTerm){0});
    }
    array_free(&uploads);
}

static void search_from_roots(SiteSearch *search, const Failure *failure) {
    CauseRoots roots = roots_find(search->graph, failure);
    array_each (root, &roots) {
        Codes terms = {0};
        terms_add(search->graph, root->code->source, code_expression_span(root->code), root_is_access(root),
                  &terms);
        for (size_t i = 0; root->role == ROOT_CRASHING && i < terms.count; i++) {
            const Code *next = term_next_pointer(terms.items[i]);
            if (next && !code_runs_on_device(next)) {
                array_push(&terms, next);
            }
        }
        reach(search, &terms,
              root->is_bystander ? 0
                                 : STEPS_OF_ARITHMETIC + (absurdity_of_failure(failure) ? SPARE_STEPS : 0),
              root_is_check(root));
        bool is_counted = root->role >= ROOT_ALLOCATION || (failure->traits & TRAIT_EXHAUSTS);
        watch(search, is_counted ? root->code : NULL, root->role == ROOT_ALLOCATION);
        if (root->role == ROOT_ALLOCATION && terms.count && term_is_output(terms.items[0])) {
            watch(search, terms.items[0], false);
            watch(search, root->code->arguments.count > 1 ? root->code->arguments.items[1] : NULL, false);
        }
        array_free(&terms);
        watch_tests(search,
                    code_runs_on_device(root->code) ? bounds_on_device(root->code) : bounds_of(root->code));
        watch_test(search, bounds_fork_of(root->code));
        watch_fillings(search, (Taking){.holder = holders_asked_by(search->graph, root->code)},
                       (OpenTerm){0});
        if (root->role == ROOT_ALLOCATION) {
            watch_tests(search, state_tests_of_cache(search->graph, root));
        }
        if (root->role == ROOT_CRASHING || root->role == ROOT_HISTORY) {
            watch_tests(search, state_tests_before_root(search->graph, &roots.items[0]));
        }
    }
    const Codes *callers = roots.count && failure->needs_no_data ? &roots.items[0].callers : NULL;
    if (callers && callers->count && callers->items[0]) {
        watch_launch(search, callers->items[0]);
    }
    if (failure->variable_words.count) {
        watch_uploads(search);
    }
    watch_uploaded_words(search, &roots);
    for (size_t i = 0; i < search->queue.count && search->sites.count < MOST_SITES; i++) {
        expand(search, search->queue.items[i]);
    }
    size_t expanded = search->queue.count;
    array_each (root, &roots) {
        const Decl *function = decl_function(root->code->owner),
                   *class = function ? function->entity->scope : NULL;
        if (root->role == ROOT_ALLOCATION) {
            watch_carvings(search, root->code->source, span_of_file(root->code->source));
        }
        if (root->role == ROOT_ALLOCATION && class && class->kind == DECL_CLASS &&
            class->source != root->code->source) {
            watch_carvings(search, class->source, class->whole);
        }
    }
    for (size_t i = expanded; i < search->queue.count && search->sites.count < MOST_SITES; i++) {
        expand(search, search->queue.items[i]);
    }
    if (roots.count) {
        watch_inputs(search);
    }
    roots_free(&roots);
}

/* By tokens alone: a variable is assigned to, filled or initialised, or ends a path whose address is taken; a
 * function is called; an object of a class is made, also by a library, or returned. */
static bool seems_to_set(const SiteSearch *search, const Source *source, const Decl *decl) {
    const char *name = decl->name;
    size_t count = strstr(source->text, name) ? tokens_of(source)->count : 0;
    for (size_t at = 0; at < count; at++) {
        if (decl->kind == DECL_CONSTRUCTOR && word_forwards(source, at) &&
            !never_ran(search, source, lexical_span(source, at, at + 1))) {
            return true;
        }
        if (!lexical_is(source, at, name)) {
            continue;
        }
        size_t first = at;
        while (lexical_is(source, first - 1, ". ->")) {
            first -= 2;
        }
        bool sets = decl_is_function(decl) ? lexical_is(source, at + 1, "( <<<")
                    : decl->kind == DECL_CLASS
                        ? lexical_is(source, at + 1, "{ >") || lexical_is_word(source, at + 1)
                        : lexical_is(source, at + 1, "= += -= *= /=") || lexical_is(source, first - 1, "&") ||
                              fillings_seem_at(source, at) ||
                              (lexical_is(source, at + 1, "( {") && lexical_is(source, at - 1, ": ,"));
        if (sets && !never_ran(search, source, lexical_span(source, at, at + 1))) {
            return true;
        }
    }
    return false;
}

static bool is_parsed(const DeclGraph *graph, const Source *source) {
    array_each (unit, &graph->units) {
        if (unit_reads(unit, source)) {
            return true;
        }
    }
    return false;
}

static bool is_on_stack(const Failure *failure, const Decl *function) {
    array_each (frame, &failure->stack) {
        if (string_equal(frame->function, function->qualified)) {
            return true;
        }
    }
    return false;
}

/* The nearest subjects first, as long as there is room. */
static bool add_files(const SiteSearch *search, const Failure *failure, Sources *files, size_t limit) {
    size_t before = files->count;
    for (size_t i = 0; i < search->subjects.count && files->count < limit; i++) {
        const Decl *subject = search->subjects.items[i];
        const Decl *function = subject->kind == DECL_PARAMETER ? subject->parent : NULL;
        if (decl_is_function(subject) && !decl_is(subject, DECL_IS_DEFINITION)) {
            definers_add_for(search->graph->program, subject, files);
        }
        bool is_set_elsewhere =
            function ? decl_is(function, DECL_IS_EXTERNAL) && !is_on_stack(failure, function)
                     : subject->kind == DECL_FIELD || subject->kind == DECL_CLASS ||
                           (subject->kind == DECL_GLOBAL && decl_is(subject, DECL_IS_EXTERNAL));
        array_each (source, &search->graph->program->sources) {
            if (is_set_elsewhere && files->count < limit && (*source)->kind == SOURCE_CODE &&
                !is_parsed(search->graph, *source) &&
                seems_to_set(search, *source, function ? function : subject)) {
                sources_add_new(files, *source);
            }
        }
    }
    return files->count > before;
}

WatchedSites instrument_find_sites(Analysis *analysis, const Failure *failure, const json_t *coverage,
                                   Sources *files) {
    roots_add_files(analysis_program(analysis), failure, files);
    size_t limit = files->count + MOST_ADDED_FILES;
    WatchedSites sites = {0};
    for (bool is_open = true; is_open;) {
        const DeclGraph *graph = analysis_graph_of(analysis, files);
        SiteSearch search = {.graph = graph,
                             .failure = failure,
                             .coverage = coverage,
                             .steps = memory_new(graph->codes.count + 1),
                             .is_site = memory_new(graph->codes.count + 1)};
        search_from_roots(&search, failure);
        is_open = add_files(&search, failure, files, limit);
        array_free(&sites);
        sites = search.sites;
        free(search.steps);
        free(search.is_site);
        array_free(&search.queue);
        array_free(&search.subjects);
    }
    return sites;
}
