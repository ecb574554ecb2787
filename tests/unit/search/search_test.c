/* The search on made-up problems: a data file of numbered lines, passes that delete lines, and referees with
 * rules. */
#include "support/testing.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "search/search.h"

enum { LINES = 48 };

static void propose_lines(const PassInput *input, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    for (uint32_t line = 1; line <= source_line_count(source); line++) {
        proposals_begin(out);
        proposals_delete(out, source, source_line(source, line));
        proposals_condition(out, "without line %ld",
                            strtol(source->text + source_line(source, line).start, NULL, 10));
    }
}

static void propose_numbers(const PassInput *input, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    long value = strtol(source->text, NULL, 10);
    for (long step = value; step > 0; step /= 2) {
        proposals_begin(out);
        proposals_subject(out, "the number");
        proposals_replace(out, source, source_line(source, 1),
                          arena_format(&out->arena, "%ld\n", value - step));
    }
}

static const Pass combining = {.name = "combine", .style = PASS_COMBINE, .propose = propose_lines};
static const Pass choosing = {.name = "choose", .style = PASS_CHOOSE, .propose = propose_lines};
static const Pass tidying = {.name = "tidy", .style = PASS_TIDY, .propose = propose_lines};
static const Pass scaling = {
    .name = "scale", .style = PASS_SCALE, .may_grow = true, .propose = propose_numbers};

/* It fails while it has each needed line, one of `either` at least, and no line whose prerequisite is gone.
 */
typedef struct Problem {
    uint64_t needed, either;
    int prerequisite[LINES];
    long threshold; /* unless 0: instead, it fails while its first number is at least this */

    bool dawdles;
    size_t stop_after; /* raises `cancel` at this call */
    bool broken_machine;
    size_t breaks_after;           /* from this call on, nothing builds */
    uint64_t needed_plainly;       /* lines that only the plain check needs */
    uint64_t needed_by_audit;      /* and that only an audit needs */
    uint64_t needed_beyond_glance; /* unless 0, there is a glance, which misses these */
    atomic_size_t audits;
    uint64_t needed_to_judge; /* lines without which the machine is in trouble */
    uint64_t needed_to_build; /* lines without which the compiler passes a limit */
    double pass_seconds;
    Cancel cancel;
    pthread_mutex_t lock;
    Map judged;
    size_t calls, repeats;
} Problem;

static Problem random_problem(uint64_t seed) {
    Problem problem = {.lock = PTHREAD_MUTEX_INITIALIZER};
    for (int line = 0; line < LINES; line++) {
        problem.needed |= (uint64_t)(testing_random(&seed, 12) == 0) << line;
        problem.either |= (uint64_t)(testing_random(&seed, 8) == 0 || line == 5) << line;
        problem.prerequisite[line] =
            testing_random(&seed, 3) == 0 ? (int)testing_random(&seed, (uint32_t)line + 1) : line;
    }
    return problem;
}

static uint64_t lines_of(const Program *program) {
    uint64_t lines = 0;
    for (char *at = program->sources.items[0]->text; *at; at++) {
        lines |= (uint64_t)1 << strtol(at, &at, 10);
    }
    return lines;
}

static bool fails(const Problem *problem, uint64_t lines) {
    for (int line = 0; line < LINES; line++) {
        if (lines >> line & 1 && !(lines >> problem->prerequisite[line] & 1)) {
            return false;
        }
    }
    return (lines & problem->needed) == problem->needed && lines & problem->either;
}

static Verdict rule(void *context, const Program *candidate, const Cancel *cancel) {
    Problem *problem = context;
    if (problem->dawdles) {
        clock_sleep(1e-4 * (double)(hash_add_number(candidate->hash, (uint64_t)(clock_now() * 1e6)).low % 8));
    }
    pthread_mutex_lock(&problem->lock);
    if (++problem->calls == problem->stop_after) {
        cancel_raise(&problem->cancel);
    }
    bool finishes = !cancel_is_raised(cancel) && !problem->broken_machine &&
                    !(problem->needed_to_judge && problem->needed_to_judge & ~lines_of(candidate));
    bool builds = !problem->breaks_after || problem->calls < problem->breaks_after;
    if (finishes) {
        problem->repeats += map_has(&problem->judged, hash_name(candidate->hash).text);
        map_put(&problem->judged, hash_name(candidate->hash).text, NULL);
    }
    pthread_mutex_unlock(&problem->lock);
    if (problem->needed_to_build && problem->needed_to_build & ~lines_of(candidate)) {
        return (Verdict){.ruling = RULED_UNDECIDED, .at_limit = true, .detail = string_copy("a limit")};
    }
    bool same = problem->threshold ? strtol(candidate->sources.items[0]->text, NULL, 10) >= problem->threshold
                                   : fails(problem, lines_of(candidate));
    return (Verdict){.ruling = !finishes ? RULED_NOTHING
                               : !builds ? RULED_BROKEN
                               : same    ? RULED_SAME
                                         : RULED_PASSES};
}

static Verdict rule_fully(void *context, const Program *candidate, const Cancel *cancel) {
    const Problem *problem = context;
    Verdict verdict = rule(context, candidate, cancel);
    if (verdict.ruling == RULED_SAME && problem->needed_beyond_glance &&
        problem->needed_beyond_glance & ~lines_of(candidate)) {
        verdict.ruling = RULED_DIFFERENT;
    }
    return verdict;
}

static Verdict rule_plainly(void *context, const Program *candidate, const Cancel *cancel) {
    (void)cancel;
    const Problem *problem = context;
    bool holds = !problem->needed_plainly ||
                 (lines_of(candidate) & problem->needed_plainly) == problem->needed_plainly;
    return (Verdict){.ruling = holds ? RULED_SAME : RULED_PASSES};
}

static Verdict audit(void *context, const Program *candidate, const Cancel *cancel) {
    (void)cancel;
    Problem *problem = context;
    problem->audits++;
    bool holds = !problem->needed_by_audit ||
                 (lines_of(candidate) & problem->needed_by_audit) == problem->needed_by_audit;
    return holds ? (Verdict){.ruling = RULED_SAME}
                 : (Verdict){.ruling = RULED_DIFFERENT, .detail = string_copy("lacks a line")};
}

typedef struct Run {
    SearchEnd end;
    char *text;
    uint64_t lines;
    Strings matters;
} Run;

static Run run(Problem *problem, const Pass *pass, size_t jobs, const char *state) {
    Text text = {0};
    for (int line = 0; line < (problem->threshold ? 1 : LINES); line++) {
        text_format(&text, "%d\n", problem->threshold ? 1000000 : line);
    }
    Sources sources = {0};
    array_push(&sources, source_new("lines.txt", SOURCE_DATA, text.bytes, text.size));
    const Program *original = program_new(sources, (Recipe){0});
    char *scratch = folder_make_unique("/tmp/cured-test-", NULL);
    Machine machine = {0};
    Analyzer *analyzer = analyzer_new(&machine, scratch, 1, NULL);
    const PassEntry passes[] = {{STAGE_MAIN, pass}, {0}};
    Failure failure = {0};
    Search *search =
        search_new(&(SearchOptions){.passes = passes,
                                    .fast = {rule_fully, problem},
                                    .glance = {problem->needed_beyond_glance ? rule : NULL, problem},
                                    .plain = {rule_plainly, problem},
                                    .audit = {audit, problem},
                                    .pass_seconds = problem->pass_seconds,
                                    .analyzer = analyzer,
                                    .failure = &failure,
                                    .machine = &machine,
                                    .jobs = jobs,
                                    .state = state},
                   original, NULL);
    Run result = {.end = search_run(search, &problem->cancel, NULL)};
    Finished finished = search_finish(search, result.end, &problem->cancel, NULL);
    if (finished.backed_up && result.end == SEARCH_MINIMAL && search_reopen(search)) {
        private_items_free(&finished.unreduced);
        result.end = search_run(search, &problem->cancel, NULL);
        finished = search_finish(search, result.end, &problem->cancel, NULL);
    }
    private_items_free(&finished.unreduced);
    const Program *best = finished.program;
    result.matters = finished.matters;
    result.text = string_copy(best->sources.items[0]->text);
    result.lines = problem->threshold ? 0 : lines_of(best);
    search_delete(search);
    analyzer_delete(analyzer);
    program_release(original);
    folder_remove(scratch);
    free(scratch);
    text_free(&text);
    return result;
}

static uint64_t lines_after(Run result, SearchEnd expected) {
    assert_int_equal(result.end, expected);
    free(result.text);
    strings_free(&result.matters);
    return result.lines;
}

static void every_style_ends_where_no_single_line_can_go(void **state) {
    (void)state;
    const Pass *passes[] = {&combining, &choosing, &tidying};
    for (uint64_t seed = 0; seed < testing_seeds(30); seed++) {
        Problem problem = random_problem(seed);
        uint64_t lines = lines_after(run(&problem, passes[seed % 3], 1 + seed % 5, NULL), SEARCH_MINIMAL);
        assert_true(fails(&problem, lines));
        for (int line = 0; line < LINES; line++) {
            assert_true(!(lines >> line & 1) || !fails(&problem, lines & ~((uint64_t)1 << line)));
        }
        map_free(&problem.judged, NULL);
    }
}

static void the_result_does_not_depend_on_the_clock(void **state) {
    (void)state;
    for (uint64_t seed = 100; seed < 100 + testing_seeds(20); seed++) {
        Problem prompt = random_problem(seed), slow = random_problem(seed);
        slow.dawdles = true;
        assert_int_equal(lines_after(run(&prompt, &combining, 8, NULL), SEARCH_MINIMAL),
                         lines_after(run(&slow, &combining, 8, NULL), SEARCH_MINIMAL));
        map_free(&prompt.judged, NULL);
        map_free(&slow.judged, NULL);
    }
}

static void a_resumed_search_ends_alike_and_repeats_no_test(void **state) {
    (void)state;
    for (uint64_t seed = 200, random = 3; seed < 200 + testing_seeds(30); seed++) {
        const Pass *pass = seed % 2 ? &combining : &tidying;
        Problem whole = random_problem(seed), cut = random_problem(seed);
        uint64_t expected = lines_after(run(&whole, pass, 2, NULL), SEARCH_MINIMAL);
        char *folder = folder_make_unique("/tmp/cured-test-", NULL);
        cut.stop_after = 1 + testing_random(&random, (uint32_t)whole.judged.entries.count / 2);
        assert_true(fails(&cut, lines_after(run(&cut, pass, 2, folder), SEARCH_CANCELLED)));
        cut.cancel.raised = false;
        assert_int_equal(lines_after(run(&cut, pass, 2, folder), SEARCH_MINIMAL), expected);
        assert_true(cut.repeats <= whole.repeats + 2); /* twins within one batch are both built */
        folder_remove(folder);
        free(folder);
        map_free(&whole.judged, NULL);
        map_free(&cut.judged, NULL);
    }
}

/* With 8 jobs, the search goes on from merges that it has not judged yet. */
static void what_a_glance_or_a_hope_misses_stays_wherever_the_search_is_stopped(void **state) {
    (void)state;
    for (uint64_t seed = 400, random = 7; seed < 400 + testing_seeds(20); seed++) {
        const Pass *pass = seed % 3 ? &combining : &tidying;
        size_t jobs = seed % 4 ? 8 : 2;
        Problem whole = random_problem(seed);
        whole.needed_beyond_glance = seed % 5 ? (uint64_t)5 << testing_random(&random, LINES - 2) : 0;
        Problem cut = whole;
        cut.dawdles = true;
        uint64_t expected = lines_after(run(&whole, pass, jobs, NULL), SEARCH_MINIMAL);
        whole.needed |= whole.needed_beyond_glance;
        assert_true(fails(&whole, expected));
        for (int line = 0; line < LINES; line++) {
            assert_true(!(expected >> line & 1) || !fails(&whole, expected & ~((uint64_t)1 << line)));
        }
        char *folder = folder_make_unique("/tmp/cured-test-", NULL);
        cut.stop_after = 1 + testing_random(&random, (uint32_t)whole.judged.entries.count / 2);
        assert_true(fails(&whole, lines_after(run(&cut, pass, jobs, folder), SEARCH_CANCELLED)));
        cut.cancel.raised = false;
        assert_int_equal(lines_after(run(&cut, pass, jobs, folder), SEARCH_MINIMAL), expected);
        folder_remove(folder);
        free(folder);
        map_free(&whole.judged, NULL);
        map_free(&cut.judged, NULL);
    }
}

static void audits_are_rare_until_one_fails(void **state) {
    (void)state;
    Problem problem = {.needed = 1U | 1U << 9, .either = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    assert_int_equal(lines_after(run(&problem, &combining, 2, NULL), SEARCH_MINIMAL), problem.needed);
    assert_int_equal(problem.audits, 2);
    problem.needed_by_audit = 1U << 5;
    assert_int_equal(lines_after(run(&problem, &combining, 2, NULL), SEARCH_MINIMAL),
                     problem.needed | problem.needed_by_audit);
    map_free(&problem.judged, NULL);
}

static void what_an_audit_needs_stays_wherever_the_search_is_stopped(void **state) {
    (void)state;
    for (uint64_t seed = 300, random = 5; seed < 300 + testing_seeds(20); seed++) {
        const Pass *pass = seed % 2 ? &combining : &tidying;
        Problem whole = random_problem(seed), cut = random_problem(seed);
        size_t jobs = seed % 4 < 2 ? 2 : 8;
        whole.needed_by_audit = cut.needed_by_audit = (uint64_t)1 << testing_random(&random, LINES);
        uint64_t expected = lines_after(run(&whole, pass, jobs, NULL), SEARCH_MINIMAL);
        assert_true(expected & whole.needed_by_audit);
        char *folder = folder_make_unique("/tmp/cured-test-", NULL);
        cut.stop_after = 1 + testing_random(&random, (uint32_t)whole.calls / 2);
        assert_true(lines_after(run(&cut, pass, jobs, folder), SEARCH_CANCELLED) & cut.needed_by_audit);
        cut.cancel.raised = false;
        assert_int_equal(lines_after(run(&cut, pass, jobs, folder), SEARCH_MINIMAL), expected);
        folder_remove(folder);
        free(folder);
        map_free(&whole.judged, NULL);
        map_free(&cut.judged, NULL);
    }
}

/* Cuts the text down, grows it as --deep does, and then offers a cut at which the test stops the search. */
static void propose_growth(const PassInput *input, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    size_t tokens = program_size(input->program).tokens;
    proposals_begin(out);
    proposals_replace(out, source, (Span){0, (uint32_t)source->size},
                      tokens == 3   ? "1\n"
                      : tokens == 1 ? "1 2 3 4 5 6 7 8 9\n"
                                    : "1 2 3 4 5 6 7 8\n");
}

static void a_resumed_search_remembers_its_program_from_before_the_growth(void **state) {
    (void)state;
    static const Pass growing = {
        .name = "grow", .style = PASS_COMBINE, .may_grow = true, .propose = propose_growth};
    Sources sources = {0};
    array_push(&sources, source_new("a.cpp", SOURCE_CODE, "1 2 3\n", strlen("1 2 3\n")));
    const Program *original = program_new(sources, (Recipe){0});
    char *folder = folder_make_unique("/tmp/cured-test-", NULL);
    Machine machine = {0};
    Analyzer *analyzer = analyzer_new(&machine, folder, 1, NULL);
    const PassEntry passes[] = {{STAGE_MAIN, &growing}, {0}};
    for (size_t resumed = 0; resumed <= 1; resumed++) {
        Problem problem = {.threshold = 1, .stop_after = resumed ? 1 : 3, .lock = PTHREAD_MUTEX_INITIALIZER};
        Search *search = search_new(&(SearchOptions){.passes = passes,
                                                     .fast = {rule, &problem},
                                                     .plain = {rule_plainly, &problem},
                                                     .analyzer = analyzer,
                                                     .failure = &(Failure){0},
                                                     .machine = &machine,
                                                     .jobs = 1,
                                                     .deep = true,
                                                     .state = folder},
                                    original, NULL);
        assert_int_equal(search_run(search, &problem.cancel, NULL), SEARCH_CANCELLED);
        const Program *best = search_finish(search, SEARCH_CANCELLED, NULL, NULL).program;
        assert_string_equal(best->sources.items[0]->text, "1\n");
        search_delete(search);
        map_free(&problem.judged, NULL);
    }
    analyzer_delete(analyzer);
    program_release(original);
    folder_remove(folder);
    free(folder);
}

static void a_scale_ends_on_its_exact_threshold(void **state) {
    (void)state;
    for (uint64_t seed = 5, jobs = 1; jobs < 2 + testing_seeds(18); jobs++) {
        Problem problem = {.threshold = 1 + testing_random(&seed, 999999), .lock = PTHREAD_MUTEX_INITIALIZER};
        Run result = run(&problem, &scaling, jobs, NULL);
        assert_int_equal(strtol(result.text, NULL, 10), problem.threshold);
        lines_after(result, SEARCH_MINIMAL);
        map_free(&problem.judged, NULL);
    }
}

static void what_remains_is_explained(void **state) {
    (void)state;
    Problem problem = {.needed = 1U | 1U << 9, .either = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    Run result = run(&problem, &combining, 2, NULL);
    char *matters = strings_join(&result.matters, "; ");
    assert_string_equal(matters, "passes without line 0; passes without line 9");
    free(matters);
    lines_after(result, SEARCH_MINIMAL);
    map_free(&problem.judged, NULL);
}

static void a_broken_machine_stops_the_search_and_judges_nothing(void **state) {
    (void)state;
    char *folder = folder_make_unique("/tmp/cured-test-", NULL),
         *journal = path_join(folder, "verdicts.jsonl");
    Problem problem = random_problem(1);
    problem.broken_machine = true;
    assert_int_equal(lines_after(run(&problem, &combining, 2, folder), SEARCH_TROUBLED),
                     ((uint64_t)1 << LINES) - 1);
    assert_false(file_exists(journal));
    folder_remove(folder);
    free(folder);
    free(journal);
}

/* Each fourth line is needed, so all are tried alone; and one of two lines must stay. */
static void cuts_that_work_alone_are_merged_without_being_tried_again(void **state) {
    (void)state;
    Problem problem = {.needed = 0x111111111111, .either = 6, .lock = PTHREAD_MUTEX_INITIALIZER};
    uint64_t lines = lines_after(run(&problem, &combining, 1, NULL), SEARCH_MINIMAL);
    assert_int_equal(lines, problem.needed | 4);
    assert_in_range(problem.calls, LINES, 2 * LINES + 20);
    map_free(&problem.judged, NULL);
}

static void a_compiler_that_stops_working_refuses_nothing_for_good(void **state) {
    (void)state;
    for (uint64_t seed = 300, random = 7; seed < 300 + testing_seeds(20); seed++) {
        Problem whole = random_problem(seed), cut = random_problem(seed);
        uint64_t expected = lines_after(run(&whole, &combining, 1, NULL), SEARCH_MINIMAL);
        char *folder = folder_make_unique("/tmp/cured-test-", NULL);
        cut.breaks_after = 1 + testing_random(&random, (uint32_t)whole.calls / 2);
        assert_true(fails(&cut, lines_after(run(&cut, &combining, 1, folder), SEARCH_TROUBLED)));
        assert_true(cut.calls < cut.breaks_after + 20);
        cut.breaks_after = 0;
        assert_int_equal(lines_after(run(&cut, &combining, 1, folder), SEARCH_MINIMAL), expected);
        folder_remove(folder);
        free(folder);
        map_free(&whole.judged, NULL);
        map_free(&cut.judged, NULL);
    }
}

static void a_cut_that_cannot_be_judged_leaves_the_result_unproven(void **state) {
    (void)state;
    char *folder = folder_make_unique("/tmp/cured-test-", NULL);
    Problem problem = {
        .needed = 1, .either = 1, .needed_to_judge = 1U << 7, .lock = PTHREAD_MUTEX_INITIALIZER};
    assert_int_equal(lines_after(run(&problem, &combining, 2, folder), SEARCH_UNPROVEN), 1U | 1U << 7);
    problem.needed_to_build = problem.needed_to_judge;
    problem.needed_to_judge = 0;
    assert_int_equal(lines_after(run(&problem, &combining, 2, folder), SEARCH_UNPROVEN), 1U | 1U << 7);
    problem.needed_to_build = 0;
    assert_int_equal(lines_after(run(&problem, &combining, 2, folder), SEARCH_MINIMAL), 1);
    folder_remove(folder);
    free(folder);
    map_free(&problem.judged, NULL);
}

static void a_fast_check_that_misleads_still_leads_to_the_least_that_holds(void **state) {
    (void)state;
    const Pass *passes[] = {&combining, &choosing, &tidying};
    for (uint64_t seed = 0; seed < testing_seeds(12); seed++) {
        Problem problem = {.needed = 1,
                           .either = 1,
                           .needed_plainly = (uint64_t)2 << seed % 40,
                           .dawdles = seed % 2,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
        assert_int_equal(lines_after(run(&problem, passes[seed % 3], 2, NULL), SEARCH_MINIMAL),
                         1 | problem.needed_plainly);
        map_free(&problem.judged, NULL);
    }
}

static void a_stopped_search_goes_back_to_the_last_program_that_holds(void **state) {
    (void)state;
    Problem problem = {.needed = (uint64_t)1 << 47,
                       .either = (uint64_t)1 << 47,
                       .needed_plainly = 1U << 13,
                       .stop_after = 40,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    uint64_t all = ((uint64_t)1 << LINES) - 1;
    assert_int_equal(lines_after(run(&problem, &choosing, 1, NULL), SEARCH_CANCELLED),
                     all >> 13 << 13 | 1); /* all lines need the first */
    map_free(&problem.judged, NULL);
}

/* Shortens the last line by a digit: a gain that removes no token. */
static void propose_digit(const PassInput *input, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    if (source->size > 2) {
        proposals_begin(out);
        proposals_delete(out, source, (Span){source->size - 2, source->size - 1});
    }
}

static Verdict accept_anything(void *context, const Program *candidate, const Cancel *cancel) {
    (void)context, (void)candidate, (void)cancel;
    return (Verdict){.ruling = RULED_SAME};
}

static void many_phases_without_a_new_smallest_do_not_end_the_search(void **state) {
    (void)state;
    static const Pass shortening = {.name = "shorten", .style = PASS_COMBINE, .propose = propose_digit};
    const char *text = "1234567890123456789012345678901234567890\n";
    Sources sources = {0};
    array_push(&sources, source_new("lines.txt", SOURCE_DATA, text, strlen(text)));
    const Program *original = program_new(sources, (Recipe){0});
    char *folder = folder_make_unique("/tmp/cured-test-", NULL);
    Machine machine = {0};
    Analyzer *analyzer = analyzer_new(&machine, folder, 1, NULL);
    Search *search =
        search_new(&(SearchOptions){.passes = (const PassEntry[]){{STAGE_MAIN, &shortening}, {0}},
                                    .fast = {accept_anything, NULL},
                                    .plain = {accept_anything, NULL},
                                    .analyzer = analyzer,
                                    .failure = &(Failure){0},
                                    .machine = &machine,
                                    .jobs = 1},
                   original, NULL);
    assert_int_equal(search_run(search, NULL, NULL), SEARCH_MINIMAL);
    Finished finished = search_finish(search, SEARCH_MINIMAL, NULL, NULL);
    assert_string_equal(finished.program->sources.items[0]->text, "1\n");
    private_items_free(&finished.unreduced);
    search_delete(search);
    analyzer_delete(analyzer);
    program_release(original);
    folder_remove(folder);
    free(folder);
}

static void propose_never(const PassInput *input, Proposals *out) {
    (void)input, (void)out;
    for (volatile bool spins = true; spins;) {
    }
}

static void a_pass_that_never_ends_is_given_up(void **state) {
    (void)state;
    static const Pass endless = {.name = "endless", .propose = propose_never};
    Problem stopped = {.cancel.deadline = clock_now() + 0.1, .lock = PTHREAD_MUTEX_INITIALIZER};
    lines_after(run(&stopped, &endless, 1, NULL), SEARCH_CANCELLED);
    Problem limited = {.pass_seconds = 0.05, .lock = PTHREAD_MUTEX_INITIALIZER};
    lines_after(run(&limited, &endless, 1, NULL), SEARCH_UNPROVEN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_style_ends_where_no_single_line_can_go),
        cmocka_unit_test(the_result_does_not_depend_on_the_clock),
        cmocka_unit_test(a_resumed_search_ends_alike_and_repeats_no_test),
        cmocka_unit_test(a_resumed_search_remembers_its_program_from_before_the_growth),
        cmocka_unit_test(what_a_glance_or_a_hope_misses_stays_wherever_the_search_is_stopped),
        cmocka_unit_test(audits_are_rare_until_one_fails),
        cmocka_unit_test(what_an_audit_needs_stays_wherever_the_search_is_stopped),
        cmocka_unit_test(a_scale_ends_on_its_exact_threshold),
        cmocka_unit_test(what_remains_is_explained),
        cmocka_unit_test(a_broken_machine_stops_the_search_and_judges_nothing),
        cmocka_unit_test(cuts_that_work_alone_are_merged_without_being_tried_again),
        cmocka_unit_test(a_compiler_that_stops_working_refuses_nothing_for_good),
        cmocka_unit_test(a_cut_that_cannot_be_judged_leaves_the_result_unproven),
        cmocka_unit_test(a_fast_check_that_misleads_still_leads_to_the_least_that_holds),
        cmocka_unit_test(a_stopped_search_goes_back_to_the_last_program_that_holds),
        cmocka_unit_test(many_phases_without_a_new_smallest_do_not_end_the_search),
        cmocka_unit_test(a_pass_that_never_ends_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
