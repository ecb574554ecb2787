/* Candidates that have the original's error and lose its bug. */
#include <signal.h>

#include "oracles/evidence/sanitizer_run.h"
#include "support/scenes.h"

static const char source[] = "__global__ void fill(int *out) {}\n"
                             "int hash(int n) { return n * 31; }\n"
                             "int main() {\n"
                             "    cudaMalloc(&out, 16);\n"
                             "    fill<<<4, 2048>>>(out);\n"
                             "    cudaMemcpy(got, out, 64);\n"
                             "    if (got[0] != 7) puts(\"sum mismatch\");\n"
                             "    scan(name); hash(9);\n"
                             "    table.at(5);\n"
                             "}\n";

#define AT(line) "'stack':[" FRAME("main", line) "]"
#define ALLOCATED(size) "'allocated':{'call':'cudaMalloc','order':1,'place':1,'size':" #size "}"
#define PLACE(line) ",{'event':'place','place':1," AT(line) "}"
#define BAD_COPY(reason, count, size, line)                                                 \
    STARTED PLACE(line) ",{'event':'error','call':'cudaMemcpy','error':1,'reason':'" reason \
                        "','arguments':{'count':" #count "},"                               \
                        "'given':[{'role':'source','into':0,'bytes':" #count                \
                        "," ALLOCATED(size) "}]," AT(6) "}"
#define TOO_LONG(count, size, line) BAD_COPY("past the end of the allocation", count, size, line)
#define REFUSED(reason, grid, value, bound)                                                              \
    STARTED ",{'event':'error','call':'cudaLaunchKernel','error':1,'reason':'" reason "','grid':[" #grid \
            ",1,1],"                                                                                     \
            "'block':[2048,1,1],'limit':{'value':" #value ",'bound':" #bound                             \
            "}," LAUNCH_STACK(4, "fill", 5) "}"
#define CALL(call, code, more) STARTED ",{'event':'error','call':'" call "','error':" #code "," more AT(6) "}"

static void each_failure_names_its_bad_operands(void **state) {
    static const struct {
        const char *events;
        unsigned operands;
    } cases[] = {
        {REFUSED("threads per block", 4, 2048, 1024), OPERAND_BLOCK},
        {REFUSED("grid y", 4, 70000, 65535), OPERAND_GRID},
        {REFUSED("dynamic shared memory", 4, 70000, 49152), OPERAND_SHARED},
        {CALL("cuLaunchKernel", 1, ""), OPERAND_GRID | OPERAND_BLOCK | OPERAND_SHARED | OPERAND_STREAM},
        {CALL("cudaLaunchKernel", 400, "'reason':'destroyed stream',"), OPERAND_STREAM},
        {CALL("cudaLaunchKernel", 400, "'reason':'unregistered kernel',"), 0},
        {CALL("cudaLaunchKernel", 209, ""), 0},
        {CALL("cuModuleLoadData", 218, ""), 0},
        {CALL("cudaMalloc", 2, ""), OPERANDS_OF_CALL},
        {CALL("cudaDeviceSynchronize", 700, ""), OPERANDS_OF_STATEMENT},
    };
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Theatre theatre = {.plain.events = cases[index].events};
        assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_GOAL);
        assert_int_equal(theatre.failure.operands, cases[index].operands);
        theatre_close(&theatre);
    }
}

#define BY_WAY_OF(function, line, caller) "'stack':[" FRAME(function, line) "," FRAME("main", caller) "]"
#define HELPED_COPY(allocating, copying)                                                  \
    STARTED ",{'event':'place','place':1," BY_WAY_OF(                                     \
        "get", 1, allocating) "},{'event':'error','call':"                                \
                              "'cudaMemcpy','error':1,'reason':'past the end of the "     \
                              "allocation','arguments':{'count':64},"                     \
                              "'given':[{'role':'source','into':0,'bytes':64," ALLOCATED( \
                                  16) "}]," BY_WAY_OF("copy", 2, copying) "}"

static void a_helper_must_fail_and_allocate_for_the_same_caller(void **state) {
    Theatre theatre = {.plain.events = HELPED_COPY(5, 7)};
    (void)state;
    theatre_adopt(&theatre, "void get(int **out, int size) { cudaMalloc(out, size); }\n"
                            "void copy(int *from) { cudaMemcpy(got, from, 64); }\n"
                            "int main() {\n"
                            "    get(&lower, 64);\n"
                            "    get(&upper, 16);\n"
                            "    copy(lower);\n"
                            "    copy(upper);\n"
                            "}\n");
    assert_ruling(&theatre, "copy(lower);", "", RULED_SAME, NULL);
    theatre.plain.events = HELPED_COPY(4, 6);
    assert_ruling(&theatre, "lower, 64", "lower, 16", RULED_DIFFERENT, "another caller");
    theatre.plain.events = HELPED_COPY(4, 7);
    assert_ruling(&theatre, "lower, 64", "upper, 16", RULED_DIFFERENT, "by way of its cudaMalloc");
    theatre_close(&theatre);
}

static void a_copy_keeps_its_length_and_its_allocation_also_when_resumed(void **state) {
    Theatre theatre = {.plain.events = TOO_LONG(64, 16, 4)};
    (void)state;
    theatre_adopt(&theatre, source);
    json_t *saved = judge_save(theatre.judge);
    assert_true(judge_restore(theatre.judge, saved, NULL));
    json_decref(saved);
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain.events = TOO_LONG(17, 16, 4);
    assert_ruling(&theatre, "64", "17", RULED_DIFFERENT, "another count: 17, not 64");
    theatre.plain.events = TOO_LONG(64, 1, 4);
    assert_ruling(&theatre, "16", "1", RULED_DIFFERENT, "another source: offset 0 in 1 bytes");
    theatre.plain.events = TOO_LONG(64, 16, 8);
    assert_ruling(&theatre, "cudaMalloc(&out, 16);", "", RULED_DIFFERENT, "by way of its cudaMalloc");
    theatre_close(&theatre);
}

static void values_that_are_no_bad_operand_are_free(void **state) {
    Theatre theatre = {.plain.events = REFUSED("dynamic shared memory", 4, 70000, 65536)};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.bad_numbers.items[0], "70000");
    assert_string_equal(theatre.failure.bad_numbers.items[1], "65536");
    theatre.plain.events = REFUSED("dynamic shared memory", 1, 70000, 65536);
    assert_ruling(&theatre, "4, ", "1, ", RULED_SAME, NULL);
    theatre.plain.events = REFUSED("dynamic shared memory", 4, 70000, 49152);
    assert_ruling(&theatre, "hash(9);", "", RULED_DIFFERENT, "another limit");

    theatre.plain.events = BAD_COPY("freed pointer", 8, 16, 4);
    theatre_adopt(&theatre, source);
    theatre.plain.events = BAD_COPY("freed pointer", 1, 16, 4);
    assert_ruling(&theatre, "64", "1", RULED_SAME, NULL);
    theatre_close(&theatre);
}

#define DESCRIPTOR(pitch, seed) \
    CALL("cudaCreateTextureObject", 1, "'fields':{'pitch':" #pitch ",'seed':" #seed "},")

static void only_values_that_repeat_are_kept(void **state) {
    Theatre theatre = {.plain.events = DESCRIPTOR(80, 1)};
    (void)state;
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_GOAL);
    theatre.plain.events = DESCRIPTOR(80, 2);
    assert_true(judge_adopt(theatre.judge, theatre.program, NULL, &theatre.failure, NULL));
    theatre.plain.events = DESCRIPTOR(80, 3);
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain.events = DESCRIPTOR(0, 1);
    assert_ruling(&theatre, "hash(9);", "", RULED_DIFFERENT, "another pitch");
    theatre_close(&theatre);
}

#define THROWN(what)                                           \
    "{'event':'throw','type':'St12out_of_range','what':'" what \
    "','stack':[{'function':'at'}," FRAME("main", 9) "]}"
#define CAUGHT(what) \
    { 1, .output = "error: " what "\nfailed\n", .events = THROWN(what) }

static void a_caught_exception_fails_at_its_throw_and_keeps_its_numbers(void **state) {
    Theatre theatre = {.plain = CAUGHT("main.cu:9: 5 >= 3")};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.error, "wrong-result");
    assert_int_equal(theatre.failure.phase, PHASE_HOST);
    assert_int_equal(theatre.failure.guard, GUARD_STATEMENT);
    assert_int_equal(failure_site(&theatre.failure)->line, 9);
    theatre.plain = (Scene)CAUGHT("main.cu:2: 5 >= 3");
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain = (Scene)CAUGHT("main.cu:9: 0 >= 0");
    assert_ruling(&theatre, "at(5)", "at(0)", RULED_DIFFERENT, "another what()");
    theatre_close(&theatre);
}

#define LAUNCH STARTED ",{'event':'launch','site':1," LAUNCH_STACK(4, "fill", 5) "}"
#define DOWNLOAD(writes)                                                                             \
    ",{'event':'download','call':'cudaMemcpy','order':3,'given':[{'role':'source','writes':[" writes \
    "]}]," AT(6) "}"
#define CHECKED LAUNCH DOWNLOAD("{'call':'cudaLaunchKernel','order':2,'site':1}")
#define MISMATCH(run) \
    { 1, .output = "sum mismatch\n", .events = (run) }

static void a_failed_check_keeps_its_launch_and_its_download_under_a_control_too(void **state) {
    Theatre theatre = {.plain = MISMATCH(CHECKED)};
    (void)state;
    strings_add(&theatre.goal.control.flags, "-G");
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain.events = STARTED DOWNLOAD("");
    assert_ruling(&theatre, "fill<<<4, 2048>>>(out);", "", RULED_DIFFERENT, "by way of its cudaLaunchKernel");
    theatre.plain.events = LAUNCH;
    assert_ruling(&theatre, "cudaMemcpy(got, out, 64);", "", RULED_DIFFERENT, "by way of");
    theatre_close(&theatre);
    strings_free(&theatre.goal.control.flags);
}

/* `words` are part of the reason, or of what was checked. */
static void assert_audit(Theatre *theatre, Ruling ruling, const char *words, const char *unclaimed) {
    static unsigned count; /* a candidate that has passed is not audited again */
    char *name = string_format("other%u", count++);
    const Program *candidate = theatre_edited(theatre, "table", name);
    free(name);
    Verdict verdict = judge_audit(theatre->judge, theatre->program, candidate, NULL);
    char *checked = strings_join(&verdict.checked, "; ");
    assert_contains(verdict.detail ? verdict.detail : checked, words);
    assert_int_equal(verdict.ruling, ruling);
    assert_false(unclaimed && strstr(checked, unclaimed));
    free(checked);
    verdict_free(&verdict);
    program_release(candidate);
}

#define FAILING(printed) \
    { .output = (printed), .events = TOO_LONG(64, 16, 4) }
#define ASAN(kind, line)                                                                     \
    "==7==ERROR: AddressSanitizer: " kind " on address 0x7ffd77700e31 at pc 0x7f6b\n"        \
    "WRITE of size 64 at 0x7ffd77700e31 thread T0\n"                                         \
    "    #0 0x7f6b in scanf_common ../../src/libsanitizer/sanitizer_common/format.inc:342\n" \
    "    #1 0x55d5 in main /tmp/a b/main.cu:" #line "\n\nfreed by thread T0 here:\n"         \
    "    #0 0x55d5 in main /tmp/a b/main.cu:4\n"
#define OVERFLOW(function, line)                                                               \
    "main.cu:" #line                                                                           \
    ":64: runtime error: signed integer overflow: 9 * 3 cannot be represented in type 'int'\n" \
    "    #0 0x55d5 in " function " /tmp/main.cu:" #line "\n    #1 0x55d5 in main /tmp/main.cu:8\n"

static void a_candidate_gains_no_error_of_the_hosts_sanitizers(void **state) {
    Theatre theatre = {.plain = FAILING(""), .original_sanitized = FAILING(OVERFLOW("hash(int)", 2))};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "(ASan, UBSan) find no error", "lacks");
    theatre.sanitized = theatre.original_sanitized;
    assert_audit(&theatre, RULED_SAME, "find no error that the project lacks", NULL);
    theatre.sanitized = (Scene)FAILING(ASAN("stack-buffer-overflow", 8));
    assert_audit(&theatre, RULED_DIFFERENT, "lacks: buffer overflow", NULL);
    theatre.sanitized = (Scene){1, .tool = "ld", .output = "cannot find -lasan"};
    assert_audit(&theatre, RULED_SAME, "the same calls", "ASan");
    theatre_close(&theatre);
}

static void the_originals_own_error_is_the_bug(void **state) {
    static const char *const errors[] = {ASAN("heap-use-after-free", 8), OVERFLOW("main", 4)};
    (void)state;
    for (size_t index = 0; index < COUNT_OF(errors); index++) {
        Theatre theatre = {.plain = FAILING(""), .original_sanitized = FAILING(errors[index])};
        theatre_adopt(&theatre, source);
        assert_audit(&theatre, RULED_DIFFERENT,
                     index ? "error: signed integer overflow" : "error: use after free", NULL);
        theatre.sanitized = theatre.original_sanitized;
        assert_audit(&theatre, RULED_SAME, "the same error as in the project", NULL);
        theatre_close(&theatre);
    }
}

static void the_original_is_not_built_again_where_no_value_decides(void **state) {
    Theatre theatre = {.plain.events = CALL("cudaLaunchKernel", 209, ""),
                       .original_sanitized.ending = ENDED_BY_CANCEL};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "find no error", "fresh memory");
    theatre.sanitized.output = ASAN("stack-buffer-overflow", 8);
    assert_audit(&theatre, RULED_NOTHING, "interrupted", NULL);
    theatre.original_sanitized = (Scene){0};
    assert_audit(&theatre, RULED_DIFFERENT, "buffer overflow", NULL);
    theatre_close(&theatre);
}

static void a_candidate_does_not_rest_on_unwritten_memory_unless_the_original_does(void **state) {
    Theatre theatre = {.plain = FAILING("")};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "fresh memory holds zeros or a pattern", NULL);
    theatre.zeroed.events = STARTED;
    assert_audit(&theatre, RULED_DIFFERENT, "nothing wrote (once that is filled: passes)", NULL);
    theatre.original_zeroed = theatre.zeroed;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "find no error", "fresh memory");
    theatre_close(&theatre);
}

static void the_control_does_not_pass_by_what_unwritten_memory_holds(void **state) {
    Theatre theatre = {.plain = FAILING("")};
    (void)state;
    strings_add(&theatre.goal.control.flags, "-DFIXED");
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "a pattern; it passes under the control", NULL);
    theatre.zeroed_control = theatre.plain;
    assert_audit(&theatre, RULED_DIFFERENT, "the control fails too", NULL);
    theatre_close(&theatre);
    strings_free(&theatre.goal.control.flags);
}

static void a_compiler_that_cannot_fill_the_stack_still_checks_the_rest(void **state) {
    Theatre theatre = {.plain = FAILING(""), .cannot_fill_stack = true};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME,
                 "find no error; it fails in the same way whether fresh memory, other than the stack,", NULL);
    theatre_close(&theatre);
}

#define CLEAN "========= ERROR SUMMARY: 0 errors\n"
#define BAD_WRITE                                                                                          \
    "========= Invalid __global__ write of size 4 bytes\n=========     at fill(int *)+0x70 in main.cu:1\n" \
    "=========     Access to 0x7f0000000010 is out of bounds\n"                                            \
    "=========     and is 1 bytes after the nearest allocation at 0x7f0000000000 of size 4,096 bytes\n"    \
    "========= ERROR SUMMARY: 1 error\n"

static void a_wrong_result_gains_and_loses_no_finding_of_memcheck(void **state) {
    Theatre theatre = {.plain = MISMATCH(CHECKED), .sanitizer.output = CLEAN};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "memcheck and initcheck find no error", NULL);
    theatre.memcheck.output = BAD_WRITE;
    assert_audit(&theatre, RULED_DIFFERENT, "lacks: Invalid __global__ write", NULL);
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "memcheck and initcheck find the same error", NULL);
    theatre.memcheck.output = CLEAN;
    assert_audit(&theatre, RULED_DIFFERENT, "loses the original's error", NULL);

    theatre.memcheck.output = "========= Error: Device not supported.\n" CLEAN;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "the same calls", "memcheck");
    theatre_close(&theatre);
}

static void an_audit_starts_no_process_that_it_can_do_without(void **state) {
    Theatre theatre = {.plain.events = LAUNCH "," TOO_LONG(64, 16, 4), .sanitizer.output = CLEAN};
    (void)state;
    theatre_adopt(&theatre, source);
    const Program *candidate = theatre_edited(&theatre, "table", "other");
    theatre.runs = theatre.sanitizer_runs = 0;
    for (int time = 0; time < 2; time++) {
        Verdict verdict = judge_audit(theatre.judge, theatre.program, candidate, NULL);
        assert_int_equal(verdict.ruling, RULED_SAME);
        assert_true(strings_have(&verdict.checked, "memcheck and initcheck find no error"));
        assert_int_equal(theatre.runs, 3); /* both fills, and the project under the host's sanitizers */
        assert_int_equal(theatre.sanitizer_runs, 2);
        verdict_free(&verdict);
    }
    program_release(candidate);
    theatre_close(&theatre);
}

#define IN_TEST(name, site, line) \
    ",{'event':'launch','site':" #site ",'stack':[" FRAME("run", 5) "," FRAME(name "::TestBody", line) "]}"

static void the_launch_behind_a_failed_test_is_not_that_of_a_later_one(void **state) {
    Theatre theatre = {
        .plain = {1, .events = STARTED IN_TEST("Sum_Odd_Test", 1, 8) IN_TEST("Sum_Even_Test", 2, 9),
                  .output = "[ RUN      ] Sum.Odd\nmain.cu:7: Failure\n[  FAILED  ] Sum.Odd\n"
                            "[ RUN      ] Sum.Even\n[       OK ] Sum.Even\n"}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_int_equal(array_last(&theatre.failure.stack)->line, 8);
    theatre_close(&theatre);
}

#define GIVEN(size)                                                                  \
    STARTED ",{'event':'launch','site':1,'pointers':[{'state':'written'," ALLOCATED( \
        size) "}]," LAUNCH_STACK(4, "fill", 5) "}"

static void an_overrun_allocation_keeps_its_size(void **state) {
    Theatre theatre = {
        .goal.error = "memcheck", .plain.events = GIVEN(4096), .sanitizer = {1, .output = BAD_WRITE}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain.events = GIVEN(1);
    assert_ruling(&theatre, "16", "1", RULED_DIFFERENT, "size of the allocation");
    theatre_close(&theatre);
}

/* The first is from an H100, for a pointer whose offset had overflowed on the host. */
static void an_allocation_far_from_an_access_was_not_missed(void **state) {
    (void)state;
    assert_int_equal(sanitizer_missed_size("and is 2,130,706,432 bytes before the nearest allocation at "
                                           "0x7f9060000000 of size 3,221,225,472 bytes"),
                     0);
    assert_int_equal(
        sanitizer_missed_size("and is 4 bytes before the nearest allocation at 0x10 of size 4,096 bytes"),
        4096);
    assert_int_equal(
        sanitizer_missed_size("and is 9,000,000 bytes after the nearest allocation at 0x10 of size 64 bytes"),
        64);
    assert_int_equal(sanitizer_missed_size(
                         "and is 17,179,865,677 bytes after the nearest allocation at 0x10 of size 96 bytes"),
                     0);
    assert_int_equal(sanitizer_missed_size(NULL), 0);
}

static void a_kernels_finding_is_not_the_bug_of_a_failing_copy(void **state) {
    Theatre theatre = {.plain.events = LAUNCH "," TOO_LONG(64, 16, 4),
                       .sanitizer.output = CLEAN,
                       .memcheck.output = BAD_WRITE};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "memcheck and initcheck find no error that the project lacks", NULL);
    theatre.memcheck.output = CLEAN;
    assert_audit(&theatre, RULED_SAME, "memcheck and initcheck find no error", NULL);
    theatre_close(&theatre);
}

static void a_run_that_cannot_tell_refuses_nothing_and_claims_nothing(void **state) {
    Theatre theatre = {.plain = FAILING(""), .original_sanitized = FAILING(ASAN("heap-use-after-free", 8))};
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.sanitized = (Scene){.ending = ENDED_BY_TIME_LIMIT, .events = STARTED};
    assert_audit(&theatre, RULED_SAME, "the same calls", "ASan");
    theatre.sanitized = theatre.original_sanitized = (Scene){1, .events = CALL("cudaMalloc", 2, "")};
    theatre_adopt(&theatre, source);
    assert_audit(&theatre, RULED_SAME, "the same calls", "ASan");
    theatre_close(&theatre);
}

#define NO_MEMORY(more) CALL("cudaMalloc", 2, more ",")

static void a_size_is_free_if_it_is_unseen_or_may_come_from_the_free_memory(void **state) {
    Theatre theatre = {.plain.events = NO_MEMORY("'arguments':{'size':90000000000}")};
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.plain.events = NO_MEMORY("'partly_seen':true");
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain.events = NO_MEMORY("'partly_seen':true,'arguments':{'size':80000000000}");
    assert_ruling(&theatre, "hash(9);", "", RULED_DIFFERENT, "another size");

    theatre.plain.events = NO_MEMORY("'knows_free_memory':true,'arguments':{'size':90000000000}");
    theatre_adopt(&theatre, source);
    theatre.plain.events = NO_MEMORY("'knows_free_memory':true,'arguments':{'size':80000000000}");
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre_close(&theatre);
}

#define POINTING(more) STARTED ",{'event':'launch','site':1," more "," LAUNCH_STACK(4, "fill", 5) "}"

static void an_end_pointer_needs_no_allocation_after_it(void **state) {
    Theatre theatre = {
        .goal.error = "memcheck", .plain.events = GIVEN(8), .sanitizer = {1, .output = BAD_WRITE}};
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.plain.events = POINTING("'pointers':[],'ends':[0]");
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain.events = POINTING("'pointers':[]");
    assert_ruling(&theatre, "hash(9);", "", RULED_DIFFERENT, "no longer points");
    theatre_close(&theatre);
}

#define ABORT(line) ",{'event':'signal','signal':'SIGABRT'," AT(line) "},{'event':'exit'}"

#define ASSERTS(file, text, line)                                                              \
    {                                                                                          \
        SIGABRT, ENDED_BY_SIGNAL, "app: " file ":9: int main(): Assertion `" text "' failed.", \
            .events = STARTED ABORT(line)                                                      \
    }

static void the_projects_assert_is_known_by_its_place_and_a_librarys_by_its_text(void **state) {
    Theatre theatre = {.plain = ASSERTS("main.cu", "info.bytes() < limit", 9)};
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.plain = (Scene)ASSERTS("main.cu", "bytes < limit", 9);
    assert_ruling(&theatre, "hash(9);", "", RULED_SAME, NULL);
    theatre.plain = (Scene)ASSERTS("main.cu", "bytes < limit", 8);
    assert_ruling(&theatre, "hash(9);", "", RULED_DIFFERENT, "another statement");

    theatre.plain = (Scene)ASSERTS("/opt/matrix.h", "row < rows", 9);
    theatre_adopt(&theatre, source);
    theatre.plain = (Scene)ASSERTS("/opt/matrix.h", "data != nullptr", 9);
    assert_ruling(&theatre, "hash(9);", "", RULED_DIFFERENT, "another reason");
    theatre_close(&theatre);
}

static void a_recording_is_in_the_originals_lines_and_ends_with_the_failure(void **state) {
    Theatre theatre = {
        .plain = {SIGABRT, ENDED_BY_SIGNAL, "Assertion `n' failed.", .events = STARTED ABORT(9)}};
    (void)state;
    theatre_adopt(&theatre, source);
    const Program *variant = theatre_edited(&theatre, "int main", "\n\nint main");
    theatre.plain =
        (Scene){SIGABRT, ENDED_BY_SIGNAL, "Assertion `note(n)' failed.", .events = STARTED ABORT(11)};
    json_t *events = judge_record(theatre.judge, variant, &(Strings){0}, NULL, &(bool){0});
    assert_int_equal(json_array_size(events), 2);
    assert_int_equal(
        json_get_integer(json_array_get(json_object_get(json_array_get(events, 1), "stack"), 0), "line"), 9);
    json_decref(events);
    theatre.plain.events = STARTED ABORT(9);
    assert_null(judge_record(theatre.judge, variant, &(Strings){0}, NULL, &(bool){0}));
    program_release(variant);
    theatre_close(&theatre);
}

static void a_shift_of_a_seed_or_a_far_overflow_is_not_the_bug(void **state) {
    static const char *const errors[] = {"main.cu:4:9: runtime error: left shift of 1804289383 by 16 places "
                                         "cannot be represented in type 'int'\n"
                                         "    #0 0x55d5 in main /tmp/main.cu:4\n",
                                         OVERFLOW("main", 400)};
    (void)state;
    for (size_t index = 0; index < COUNT_OF(errors); index++) {
        Theatre theatre = {.plain = FAILING(""), .original_sanitized = FAILING(errors[index])};
        theatre_adopt(&theatre, source);
        assert_audit(&theatre, RULED_SAME, "(ASan, UBSan) find no error", NULL);
        theatre_close(&theatre);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_names_its_bad_operands),
        cmocka_unit_test(a_helper_must_fail_and_allocate_for_the_same_caller),
        cmocka_unit_test(a_copy_keeps_its_length_and_its_allocation_also_when_resumed),
        cmocka_unit_test(values_that_are_no_bad_operand_are_free),
        cmocka_unit_test(only_values_that_repeat_are_kept),
        cmocka_unit_test(a_caught_exception_fails_at_its_throw_and_keeps_its_numbers),
        cmocka_unit_test(a_failed_check_keeps_its_launch_and_its_download_under_a_control_too),
        cmocka_unit_test(a_candidate_gains_no_error_of_the_hosts_sanitizers),
        cmocka_unit_test(a_shift_of_a_seed_or_a_far_overflow_is_not_the_bug),
        cmocka_unit_test(the_originals_own_error_is_the_bug),
        cmocka_unit_test(the_original_is_not_built_again_where_no_value_decides),
        cmocka_unit_test(a_candidate_does_not_rest_on_unwritten_memory_unless_the_original_does),
        cmocka_unit_test(the_control_does_not_pass_by_what_unwritten_memory_holds),
        cmocka_unit_test(a_compiler_that_cannot_fill_the_stack_still_checks_the_rest),
        cmocka_unit_test(a_wrong_result_gains_and_loses_no_finding_of_memcheck),
        cmocka_unit_test(an_audit_starts_no_process_that_it_can_do_without),
        cmocka_unit_test(the_launch_behind_a_failed_test_is_not_that_of_a_later_one),
        cmocka_unit_test(an_overrun_allocation_keeps_its_size),
        cmocka_unit_test(an_allocation_far_from_an_access_was_not_missed),
        cmocka_unit_test(a_kernels_finding_is_not_the_bug_of_a_failing_copy),
        cmocka_unit_test(a_run_that_cannot_tell_refuses_nothing_and_claims_nothing),
        cmocka_unit_test(a_size_is_free_if_it_is_unseen_or_may_come_from_the_free_memory),
        cmocka_unit_test(an_end_pointer_needs_no_allocation_after_it),
        cmocka_unit_test(the_projects_assert_is_known_by_its_place_and_a_librarys_by_its_text),
        cmocka_unit_test(a_recording_is_in_the_originals_lines_and_ends_with_the_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
