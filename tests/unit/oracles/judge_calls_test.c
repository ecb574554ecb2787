/* Failing CUDA calls: which one is the failure, and which candidates have the same one. */
#include <signal.h>

#include "support/scenes.h"

static const char source[] = "__global__ void pool() {} __global__ void blur() {}\n"
                             "int main() {\n"
                             "    if (cudaMalloc(&p, huge)) shrink();\n"
                             "    pool<<<1,\n"
                             "           1025>>>();\n"
                             "    pool<<<2, 1025>>>();\n"
                             "    cudaFree(q);\n"
                             "    check(cudaGetLastError());\n"
                             "}\n";

#define LAUNCH_ERROR(code, kernel, line, reason)                                                          \
    ",{'event':'error','call':'cudaLaunchKernel','error':" #code ",'reason':'" reason "','grid':[1,1,1]," \
    "'block':[1025,1,1],'limit':{'value':1025,'bound':1024}," LAUNCH_STACK(4, kernel, line) "}"
#define TOO_LARGE(kernel, line) LAUNCH_ERROR(1, kernel, line, "threads per block")
#define CALL_ERROR(code, call, line) \
    ",{'event':'error','call':'" call "','error':" #code ",'stack':[" FRAME("main", line) "]}"
#define NO_MEMORY CALL_ERROR(2, "cudaMalloc", 3)
#define RETRIEVED(code) ",{'event':'retrieved','error':" #code ",'stack':[" FRAME("main", 8) "]}"
#define STALE ",{'event':'stale','call':'cudaMemcpy','kernel':'_Z4blurv'}"

static const Scene original = {.status = 1,
                               .output = "invalid argument\n",
                               .events = STARTED NO_MEMORY TOO_LARGE("pool", 5) RETRIEVED(1)};

static Finding examine(Theatre *theatre, Scene scene) {
    theatre->plain = scene;
    return theatre_examine(theatre, testing_program("main.cu", source, NULL));
}

static void the_launch_is_blamed_and_not_the_check(void **state) {
    Theatre theatre = {0};
    (void)state;
    assert_int_equal(examine(&theatre, original), FOUND_GOAL);
    assert_string_equal(theatre.failure.error, "cudaErrorInvalidValue");
    assert_string_equal(theatre.failure.kernel, "pool");
    assert_int_equal(failure_site(&theatre.failure)->line, 5);
    assert_int_equal(theatre.failure.reported.items[0].line, 8);
    assert_int_equal(theatre.failure.phase, PHASE_HOST);
    assert_contains(theatre.failure.cause, "1025 is over the limit of 1024 for threads per block");
    assert_int_equal(theatre.runs, 1);
    theatre_close(&theatre);
}

static void handled_errors_are_no_failure_and_ignored_ones_are(void **state) {
    Theatre theatre = {0};
    (void)state;
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED NO_MEMORY}), FOUND_NOTHING);
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED TOO_LARGE("pool", 5) RETRIEVED(1)}),
                     FOUND_NOTHING);
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED NO_MEMORY CALL_ERROR(1, "cudaFree", 7)}),
                     FOUND_GOAL);
    assert_string_equal(theatre.failure.call, "cudaFree");
    theatre_close(&theatre);
}

static void the_error_died_of_comes_before_an_ignored_one(void **state) {
    Theatre theatre = {0};
    Scene scene = {.status = 1,
                   .events = STARTED TOO_LARGE("pool", 5) NO_MEMORY
                   ",{'event':'exit','stack':[" FRAME("shrink", 9) "," FRAME("main", 3) "]}"};
    (void)state;
    assert_int_equal(examine(&theatre, scene), FOUND_GOAL);
    assert_string_equal(theatre.failure.call, "cudaMalloc");
    theatre.goal.error = "invalid-value";
    assert_int_equal(examine(&theatre, scene), FOUND_GOAL);
    assert_string_equal(theatre.failure.kernel, "pool");
    theatre.goal.error = "illegal-address";
    assert_int_equal(examine(&theatre, scene), FOUND_OTHER);
    theatre_close(&theatre);
}

static void a_candidate_may_move_rename_and_stop_checking(void **state) {
    Theatre theatre = {.plain = original};
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.plain = (Scene){.events = STARTED TOO_LARGE("pool", 3)};
    assert_ruling(&theatre, "    if (cudaMalloc(&p, huge)) shrink();\n", "", RULED_SAME, NULL);
    theatre.plain.events = STARTED NO_MEMORY TOO_LARGE("pool", 4) TOO_LARGE("pool", 6);
    assert_ruling(&theatre, "check(cudaGetLastError());", "", RULED_SAME, NULL);
    Verdict verdict = judge_candidate(theatre.judge, theatre.program, NULL);
    assert_true(verdict.silent);
    verdict_free(&verdict);
    theatre.plain.events = STARTED TOO_LARGE("k001", 5);
    assert_ruling(&theatre, "pool", "k001", RULED_SAME, NULL);
    theatre_close(&theatre);
}

static void the_same_words_for_another_bug_are_refused(void **state) {
    static const struct {
        const char *events, *detail;
    } cases[] = {
        {STARTED LAUNCH_ERROR(1, "pool", 5, "empty block"), "another reason: empty block"},
        {STARTED TOO_LARGE("blur", 5), "in blur instead"},
        {STARTED TOO_LARGE("pool", 6), "another statement"},
        {STARTED CALL_ERROR(1, "cudaFree", 7), "in cudaFree instead"},
        {STARTED CALL_ERROR(1, "cudaFree", 7) TOO_LARGE("pool", 5), "also fails with invalid-value"},
        {STARTED TOO_LARGE("pool", 5) CALL_ERROR(400, "cudaFree", 7),
         "also fails with invalid-resource-handle"},
        {STARTED TOO_LARGE("pool", 5) ",{'event':'signal','signal':'SIGSEGV'}", "also fails with signal"},
    };
    Theatre theatre = {.plain = original};
    (void)state;
    theatre_adopt(&theatre, source);
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        theatre.plain.events = cases[index].events;
        assert_ruling(&theatre, "shrink()", "", RULED_DIFFERENT, cases[index].detail);
    }
    theatre.plain = (Scene){.events = STARTED NO_MEMORY};
    assert_ruling(&theatre, "1025", "1", RULED_PASSES, NULL);
    theatre.plain = (Scene){.status = 1, .tool = "cudafe++"};
    assert_ruling(&theatre, "1025", "", RULED_BROKEN, NULL);
    theatre.troubled = true;
    assert_ruling(&theatre, "1025", "", RULED_NOTHING, "the GPU is lost");
    theatre_close(&theatre);
}

#define JIT_ERROR(log) \
    STARTED ",{'event':'error','api':'driver','call':'cuModuleLoadData','error':218,'log':'" log "'}"

static void invalid_ptx_keeps_its_message_but_not_its_numbers(void **state) {
    Theatre theatre = {.plain.events =
                           JIT_ERROR("ptxas error : ~k~ uses too much shared data (0x40000 bytes)")};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.error, "CUDA_ERROR_INVALID_PTX");
    theatre.plain.events = JIT_ERROR("ptxas error : ~k~ uses too much shared data (0x38c04 bytes)");
    assert_ruling(&theatre, "huge", "0", RULED_SAME, NULL);
    theatre.plain.events = JIT_ERROR("ptxas input, line 3; fatal : Parsing error near ~}~: syntax error");
    assert_ruling(&theatre, "huge", "0", RULED_DIFFERENT, "Parsing error");
    theatre_close(&theatre);
}

static void the_model_says_what_it_cannot_decide(void **state) {
    Theatre theatre = {.machine.gpu.kind = GPU_MODEL};
    (void)state;
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED}), FOUND_UNDECIDED);
    theatre.machine.gpu.chosen = true;
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED}), FOUND_NOTHING);
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED STALE TOO_LARGE("pool", 5)}),
                     FOUND_UNDECIDED);
    assert_contains(theatre.why.message, "memory that blur would have written");
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED STALE CALL_ERROR(209, "cudaFree", 7)}),
                     FOUND_GOAL);
    assert_int_equal(examine(&theatre, (Scene){.events = "{'event':'unmodelled','call':'cudaGraphLaunch'}"}),
                     FOUND_UNDECIDED);
    assert_contains(theatre.why.message, "cannot decide cudaGraphLaunch");
    theatre.goal.error = "illegal-address";
    assert_int_equal(examine(&theatre, (Scene){.events = STARTED}), FOUND_UNDECIDED);
    assert_contains(theatre.why.message, "needs a kernel to execute");
    theatre_close(&theatre);
}

static void a_flaky_failure_is_sought_measured_and_repeated(void **state) {
    Theatre theatre = {.goal.error = "invalid-value", .plain = original, .period = 4};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_true(theatre.failure.rate == 0.25);
    assert_int_equal(theatre.failure.repeats, 17);
    assert_ruling(&theatre, "shrink()", "", RULED_SAME, NULL);

    theatre.plain = (Scene){0};
    theatre.runs = 0;
    Verdict verdict = judge_candidate(theatre.judge, theatre.program, NULL);
    assert_int_equal(verdict.ruling, RULED_PASSES);
    assert_true(verdict.by_chance);
    assert_int_equal(theatre.runs, 17);
    verdict_free(&verdict);
    theatre_close(&theatre);
}

static void the_control_must_pass_for_every_candidate(void **state) {
    Theatre theatre = {.plain = original};
    (void)state;
    strings_add(&theatre.goal.control.flags, "-DSMALL");
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "shrink()", "", RULED_SAME, NULL);
    theatre.control = (Scene){.events = STARTED TOO_LARGE("pool", 5)};
    assert_ruling(&theatre, "shrink()", "", RULED_DIFFERENT, "the control fails too");
    assert_false(judge_adopt(theatre.judge, theatre.program, NULL, &theatre.failure, &theatre.why));
    assert_contains(theatre.why.message, "a control must be a variant under which the project passes");
    theatre_close(&theatre);
    strings_free(&theatre.goal.control.flags);
}

static Verdict judge_script(Theatre *theatre, const Program *files, Scene scene, Ruling ruling) {
    theatre->script = scene;
    Verdict verdict = judge_reproducer(theatre->judge, files, NULL);
    assert_int_equal(verdict.ruling, ruling);
    return verdict;
}

static void the_model_sees_that_a_wrong_result_is_gone_where_no_kernel_runs(void **state) {
    Theatre theatre = {.machine.gpu = {.kind = GPU_MODEL, .chosen = true},
                       .plain = {.status = 1, .output = "3 cells differ\n", .events = STARTED}};
    (void)state;
    theatre_adopt(&theatre, source);
    Scene launches = {.events = STARTED ",{'event':'launch'," LAUNCH_STACK(4, "pool", 4) "}"};
    Verdict verdicts[] = {judge_script(&theatre, theatre.program, (Scene){.events = STARTED}, RULED_PASSES),
                          judge_script(&theatre, theatre.program, launches, RULED_UNDECIDED)};
    verdict_free(&verdicts[0]);
    verdict_free(&verdicts[1]);
    theatre_close(&theatre);
}

static void a_renamed_reproducer_verifies_without_origins(void **state) {
    const Scene shown = {
        .status = 1, .output = "cudaErrorInvalidValue\n", .events = STARTED TOO_LARGE("k001", 0)};
    Theatre theatre = {.plain = original};
    (void)state;
    theatre_adopt(&theatre, source);
    const Program *renamed = theatre_edited(&theatre, "pool", "k001");
    Verdict silent =
        judge_script(&theatre, renamed, (Scene){.status = 1, .events = shown.events}, RULED_DIFFERENT);
    Verdict made = judge_script(&theatre, renamed, shown, RULED_SAME);
    char *text = json_dumps(made.saved, 0);
    assert_null(strstr(text, "pool"));

    const Program *sent = testing_program("r.cu", "__global__ void k001() {}", NULL);
    assert_true(judge_restore(theatre.judge, made.saved, NULL));
    Scene other = {
        .status = 1, .output = shown.output, .events = STARTED LAUNCH_ERROR(1, "k001", 0, "empty grid")};
    Verdict verdicts[] = {silent, made, judge_script(&theatre, sent, shown, RULED_SAME),
                          judge_script(&theatre, sent, other, RULED_DIFFERENT),
                          judge_script(&theatre, sent, (Scene){.events = STARTED}, RULED_PASSES)};
    assert_false(judge_restore(theatre.judge, json_object_get(made.saved, "failure"), NULL));
    for (size_t index = 0; index < COUNT_OF(verdicts); index++) {
        verdict_free(&verdicts[index]);
    }
    free(text);
    program_release(renamed);
    program_release(sent);
    theatre_close(&theatre);
}

#define CRASH(address, line) \
    "{'event':'signal','signal':'SIGSEGV','address':" #address ",'stack':[" FRAME("main", line) "]}"

static void a_crash_keeps_its_statement_and_its_kind_of_address(void **state) {
    Theatre theatre = {.plain = {.ending = ENDED_BY_SIGNAL, .status = SIGSEGV, .events = CRASH(900000, 7)}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.error, "signal");
    assert_int_equal(theatre.failure.guard, GUARD_STATEMENT);
    assert_ruling(&theatre, "shrink()", "", RULED_SAME, NULL);
    theatre.plain.events = CRASH(8, 7);
    assert_ruling(&theatre, "cudaMalloc(&p, huge)", "0", RULED_DIFFERENT, "null pointer");
    theatre.plain.events = CRASH(900000, 3);
    assert_ruling(&theatre, "huge", "*p", RULED_DIFFERENT, "another statement");
    theatre_close(&theatre);
}

static void a_kernel_under_another_name_is_not_a_missing_one(void **state) {
    Theatre theatre = {.plain = {.status = 1,
                                 .output = "CUDA_ERROR_NOT_FOUND\n",
                                 .events = STARTED
                                 ",{'event':'error','api':'driver','call':'cuModuleGetFunction','error':500,"
                                 "'kernel':'blur','stack':[" FRAME("main", 7) "]}"}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_contains(theatre.failure.cause, "extern \"C\"");
    assert_ruling(&theatre, "__global__ void pool() {}", "", RULED_SAME, NULL);
    assert_ruling(&theatre, "__global__ void blur() {}", "", RULED_DIFFERENT, NULL);
    theatre_close(&theatre);
}

#define BAD_PITCH(to, from)                                                                 \
    STARTED ",{'event':'error','call':'cudaMemcpy2D','error':12,'arguments':{'dpitch':" #to \
            ",'spitch':" #from ",'width':8},'stack':[" FRAME("main", 7) "]}"

static void a_bad_pitch_stays_on_its_side(void **state) {
    Theatre theatre = {.plain.events = BAD_PITCH(512, 4)};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "shrink()", "", RULED_SAME, NULL);
    theatre.plain.events = BAD_PITCH(512, 0);
    assert_ruling(&theatre, "shrink()", "", RULED_DIFFERENT, "another spitch");
    theatre.plain.events = BAD_PITCH(0, 0);
    assert_ruling(&theatre, "shrink()", "", RULED_DIFFERENT, "destination pitch");
    theatre_close(&theatre);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_launch_is_blamed_and_not_the_check),
        cmocka_unit_test(handled_errors_are_no_failure_and_ignored_ones_are),
        cmocka_unit_test(the_error_died_of_comes_before_an_ignored_one),
        cmocka_unit_test(a_candidate_may_move_rename_and_stop_checking),
        cmocka_unit_test(the_same_words_for_another_bug_are_refused),
        cmocka_unit_test(a_kernel_under_another_name_is_not_a_missing_one),
        cmocka_unit_test(a_bad_pitch_stays_on_its_side),
        cmocka_unit_test(invalid_ptx_keeps_its_message_but_not_its_numbers),
        cmocka_unit_test(the_model_says_what_it_cannot_decide),
        cmocka_unit_test(a_flaky_failure_is_sought_measured_and_repeated),
        cmocka_unit_test(the_control_must_pass_for_every_candidate),
        cmocka_unit_test(the_model_sees_that_a_wrong_result_is_gone_where_no_kernel_runs),
        cmocka_unit_test(a_renamed_reproducer_verifies_without_origins),
        cmocka_unit_test(a_crash_keeps_its_statement_and_its_kind_of_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
