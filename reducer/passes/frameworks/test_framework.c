/* Takes a failure out of GoogleTest, Catch2 or doctest. This comes first, as the framework's header makes
 * every candidate dear. The rivals, the boldest first: one variant of the failing test, as a plain program;
 * all its variants, with what the project's main prepares; the earlier tests too. Where none of those works,
 * the other tests go at least, and the pass comes back once the rest is smaller. */
#include "analysis/text/macros.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "passes/frameworks/suite_rewrite.h"
#include "passes/kit/steps.h"

enum { MOST_SUSPECTS = 3, MOST_SINGLE_VARIANTS = 8 };

typedef Array(const TestCase *) TestCases;

static bool is_named_by_run(const Suite *suite, const TestCase *test) {
    const char *run = suite->program->recipe.run;
    if (!test->macro || !run) {
        return false;
    }
    const char *title = range_text(test->arguments.items[test->macro->title - 1], suite->arena);
    char *pattern = test->macro->suite
                        ? string_format("[=/:]\\Q%s\\E(/\\w+)?\\.\\Q%s\\E\\b",
                                        range_text(test->arguments.items[0], suite->arena), title)
                        : pattern_replace("[^A-Za-z0-9]+", title, "[^A-Za-z0-9]+");
    Pattern *compiled = pattern_new(pattern, NULL);
    bool is_named = compiled && pattern_find(compiled, arena_format(suite->arena, "%s ", run), NULL);
    if (compiled) {
        pattern_delete(compiled);
    }
    free(pattern);
    return is_named;
}

static bool fixture_holds(const Suite *suite, const TestCase *test, const Failure *failure) {
    TypeDefinitions fixtures = suite_fixtures(suite, test);
    bool holds = false;
    array_each (fixture, &fixtures) {
        holds |= range_holds_failure((*fixture)->whole, failure);
    }
    array_free(&fixtures);
    return holds;
}

static unsigned suspicion(const Suite *suite, const TestCase *test, const Failure *failure) {
    return 4 * range_holds_failure(test->whole, failure) + 2 * is_named_by_run(suite, test) +
           fixture_holds(suite, test, failure);
}

/* Those that fit the failure best; none if nothing points at any. */
static TestCases find_suspects(const Suite *suite, const Failure *failure) {
    TestCases suspects = {0};
    unsigned best = 1;
    array_each (test, &suite->tests) {
        unsigned own = test->only_registers ? 0 : suspicion(suite, test, failure);
        suspects.count = own > best ? 0 : suspects.count;
        best = own > best ? own : best;
        if (own == best && suspects.count < MOST_SUSPECTS) {
            array_push(&suspects, test);
        }
    }
    return suspects;
}

static void drop_arguments(const Plan *plan, Step *step) {
    for (size_t i = step->arguments.count; i-- > 0;) {
        const Argument *argument = &step->arguments.items[i];
        bool may_name_it = argument->role == ARGUMENT_INPUT || argument->role == ARGUMENT_LIBRARY ||
                           argument->role == ARGUMENT_DEFINE;
        if (may_name_it &&
            pattern_search(plan->suite->framework->arguments, path_name(argument->value), NULL)) {
            step_drop(step, i);
        }
    }
}

/* Only a main of the project can have arguments that are not the framework's. */
static void drop_filters(const Plan *plan, Recipe *recipe) {
    Strings words = {0};
    if (recipe->run && !(plan->keeps_context && plan->suite->main.source) &&
        shell_split(recipe->run, &words) && words.count) {
        char *program = path_join(recipe->run_folder ? recipe->run_folder : ".", words.items[0]);
        if (recipe_step(recipe, program)) {
            string_set(&recipe->run, shell_format("%s", words.items[0]));
        }
        free(program);
    }
    strings_free(&words);
}

static void propose_recipe(const Plan *plan, Proposals *out) {
    const Suite *suite = plan->suite;
    Recipe *recipe = proposals_change_recipe(out, &suite->program->recipe);
    array_each (step, &suite->program->recipe.steps) {
        const Source *unit = step_unit(step) ? program_source(suite->program, step_unit(step)) : NULL;
        if (unit && suite_is_framework_file(suite, unit)) {
            recipe_remove_step(recipe, step->output);
        }
    }
    array_each (unit, &suite->units) {
        if (plan_drops_unit(plan, unit)) {
            recipe_remove_step(recipe, unit->step->output);
        }
    }
    array_each (step, &recipe->steps) {
        drop_arguments(plan, step);
    }
    drop_filters(plan, recipe);
}

static void propose_plan(const Plan *plan, Proposals *out) {
    proposals_begin(out);
    if (suite_rewrite(plan, out)) {
        propose_recipe(plan, out);
    } else {
        proposals_abandon(out);
    }
}

static void add_run(Plan *plan, const TestCase *test) {
    SuiteRun run = {test, variants_of(plan->suite, test, plan->failure), EVERY_VARIANT};
    if (run.variants.count) {
        array_push(&plan->runs, run);
    } else {
        variants_free(&run.variants);
    }
}

static void plan_free(Plan *plan) {
    array_each (run, &plan->runs) {
        variants_free(&run->variants);
    }
    array_free(&plan->runs);
}

static void propose_alone(Plan plan, const TestCase *test, Proposals *out) {
    add_run(&plan, test);
    SuiteRun *run = plan.runs.items;
    for (size_t variant = 0; run && variant < run->variants.count && variant < MOST_SINGLE_VARIANTS;
         variant++) {
        run->variant = variant;
        propose_plan(&plan, out);
    }
    if (run && run->variants.count > 1) {
        run->variant = EVERY_VARIANT;
        propose_plan(&plan, out);
    }
    plan.keeps_context = true;
    if (run) {
        propose_plan(&plan, out);
    }
    plan_free(&plan);
}

static bool is_disabled(const TestCase *test) {
    return strstr(test->name, "DISABLED_") != NULL;
}

/* All tests from `first` to `last`. Returns how many have a plain form. */
static size_t propose_together(Plan plan, const TestCase *first, const TestCase *last, size_t more_than,
                               Proposals *out) {
    for (const TestCase *test = first; test <= last; test++) {
        if (!is_disabled(test)) {
            add_run(&plan, test);
        }
    }
    size_t count = plan.runs.count;
    if (count > more_than) {
        propose_plan(&plan, out);
    }
    plan_free(&plan);
    return count;
}

/* A test may need what an earlier one leaves behind; in its own unit, most likely. */
static void propose_with_earlier(Plan plan, const TestCase *last, bool is_suspect, Proposals *out) {
    const TestCase *first = plan.suite->tests.items, *neighbour = last;
    while (neighbour > first && neighbour[-1].unit == last->unit) {
        neighbour--;
    }
    size_t count = is_suspect ? propose_together(plan, neighbour, last, 1, out) : 0;
    plan.keeps_context = true;
    propose_together(plan, first, last, count, out);
    plan.keeps_messages = true;
    propose_together(plan, is_suspect ? last : first, last, 0, out);
}

static void expand(Macros *macros, const TestCase *test, Proposals *out) {
    const Source *source = test->whole.source;
    TokenRange use = {source, test->whole.first, test->body.first};
    Lexemes written = macros_read(macros, source, use.first, use.end), expanded = {0};
    if (macros_expand(macros, &written, source, range_span(use).start, &expanded) && expanded.count &&
        !string_equal(expanded.items[0].text, written.items[0].text)) {
        proposals_replace(out, source, range_span(use),
                          arena_string(&out->arena, macros_spell(macros, &expanded)));
    }
    array_free(&expanded);
    array_free(&written);
}

/* A test that is registered elsewhere keeps its head. One that a macro of the project writes is spelt out. */
static void propose_fewer_tests(const Suite *suite, const TestCases *suspects, Proposals *out) {
    Macros macros = macros_of(suite->program);
    proposals_begin(out);
    array_each (test, &suite->tests) {
        bool stays = !suspects->count || test->only_registers;
        array_each (suspect, suspects) {
            stays |= *suspect == test;
        }
        bool is_registered = test->macro && test->macro->repetition != REPEATED_NEVER && !test->macro->types;
        if (stays && !test->macro) {
            expand(&macros, test, out);
        } else if (!stays && !is_registered) {
            proposals_delete(out, test->whole.source, range_span(test->whole));
        } else if (!stays && test->body.end - test->body.first > 2) {
            proposals_replace(out, test->body.source, range_span(test->body), "{}");
        }
    }
    macros_free(&macros);
}

static bool concerns_tests(const Suite *suite, const Failure *failure) {
    bool concerns = suite->framework && failure->phase != PHASE_BUILD;
    array_each (unit, &suite->units) {
        concerns |= string_equal(unit->step->output, failure->step);
    }
    return concerns;
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    Suite suite = input->program->recipe.steps.count ? suite_of(input->program, &out->arena) : (Suite){0};
    if (concerns_tests(&suite, failure)) {
        Plan plan = {.suite = &suite, .failure = failure};
        TestCases suspects = find_suspects(&suite, failure);
        array_each (suspect, &suspects) {
            propose_alone(plan, *suspect, out);
        }
        if (!suspects.count) {
            propose_plan(&(Plan){.suite = &suite, .failure = failure, .keeps_context = true}, out);
        }
        if (suite.tests.count) {
            propose_with_earlier(plan, suspects.count ? *array_last(&suspects) : array_last(&suite.tests),
                                 suspects.count > 0, out);
        }
        propose_fewer_tests(&suite, &suspects, out);
        array_free(&suspects);
    }
    suite_free(&suite);
}

/* The same-bug guard would keep the framework's macros. The judge holds the check and its values instead. */
const Pass pass_test_framework = {.name = "test-framework",
                                  .style = PASS_CHOOSE,
                                  .preserves = PRESERVES_MEANING,
                                  .may_grow = true,
                                  .propose = propose};
