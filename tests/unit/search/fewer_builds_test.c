/* What the search leaves unbuilt, and that none of it is lost. Each line of the code is one word. */
#include "support/testing.h"

#include <pthread.h>

#include "base/file.h"
#include "search/search.h"
#include "search/twins.h"

/* Programs are spelt as their words, joined. Those that no list has pass. */
typedef struct Referee {
    const char *const *same, *const *different;
    Strings built;
    size_t jobs; /* 0 for one */
    FILE *trace;
} Referee;

static char *spell(const Program *program) {
    return string_replace(program->sources.items[0]->text, "\n", "");
}

static Verdict rule(void *context, const Program *candidate, const Cancel *cancel) {
    (void)cancel;
    Referee *referee = context;
    char *text = spell(candidate);
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    strings_take(&referee->built, text);
    pthread_mutex_unlock(&lock);
    return (Verdict){.ruling = string_among(text, referee->same) ? RULED_SAME
                               : referee->different && string_among(text, referee->different)
                                   ? RULED_DIFFERENT
                                   : RULED_PASSES};
}

static void propose_runs(const PassInput *input, uint32_t length, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    for (uint32_t start = 0; start + 2 * length <= source->size; start += 2) {
        proposals_begin(out);
        proposals_delete(out, source, (Span){start, start + 2 * length});
    }
}

static void propose_singles(const PassInput *input, Proposals *out) {
    propose_runs(input, 1, out);
}

static void propose_doubles(const PassInput *input, Proposals *out) {
    propose_runs(input, 2, out);
}

/* Replaces a first word `a`, which shows when a later pass had its turn. */
static void propose_rewrite(const PassInput *input, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    if (source->text[0] == 'a') {
        proposals_begin(out);
        proposals_replace(out, source, (Span){0, 1}, "z");
    }
}

/* Lowers by one the digit of each line. */
static void propose_digits(const PassInput *input, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    for (uint32_t at = 0; at < source->size; at += 2) {
        if (source->text[at] > '0' && source->text[at] <= '9') {
            proposals_begin(out);
            proposals_subject(out, "%u", at);
            proposals_replace(out, source, (Span){at, at + 1},
                              arena_format(&out->arena, "%c", source->text[at] - 1));
        }
    }
}

static const Pass singles = {.name = "singles", .propose = propose_singles};
static const Pass doubles = {.name = "doubles", .propose = propose_doubles};
static const Pass rewriting = {.name = "rewrite", .may_grow = true, .propose = propose_rewrite};
static const Pass digits = {
    .name = "digits", .style = PASS_SCALE, .may_grow = true, .propose = propose_digits};

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void expect_result(Referee *referee, const PassEntry *passes, Failure failure, const char *text,
                          const char *expected) {
    const Program *original = testing_program("a.cpp", text, NULL);
    char *folder = folder_make_unique("/tmp/cured-test-", NULL);
    Machine machine = {0};
    Analyzer *analyzer = analyzer_new(&machine, folder, 1, NULL);
    Referee plain = {.same = referee->same};
    Search *search = search_new(&(SearchOptions){.passes = passes,
                                                 .fast = {rule, referee},
                                                 .plain = {rule, &plain},
                                                 .analyzer = analyzer,
                                                 .failure = &failure,
                                                 .machine = &machine,
                                                 .trace = referee->trace,
                                                 .jobs = referee->jobs ? referee->jobs : 1},
                                original, NULL);
    assert_int_equal(search_run(search, NULL, NULL), SEARCH_MINIMAL);
    Finished finished = search_finish(search, SEARCH_MINIMAL, NULL, NULL);
    char *result = spell(finished.program);
    assert_string_equal(result, expected);
    free(result);
    private_items_free(&finished.unreduced);
    strings_free(&finished.matters);
    strings_free(&plain.built);
    search_delete(search);
    analyzer_delete(analyzer);
    program_release(original);
    folder_remove(folder);
    free(folder);
}

static size_t turn_of(const Referee *referee, const char *text) {
    size_t turn = 0;
    while (turn < referee->built.count && !string_equal(referee->built.items[turn], text)) {
        turn++;
    }
    assert_true(turn < referee->built.count);
    return turn;
}

static void a_cut_of_what_was_needed_waits_for_the_sweep(void **state) {
    (void)state;
    const PassEntry passes[] = {
        {STAGE_MAIN, &singles}, {STAGE_MAIN, &doubles}, {STAGE_MAIN, &rewriting}, {0}};
    Referee referee = {.same = LIST("abcd", "ad")};
    expect_result(&referee, passes, (Failure){.phase = PHASE_BUILD}, "a\nb\nc\nd\n", "ad");
    assert_true(turn_of(&referee, "zbcd") < turn_of(&referee, "ad"));
    strings_free(&referee.built);
}

enum { LONG_RUN = 810 };

static void propose_long_run(const PassInput *input, Proposals *out) {
    const Source *source = input->program->sources.items[0];
    if (source->size / 2 > LONG_RUN) {
        proposals_begin(out);
        proposals_delete(out, source, (Span){2, 2 * LONG_RUN});
    }
}

static void small_cuts_of_a_large_program_wait_and_are_not_lost(void **state) {
    (void)state;
    static const Pass long_run = {.name = "long-run", .propose = propose_long_run};
    const PassEntry passes[] = {{STAGE_MAIN, &singles}, {STAGE_MAIN, &long_run}, {0}};
    Text lines = {0};
    for (size_t i = 0; i < LONG_RUN; i++) {
        text_add(&lines, "a\n");
    }
    char *run = string_replace(lines.bytes, "\n", ""), *whole = string_format("%sz", run);
    text_add(&lines, "z\n");
    Referee referee = {.same = LIST(whole, "az")};
    expect_result(&referee, passes, (Failure){0}, lines.bytes, "az");
    assert_true(turn_of(&referee, "az") < LONG_RUN / 4);
    strings_free(&referee.built);
    referee.same = LIST(whole, run);
    expect_result(&referee, passes, (Failure){0}, lines.bytes, run);
    strings_free(&referee.built);
    free(whole);
    free(run);
    text_free(&lines);
}

static void two_cuts_that_need_each_other_are_found_for_a_build(void **state) {
    (void)state;
    const PassEntry passes[] = {{STAGE_MAIN, &singles}, {0}};
    Referee referee = {.same = LIST("abcd", "bc"), .different = LIST("bcd")};
    expect_result(&referee, passes, (Failure){.phase = PHASE_BUILD}, "a\nb\nc\nd\n", "bc");
    expect_result(&referee, passes, (Failure){.phase = PHASE_HOST}, "a\nb\nc\nd\n", "abcd");
    strings_free(&referee.built);
}

static void two_cuts_that_each_lose_a_crash_are_tried_together(void **state) {
    (void)state;
    const PassEntry passes[] = {{STAGE_MAIN, &singles}, {0}};
    Referee referee = {.same = LIST("abcd", "bc")};
    expect_result(&referee, passes, (Failure){.phase = PHASE_BUILD, .traits = TRAIT_ERRATIC}, "a\nb\nc\nd\n",
                  "bc");
    expect_result(&referee, passes, (Failure){.phase = PHASE_BUILD}, "a\nb\nc\nd\n", "abcd");
    strings_free(&referee.built);
}

static void thresholds_that_move_each_other_are_settled_at_once(void **state) {
    (void)state;
    const PassEntry passes[] = {{STAGE_POLISH, &digits}, {STAGE_POLISH, &rewriting}, {0}};
    Referee referee = {.same = LIST("a22", "a21", "a11")};
    expect_result(&referee, passes, (Failure){.phase = PHASE_HOST}, "a\n2\n2\n", "a11");
    assert_true(turn_of(&referee, "a11") < turn_of(&referee, "z11"));
    assert_false(strings_have(&referee.built, "z21"));
    strings_free(&referee.built);
}

static bool is_twin(Map *seen, const Program *base, Span span) {
    Proposals cut = {0};
    proposals_begin(&cut);
    proposals_delete(&cut, base->sources.items[0], span);
    const Program *program = program_apply(base, cut.list.items[0].edits.items, 1);
    bool has_seen = twins_has_seen(seen, base, program);
    program_release(program);
    proposals_free(&cut);
    return has_seen;
}

static void twins_leave_the_same_tokens_of_the_same_lines(void **state) {
    (void)state;
    const Program *base = testing_program("a.cpp", "a\na\nb\n", NULL);
    Map seen = {0};
    assert_false(is_twin(&seen, base, (Span){0, 2}));
    assert_true(is_twin(&seen, base, (Span){0, 1}));
    assert_false(is_twin(&seen, base, (Span){2, 4}));
    map_free(&seen, NULL);
    program_release(base);
}

static void idle_cores_try_the_cuts_of_later_passes(void **state) {
    (void)state;
    const PassEntry passes[] = {{STAGE_MAIN, &singles}, {STAGE_MAIN, &doubles}, {0}};
    Referee referee = {.same = LIST("abcde", "bcde", "abc", "bc"), .jobs = 16, .trace = tmpfile()};
    expect_result(&referee, passes, (Failure){.phase = PHASE_HOST}, "a\nb\nc\nd\ne\n", "bc");
    rewind(referee.trace);
    json_int_t first = 0;
    size_t width = 0;
    for (json_t *line; (line = json_loadf(referee.trace, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line)) {
        first = first ? first : json_get_integer(line, "batch");
        width += json_get_integer(line, "batch") == first;
    }
    assert_int_equal(width, 5 + 4);
    fclose(referee.trace);
    strings_free(&referee.built);
}

static void a_merge_is_judged_beside_the_cuts_that_rest_on_it(void **state) {
    (void)state;
    const PassEntry passes[] = {{STAGE_MAIN, &singles}, {STAGE_MAIN, &rewriting}, {0}};
    Referee referee = {.same = LIST("abcde", "acde", "abde", "ade", "zde"), .jobs = 5, .trace = tmpfile()};
    expect_result(&referee, passes, (Failure){.phase = PHASE_HOST}, "a\nb\nc\nd\ne\n", "zde");
    rewind(referee.trace);
    json_int_t batches[2] = {0};
    for (json_t *line; (line = json_loadf(referee.trace, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line)) {
        bool is_rewrite = string_equal(json_get_string(line, "pass"), "rewrite");
        if (json_get_integer(line, "tokens") == 3 && !batches[is_rewrite]) {
            batches[is_rewrite] = json_get_integer(line, "batch");
        }
    }
    assert_true(batches[0] > 0);
    assert_int_equal(batches[0], batches[1]);
    fclose(referee.trace);
    strings_free(&referee.built);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_of_what_was_needed_waits_for_the_sweep),
        cmocka_unit_test(small_cuts_of_a_large_program_wait_and_are_not_lost),
        cmocka_unit_test(two_cuts_that_need_each_other_are_found_for_a_build),
        cmocka_unit_test(two_cuts_that_each_lose_a_crash_are_tried_together),
        cmocka_unit_test(thresholds_that_move_each_other_are_settled_at_once),
        cmocka_unit_test(twins_leave_the_same_tokens_of_the_same_lines),
        cmocka_unit_test(a_merge_is_judged_beside_the_cuts_that_rest_on_it),
        cmocka_unit_test(idle_cores_try_the_cuts_of_later_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
