/* Failures that need a kernel to execute, and the tempting candidates that are another bug. */
#include <signal.h>

#include "analysis/text/comparisons.h"
#include "support/scenes.h"

static const char source[] = "__global__ void scan(int n, float *out, const Table<int, 2> *in) {\n"
                             "    out[0] = in->at(n);\n"
                             "    out[1] = out[n];\n"
                             "} __global__ void tidy() {}\n"
                             "int main() {\n"
                             "    cudaMalloc(&in, 8); cudaMemcpy(in, host, 8);\n"
                             "    scan<<<1, 32>>>(n, out, in);\n"
                             "    tidy<<<1, 1>>>();\n"
                             "    cudaDeviceSynchronize();\n"
                             "    if (got != 7) printf(\"sum mismatch: got %d\\n\", got);\n"
                             "}\n";

#define POINTER(parameter, state) "{'parameter':" #parameter ",'state':'" state "'}"
#define SCAN_WITH(pointers) \
    STARTED ",{'event':'launch','site':1,'pointers':[" pointers "]," LAUNCH_STACK(4, "scan", 7) "}"
#define SCAN SCAN_WITH(POINTER(1, "unwritten") "," POINTER(2, "written"))
#define TIDY ",{'event':'launch','site':2," LAUNCH_STACK(4, "tidy", 8) "}"
#define FAULT_IN_LAUNCH ",{'event':'error','call':'cudaLaunchKernel','error':700,'site':1}"
#define FAULT_IN_SYNC                                                                                    \
    ",{'event':'error','call':'cudaDeviceSynchronize','error':700,'last_site':2,'stack':[" FRAME("main", \
                                                                                                 9) "]}"

#define CLEAN "========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors\n"
#define FINDING(headline, line, address)                                                                    \
    "========= " headline " of size 8 bytes\n"                                                              \
    "=========     at Table<int, 2>::at(int) const+0xe0 in table.h:4\n"                                     \
    "=========     by thread (0,0,0) in block (0,0,0)\n"                                                    \
    "=========     Access to " address " is out of bounds\n"                                                \
    "=========         Device Frame: scan(int, float *, const Table<int, 2> *)+0x90 in main.cu:" #line "\n" \
    "=========     Saved host backtrace up to driver entry point at kernel launch time\n"                   \
    "=========         Host Frame: main [0x8d7e] in app\n"                                                  \
    "========= \n========= ERROR SUMMARY: 1 error\n"
#define BAD_READ(line, address) FINDING("Invalid __global__ read", line, address)
#define UNWRITTEN_READ FINDING("Uninitialized __global__ memory read", 2, "0x7f0000000000")

static Theatre faulting(void) {
    return (Theatre){.plain = {.status = 1, .events = SCAN TIDY FAULT_IN_SYNC},
                     .blocking = {.status = 1, .events = SCAN FAULT_IN_LAUNCH},
                     .sanitizer = {.status = 1, .output = BAD_READ(2, "0x55d0c0de0000")},
                     .initcheck = {.output = CLEAN}};
}

static void a_fault_is_pinned_to_its_launch_and_statement(void **state) {
    Theatre theatre = faulting();
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.kernel, "scan");
    assert_int_equal(failure_site(&theatre.failure)->line, 7);
    assert_int_equal(theatre.failure.reported.items[0].line, 9);
    assert_int_equal(theatre.failure.fault.line, 2);
    assert_int_equal(theatre.failure.guard, GUARD_STATEMENT);
    assert_contains(theatre.failure.cause, "scan faults while it runs at main.cu:2");
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);

    theatre.sanitizer.output = BAD_READ(3, "0x55d0c0de0000");
    assert_ruling(&theatre, "in->at(n)", "0", RULED_DIFFERENT, "another statement");
    assert_true(theatre.time_limit < 120); /* which the original had under memcheck */
    theatre.sanitizer.output = BAD_READ(2, "0x0");
    assert_ruling(&theatre, "host", "zeros", RULED_DIFFERENT, "null pointer");
    theatre.sanitizer.output = BAD_READ(2, "0x55d0c0de0000");
    theatre.initcheck.output = UNWRITTEN_READ;
    assert_ruling(&theatre, "host, 8", "host, 1", RULED_DIFFERENT, "nothing wrote");
    theatre_close(&theatre);
}

static void a_wild_address_is_one_fault_under_both_its_codes(void **state) {
    Theatre theatre = faulting();
    (void)state;
    theatre.goal.error = "illegal-address";
    theatre.blocking.events = SCAN ",{'event':'error','call':'cudaLaunchKernel','error':717,'site':1}";
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.kernel, "scan");
    theatre.blocking.events = SCAN FAULT_IN_LAUNCH;
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    theatre.blocking.events = SCAN ",{'event':'error','call':'cudaLaunchKernel','error':716,'site':1}";
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_DIFFERENT, "misaligned-address instead");
    theatre_close(&theatre);
}

#define UPLOADED(writes)                                                                 \
    SCAN ",{'event':'error','call':'cudaLaunchKernel','error':700,'site':1,'pointers':[" \
         "{'parameter':2,'state':'written','writes':[" writes "]}]}"
#define PLACE(number, line) ",{'event':'place','place':" #number ",'stack':[" FRAME("main", line) "]}"
#define FILL "{'call':'cudaMemset','order':2,'place':1,'size':8}"
#define COPY "{'call':'cudaMemcpy','order':3,'place':2,'size':4}"

/* The copy falls short of the bad value, which the fill before it left. */
static void the_uploads_behind_a_bad_value_stay(void **state) {
    Theatre theatre = faulting();
    (void)state;
    theatre.blocking.events = UPLOADED(COPY "," FILL) PLACE(1, 5) PLACE(2, 6);
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_GOAL);
    judge_locate(theatre.judge, NULL, &theatre.failure);
    judge_blame_arguments(theatre.judge, (SnapshotBlame){.bad_input = {2, 4, 8, 0}}, &theatre.failure);
    assert_int_equal(theatre.failure.precursors.count, 2);
    failure_free(&theatre.failure);
    assert_true(judge_adopt(theatre.judge, theatre.program, NULL, &theatre.failure, &theatre.why));
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    theatre.blocking.events = UPLOADED(FILL) PLACE(1, 5);
    assert_ruling(&theatre, "cudaMemcpy(in, host, 8);", "", RULED_DIFFERENT, "by way of its cudaMemcpy");
    theatre_close(&theatre);
}

static void a_deleted_allocation_or_upload_is_refused_before_the_sanitizer_runs(void **state) {
    Theatre theatre = faulting();
    (void)state;
    theatre.initcheck.output = UNWRITTEN_READ;
    theatre_adopt(&theatre, source);
    theatre.sanitizer_runs = 0;
    theatre.blocking.events = SCAN_WITH(POINTER(1, "unwritten")) FAULT_IN_LAUNCH;
    assert_ruling(&theatre, "cudaMalloc(&in, 8);", "", RULED_DIFFERENT, "argument 3 no longer points");
    assert_ruling(&theatre, "int n, ", "", RULED_DIFFERENT, "no longer points");
    theatre.blocking.events = SCAN_WITH(POINTER(1, "unwritten") "," POINTER(2, "unwritten")) FAULT_IN_LAUNCH;
    assert_ruling(&theatre, "cudaMemcpy(in, host, 8);", "", RULED_DIFFERENT, "argument 3 points to memory");
    assert_int_equal(theatre.sanitizer_runs, 0);

    theatre.blocking.events = SCAN_WITH(POINTER(1, "written")) FAULT_IN_LAUNCH;
    assert_ruling(&theatre, "float *out, ", "", RULED_SAME, NULL);
    theatre_close(&theatre);
}

static void where_initcheck_watches_memory_that_is_not_read_need_not_be_written(void **state) {
    Theatre theatre = faulting();
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.blocking.events = SCAN_WITH(POINTER(1, "unwritten") "," POINTER(2, "unwritten")) FAULT_IN_LAUNCH;
    assert_ruling(&theatre, "cudaMemcpy(in, host, 8);", "", RULED_SAME, NULL);
    theatre.initcheck.output = UNWRITTEN_READ;
    assert_ruling(&theatre, "cudaMemcpy(in, host, 8);", "", RULED_DIFFERENT,
                  "reads memory that nothing wrote");
    theatre.initcheck.output = CLEAN;
    theatre.blocking.events = SCAN_WITH(POINTER(1, "unwritten") "," POINTER(2, "freed")) FAULT_IN_LAUNCH;
    assert_ruling(&theatre, "cudaMemcpy(in, host, 8);", "cudaFree(in);", RULED_DIFFERENT, "freed memory");
    theatre_close(&theatre);
}

static bool candidates_have_one_connection(Theatre theatre) {
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    bool had = theatre.had_one_connection;
    json_t *saved = judge_save(theatre.judge);
    assert_true(judge_restore(theatre.judge, saved, NULL));
    json_decref(saved);
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    assert_int_equal(theatre.had_one_connection, had);
    Verdict verdict = judge_reproducer(theatre.judge, theatre.program, NULL);
    assert_false(theatre.had_one_connection);
    verdict_free(&verdict);
    theatre_close(&theatre);
    return had;
}

static void candidates_have_one_connection_only_where_that_changes_nothing(void **state) {
    Theatre theatre = faulting();
    (void)state;
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);
    assert_false(candidates_have_one_connection(theatre));
    unsetenv("CUDA_DEVICE_MAX_CONNECTIONS");
    assert_true(candidates_have_one_connection(theatre));
    theatre.needs_connections = true;
    assert_false(candidates_have_one_connection(theatre));
    assert_false(candidates_have_one_connection(
        (Theatre){.plain = {1, .output = "sum mismatch: got 3\n", .events = SCAN}}));
}

static void without_a_sanitizer_the_whole_kernel_stays(void **state) {
    Theatre theatre = faulting();
    (void)state;
    theatre.sanitizer = (Scene){.status = 1, .output = "========= Error: Device not supported.\n" CLEAN};
    theatre_adopt(&theatre, source);
    assert_int_equal(theatre.failure.guard, GUARD_KERNEL);
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    theatre.goal.error = "race";
    theatre.plain = (Scene){.events = SCAN};
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_UNDECIDED);
    assert_contains(theatre.why.message, "Device not supported");
    theatre_close(&theatre);
}

#define HAZARD(severity, write, read)                                                               \
    "========= " severity                                                                           \
    ": Race reported between Write access at scan(int, float *)+0x70 in main.cu:" #write "\n"       \
    "=========     and Read access at scan(int, float *)+0x90 in main.cu:" #read " [128 hazards]\n" \
    "========= \n========= RACECHECK SUMMARY: 1 hazard displayed\n"
#define RACE(write, read) HAZARD("Error", write, read)

static Theatre racing(void) {
    return (Theatre){.goal.error = "race",
                     .plain.events = SCAN TIDY,
                     .sanitizer = {1, .output = RACE(2, 3)},
                     .memcheck.output = CLEAN,
                     .initcheck.output = CLEAN};
}

static void a_race_keeps_both_of_its_statements(void **state) {
    Theatre theatre = racing();
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.kernel, "scan");
    assert_string_equal(theatre.failure.wrapper.items[2], "racecheck");
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    theatre.sanitizer.output = RACE(2, 2);
    assert_ruling(&theatre, "out[1] = out[n];", "", RULED_DIFFERENT, "another statement");
    theatre.sanitizer = (Scene){.output = CLEAN};
    assert_ruling(&theatre, "32", "1", RULED_PASSES, NULL);
    theatre_close(&theatre);
}

/* On an H100, two runs of one program group the same pairs differently. */
static const Scene *endless_without_a_count(const Request *request) {
    static const Scene endless = {.ending = ENDED_BY_TIME_LIMIT, .output = "========= COMPUTE-SANITIZER\n"};
    return request->wrapper && !strings_have(request->wrapper, "--launch-count") ? &endless : NULL;
}

static void a_race_in_a_long_loop_of_launches_is_sought_in_the_first(void **state) {
    Theatre theatre = racing();
    (void)state;
    theatre.plain.events = SCAN ",{'event':'latest','site':1,'launches':1500}";
    theatre.direct = endless_without_a_count;
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_GOAL);
    theatre.plain.events = SCAN ",{'event':'latest','site':1,'launches':20}";
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_UNDECIDED);
    theatre_close(&theatre);
}

static void a_race_is_the_same_however_racecheck_groups_it(void **state) {
#define BETWEEN(severity, kind, line) "========= " severity ": Race reported between " ACCESS(kind, line) "\n"
#define AND(kind, line) "=========     and " ACCESS(kind, line) " [256 hazards]\n"
#define ACCESS(kind, line) kind " access at scan(int, float *)+0x" #line "0 in main.cu:" #line
#define END "========= \n"
    Theatre theatre = racing();
    (void)state;
    theatre.sanitizer.output = BETWEEN("Error", "Write", 2) AND("Read", 3) AND("Write", 2) END;
    theatre_adopt(&theatre, source);
    theatre.sanitizer.output = BETWEEN("Warning", "Write", 2) AND("Read", 3) END BETWEEN("Error", "Write", 2)
        AND("Write", 2) END BETWEEN("Error", "Read", 3) AND("Write", 2) END;
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);

    /* A stored reference may have the read first. */
    json_t *saved = judge_save(theatre.judge), *notes = json_object_get(saved, "notes");
    json_t *write = json_incref(json_object_get(notes, "fault"));
    assert_int_equal(json_object_set(notes, "fault", json_object_get(notes, "partner")), 0);
    json_object_set_new(notes, "partner", write);
    assert_int_equal(json_object_set_new(json_object_get(saved, "failure"), "reason",
                                         json_string("Race reported between Read access and Write access")),
                     0);
    assert_true(judge_restore(theatre.judge, saved, NULL));
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    json_decref(saved);
    theatre_close(&theatre);
}

static void a_race_gains_no_write(void **state) {
    Theatre theatre = racing();
    (void)state;
    theatre.sanitizer.output = BETWEEN("Error", "Write", 2) AND("Read", 3) AND("Write", 2) END;
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "32", "64", RULED_SAME, NULL);
    theatre.sanitizer.output = BETWEEN("Error", "Write", 2) AND("Read", 3) AND("Write", 3) END;
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_DIFFERENT, "also fails with race");
    theatre_close(&theatre);
}

static void a_race_between_warps_does_not_become_one_within_a_warp(void **state) {
    Theatre theatre = racing();
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.sanitizer.output = HAZARD("Warning", 2, 3);
    assert_ruling(&theatre, "32", "2", RULED_DIFFERENT, "only a warning");
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "32", "2", RULED_SAME, NULL);
    theatre_close(&theatre);
}

static void a_finding_gains_no_second_bug(void **state) {
    Theatre theatre = racing();
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.initcheck.output = UNWRITTEN_READ;
    assert_ruling(&theatre, "host, 8", "host, 1", RULED_DIFFERENT, "nothing wrote");
    theatre.memcheck.output = BAD_READ(3, "0x55d0c0de0000");
    assert_ruling(&theatre, "&in, 8", "&in, 1", RULED_DIFFERENT, "invalid memory access");
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "&in, 8", "&in, 1", RULED_SAME, NULL);
    theatre_close(&theatre);
}

#define LATEST(site, returned) \
    ",{'event':'latest','site':" #site ",'returned':" #returned ",'milliseconds':500}"

static void a_hang_is_that_of_the_kernel_in_flight(void **state) {
    Theatre theatre = {.goal.error = "hang",
                       .plain = {.ending = ENDED_BY_TIME_LIMIT, .events = SCAN TIDY LATEST(2, 1)},
                       .blocking = {.ending = ENDED_BY_TIME_LIMIT, .events = SCAN LATEST(1, 0)}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.kernel, "scan");
    assert_int_equal(theatre.failure.guard, GUARD_KERNEL);
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    assert_true(theatre.was_exclusive);
    assert_true(theatre.time_limit == 5);
    theatre.blocking.events = SCAN TIDY LATEST(2, 0);
    assert_ruling(&theatre, "tidy() {}", "tidy() { for (;;); }", RULED_DIFFERENT, "in tidy instead");
    theatre.blocking.events = SCAN LATEST(1, 1);
    assert_ruling(&theatre, "cudaDeviceSynchronize()", "for (;;)", RULED_DIFFERENT, "another reason");
    theatre_close(&theatre);
}

static const char spinning[] = "__global__ void scan(int *flag, int n) {\n"
                               "    if (threadIdx.x < 160) {\n"
                               "        __syncthreads();\n"
                               "        for (int i = 0; i < n; i += 32) flag[i + 1]++;\n"
                               "    }\n"
                               "    while (atomicAdd(flag, 0) != n) {\n"
                               "    }\n"
                               "}\n"
                               "int main() { scan<<<1, 256>>>(0, 5); cudaDeviceSynchronize(); }\n";

#define THREADS(count, place) \
    "cured: threads " #count "\n#0  0x00007f3e8f7acf30 in scan<<<(1,1,1),(256,1,1)>>> () at " place "\n"
#define LINE(what, line) \
    "cured: " what "\nLine " #line " of \"/w/main.cu\" starts at address 0x7f3e8f7acf10\n"
#define IN_HEADER "/usr/local/cuda/include/device_atomic_functions.hpp:107 in _ZN9atomicAddEPii inlined from "
#define AT_BARRIER THREADS(160, "/w/main.cu:4") LINE("barrier", 3)
#define IN_LOOP(line) THREADS(1, IN_HEADER "main.cu:" #line)

static void assert_audit(Theatre *theatre, const char *dump, Ruling ruling, const char *detail) {
    const Program *candidate = theatre_edited(theatre, " i += 32", detail ? detail : "");
    theatre->sanitizer.output = dump;
    Verdict verdict = judge_audit(theatre->judge, theatre->program, candidate, NULL);
    assert_int_equal(verdict.ruling, ruling);
    if (detail) {
        assert_contains(verdict.detail, detail);
    }
    verdict_free(&verdict);
    program_release(candidate);
}

static void a_hang_keeps_where_its_threads_wait(void **state) {
    Theatre theatre = {.goal.error = "hang",
                       .plain = {.ending = ENDED_BY_TIME_LIMIT, .events = SCAN LATEST(1, 1)},
                       .blocking = {.ending = ENDED_BY_TIME_LIMIT, .events = SCAN LATEST(1, 0)},
                       .sanitizer.output = AT_BARRIER THREADS(1, IN_HEADER "other.hpp:3") LINE("loop", 6)};
    (void)state;
    theatre_adopt(&theatre, spinning);
    assert_int_equal(theatre.failure.guard, GUARD_WAITS);
    assert_int_equal(theatre.failure.fault.line, 6);
    assert_contains(theatre.failure.cause,
                    "160 threads are at the barrier at main.cu:3, 1 in the loop at main.cu:6.");
    theatre.blocking = (Scene){.status = 1, .events = SCAN LATEST(1, 0) ",{'event':'stuck'}"};
    assert_ruling(&theatre, "flag[i + 1]++", "", RULED_SAME, NULL);
    assert_audit(&theatre, IN_LOOP(4) IN_LOOP(7), RULED_DIFFERENT, "waits in another loop");
    assert_audit(&theatre, AT_BARRIER IN_LOOP(7), RULED_SAME, NULL);
    theatre_close(&theatre);
}

static void a_kernel_that_is_launched_for_ever_stays_whole(void **state) {
    Theatre theatre = {.goal = {.error = "hang", .time_limit = 0.6},
                       .plain = {.ending = ENDED_BY_TIME_LIMIT, .events = SCAN LATEST(1, 0)},
                       .sanitizer.output = IN_LOOP(4)};
    (void)state;
    theatre_adopt(&theatre, spinning);
    assert_int_equal(theatre.failure.guard, GUARD_KERNEL);
    theatre_close(&theatre);
}

static void a_nan_is_one_that_is_printed_or_asserted(void **state) {
    Theatre theatre = {.goal.error = "nan", .plain = {.output = "finance 3\nloss -nan\n", .events = SCAN}};
    (void)state;
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_GOAL);
    assert_string_equal(theatre.failure.message, "loss -nan");
    theatre.plain.output = "finance 3, read from data/nan/a.bin\n";
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_NOTHING);
    theatre.plain = (Scene){
        1, .events = SCAN ",{'event':'error','api':'runtime','error':710,'last_site':1}",
        .output = "main.cu:2: void scan(): block: [0,0,0], thread: [0,0,0] Assertion `!isnan(x)` failed.\n"};
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_GOAL);
    theatre.plain.output =
        "main.cu:2: void scan(): block: [0,0,0], thread: [0,0,0] Assertion `x > 0` failed.\n";
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_OTHER);
    theatre_close(&theatre);
}

#define ASSERTED(line) \
    "main.cu:" #line ": void scan(): block: [0,0,0], thread: [0,0,0] Assertion `i < n` failed.\n"

static const char *told_by_watched_runs;

#define ASSERTING_SCAN(line)                             \
    STARTED ",{'event':'launch','site':1," LAUNCH_STACK( \
        4, "scan", line) "},{'event':'error','call':'cudaLaunchKernel','error':710,'site':1}"

/* A watched program has one more line at its start. */
static const Scene *tell_comparisons(const Request *request) {
    static const Scene plain = {1, .output = ASSERTED(2), .events = ASSERTING_SCAN(7)};
    static Scene watched = {1, .events = ASSERTING_SCAN(8)};
    watched.output = told_by_watched_runs;
    return strstr(request->program->sources.items[0]->text, COMPARISON_TOLD) ? &watched : &plain;
}

static void an_assertion_keeps_the_numbers_that_it_compares(void **state) {
    Theatre theatre = {.direct = tell_comparisons};
    char *text = string_replace(source, "out[0] = in->at(n);", "assert(i < n);");
    (void)state;
    told_by_watched_runs = COMPARISON_TOLD "0 4 4\n" COMPARISON_TOLD "0 5 4\n" ASSERTED(3);
    theatre_adopt(&theatre, text);
    told_by_watched_runs = COMPARISON_TOLD "0 9 4\n" ASSERTED(3);
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    told_by_watched_runs = COMPARISON_TOLD "0 4 0\n" ASSERTED(3);
    assert_ruling(&theatre, "(n, out", "(0, out", RULED_DIFFERENT, "other numbers");
    told_by_watched_runs = COMPARISON_TOLD "0 0 4\n" ASSERTED(3);
    assert_ruling(&theatre, "host", "zeros", RULED_DIFFERENT, "other numbers");
    told_by_watched_runs = ASSERTED(3);
    assert_ruling(&theatre, "host", "nothing", RULED_DIFFERENT, "other numbers");
    free(text);
    theatre_close(&theatre);
}

static void a_wrong_result_keeps_its_check_and_its_numbers(void **state) {
    Theatre theatre = {.plain = {1, .output = "sum mismatch: got 3\ntook 5 ms\n", .events = SCAN}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.error, "wrong-result");
    assert_string_equal(theatre.failure.kernel, "scan");
    assert_int_equal(theatre.failure.reported.items[0].line, 10);
    assert_int_equal(theatre.failure.guard, GUARD_KERNEL);
    theatre.plain.output = "sum mismatch: got 3\n";
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    theatre.plain.output = "sum mismatch: got 0\n";
    assert_ruling(&theatre, "out[0] = in->at(n);", "", RULED_DIFFERENT, "another result");
    theatre.plain = (Scene){1, .output = "sum mismatch: got 3\n", .events = STARTED};
    assert_ruling(&theatre, "scan<<<1, 32>>>(n, out, in);", "", RULED_DIFFERENT, "another kernel");
    theatre_close(&theatre);
}

#define THROWN_AT(line)                                                                 \
    ",{'event':'throw','type':'St13runtime_error','what':'not sorted','stack':[" FRAME( \
        "main", line) "]}"                                                              \
                      ",{'event':'signal','signal':'SIGABRT','stack':[" FRAME("main", line) "]}"
#define DOWNLOAD ",{'event':'download','call':'cudaMemcpy','order':3}"

static void a_check_may_throw_where_a_wrong_result_is_sought(void **state) {
    Theatre theatre = {
        .plain = {.status = SIGABRT,
                  .ending = ENDED_BY_SIGNAL,
                  .output = "terminate called after throwing an instance of 'std::runtime_error'\n",
                  .events = SCAN DOWNLOAD THROWN_AT(10)}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.error, "signal");
    theatre.goal.error = "wrong-result";
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.message, "threw std::runtime_error: not sorted");
    assert_string_equal(theatre.failure.kernel, "scan");
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    theatre.plain.events = SCAN DOWNLOAD THROWN_AT(9);
    assert_ruling(&theatre, "out[0] = in->at(n);", "", RULED_DIFFERENT, "another check");
    theatre.plain.events = SCAN THROWN_AT(10);
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_OTHER);
    theatre_close(&theatre);
}

static void output_unlike_the_controls_is_a_wrong_result(void **state) {
    Theatre theatre = {.plain = {.output = "sum 3\n", .events = SCAN}, .control = {.output = "sum 7\n"}};
    (void)state;
    strings_add(&theatre.goal.control.flags, "-G");
    theatre_adopt(&theatre, source);
    assert_string_equal(theatre.failure.call, "control");
    assert_int_equal(theatre.failure.guard, GUARD_NONE);
    assert_ruling(&theatre, "tidy<<<1, 1>>>();", "", RULED_SAME, NULL);
    theatre.control.output = theatre.plain.output = "sum 0\n";
    assert_ruling(&theatre, "out[0] = in->at(n);", "", RULED_PASSES, NULL);
    theatre_close(&theatre);
    strings_free(&theatre.goal.control.flags);
}

static Finding examine_report(Theatre *theatre, const char *tool, int status, const char *report) {
    *theatre =
        (Theatre){.goal.error = (char *)tool, .plain.events = SCAN, .sanitizer = {status, .output = report}};
    return theatre_examine(theatre, testing_program("main.cu", source, NULL));
}

#define PLACED(headline)                                                                  \
    "no line break========= " headline "\n=========     at scan(int)+0x90 in main.cu:3\n" \
    "=========     by thread (0,0,0) in block (0,0,0)\n========= ERROR SUMMARY: 1 error\n"

static void any_headline_with_a_place_is_a_finding(void **state) {
    static const char *const reports[] = {
        PLACED("Potential invalid __shared__ read of size 4 bytes"),
        PLACED("Deadlock detected in block (0,0,0)"),
        PLACED("Trace/breakpoint trap"),
        PLACED("A kind of a later release"),
        ("========= ERROR: Race reported between Write access at 0x00000270 in /work/main.cu:3:scan(int)\n"
         "=========     and Read access at 0x00000300 in /work/main.cu:2:scan(int) [4 hazards]\n"),
    };
    (void)state;
    for (size_t index = 0; index < COUNT_OF(reports); index++) {
        Theatre theatre;
        assert_int_equal(examine_report(&theatre, "memcheck", 1, reports[index]), FOUND_GOAL);
        assert_int_equal(theatre.failure.fault.line, 3);
        assert_string_equal(theatre.failure.kernel, "scan");
        assert_true(strings_have(&theatre.failure.wrapper, "--target-processes"));
        theatre_close(&theatre);
    }
}

static void a_report_that_was_not_read_whole_is_no_clean_run(void **state) {
    static const struct {
        int status;
        const char *report, *why;
    } cases[] = {
        {1, "========= Something new\n========= ERROR SUMMARY: 2 errors\n", "cannot read"},
        {0, "========= RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)\n", "cannot read"},
        {0, "========= COMPUTE-SANITIZER\n", "no report"},
        {9, "========= Error: process didn't terminate successfully\n" CLEAN, "fails under it"},
    };
    Theatre theatre;
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        assert_int_equal(examine_report(&theatre, "race", cases[index].status, cases[index].report),
                         FOUND_UNDECIDED);
        assert_contains(theatre.why.message, cases[index].why);
        theatre_close(&theatre);
    }
    assert_int_equal(examine_report(&theatre, "race", 0, "========= Results\n" CLEAN), FOUND_NOTHING);
    theatre_close(&theatre);
}

/* The form is that of CUDA 13.0 on an H100. */
static void a_trap_is_found_at_its_own_line(void **state) {
    Theatre theatre = {.goal.error = "memcheck", .plain.events = STARTED};
    theatre.sanitizer = (Scene){1, .output = "========= COMPUTE-SANITIZER\n"
                                             "========= Trace/breakpoint trap\n"
                                             "=========     at stop(int *)+0x70 in main.cu:3\n"
                                             "=========     by thread (0,0,0) in block (0,0,0)\n"
                                             "========= \n"
                                             "========= Target application returned an error\n"
                                             "========= ERROR SUMMARY: 1 error\n"};
    const char *text = "__global__ void stop(int *out) {\n    if (!*out) __trap();\n}\n";
    (void)state;
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", text, NULL)), FOUND_GOAL);
    assert_string_equal(theatre.failure.reason, "Trace/breakpoint trap");
    assert_int_equal(theatre.failure.fault.line, 2);
    theatre_close(&theatre);
}

/* memcheck has its finding in the launch of that number. */
static Observation observe_late_finding(void *first_bad, const Request *request) {
    const Strings *words = request->wrapper;
    Observation seen = {.reach = REACHED_RUN};
    bool shows = words != NULL;
    for (size_t i = 0; words && i < words->count; i++) {
        shows &= !string_equal(words->items[i], "--launch-count") ||
                 strtoull(words->items[i + 1], NULL, 10) >= *(uint64_t *)first_bad;
    }
    text_add(&seen.run.output, shows ? BAD_READ(3, "0x55d0c0de0000") : words ? CLEAN : "");
    seen.run.status = words != NULL; /* where it is not checked, the overrun spoils the run */
    return seen;
}

static void the_launch_of_a_finding_is_found(void **state) {
    (void)state;
    const Program *program = testing_program("main.cu", source, NULL);
    Machine machine = {.gpu = {.kind = GPU_REAL, .architecture = "sm_90"}};
    Goal goal = {.error = "memcheck"};
    uint64_t first_bad;
    Failure failure = {0};
    Judge *judge = judge_new(&goal, &machine, (Observer){observe_late_finding, .context = &first_bad});
    assert_int_equal(judge_examine(judge, program, NULL, &failure, NULL), FOUND_GOAL);
    for (first_bad = 1; first_bad < 3000; first_bad += 1 + first_bad / 2) {
        assert_int_equal(judge_find_launch(judge, 1 + first_bad % 9, NULL, &failure), first_bad);
    }
    first_bad = UINT64_MAX;
    assert_int_equal(judge_find_launch(judge, 8, NULL, &failure), 0);
    failure_free(&failure);
    judge_delete(judge);
    program_release(program);
}

#define SCAN_AT(number, line) \
    ",{'event':'launch','site':" #number ",'number':" #number "," LAUNCH_STACK(4, "scan", line) "}"

static Observation observe_second_of_three(void *trace, const Request *request) {
    Observation seen = observe_late_finding(&(uint64_t){2}, request);
    char *events = string_replace(*(const char **)trace, "'", "\"");
    seen.events = request->probe ? json_loads(events, 0, NULL) : NULL;
    seen.probed = request->probe;
    free(events);
    return seen;
}

static void a_finding_belongs_to_the_place_that_launched_it(void **state) {
    (void)state;
    const Program *program = testing_program("main.cu", source, NULL);
    Machine machine = {.gpu = {.kind = GPU_REAL, .architecture = "sm_90"}};
    Goal goal = {.error = "memcheck"};
    const char *events = "[" STARTED SCAN_AT(1, 7) SCAN_AT(2, 8) SCAN_AT(3, 9) "]";
    Failure failure = {0};
    Judge *judge =
        judge_new(&goal, &machine, (Observer){observe_second_of_three, .context = (void *)&events});
    assert_int_equal(judge_examine(judge, program, NULL, &failure, NULL), FOUND_GOAL);
    assert_int_equal(judge_find_launch(judge, 2, NULL, &failure), 2);
    assert_true(judge_adopt(judge, program, NULL, &failure, NULL));
    assert_int_equal(failure_site(&failure)->line, 8);
    const char *const candidates[] = {events, "[" STARTED SCAN_AT(1, 8) "]", "[" STARTED SCAN_AT(1, 7) "]"};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        events = candidates[i];
        Verdict verdict = judge_candidate(judge, program, NULL);
        assert_int_equal(verdict.ruling, i < 2 ? RULED_SAME : RULED_DIFFERENT);
        verdict_free(&verdict);
    }
    failure_free(&failure);
    judge_delete(judge);
    program_release(program);
}

static void an_overrun_keeps_its_allocation_and_an_endless_candidate_is_not_sanitized(void **state) {
    Theatre theatre = {
        .goal.error = "memcheck",
        .plain.events = SCAN_WITH("{'parameter':2,'state':'written','allocated':"
                                  "{'call':'cudaMalloc','order':1,'place':1,'size':8}}") PLACE(1, 6),
        .sanitizer =
            {.status = 1,
             .output =
                 "========= Invalid __global__ read of size 4 bytes\n"
                 "=========     at scan(int)+0x90 in main.cu:2\n"
                 "=========     and is 1 bytes after the nearest allocation at 0x7f00 of size 8 bytes\n"},
        .initcheck.output = CLEAN};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_int_equal(theatre.failure.precursors.count, 1);
    assert_int_equal(theatre.failure.precursors.items->stack.items->line, 6);
    unsigned before = theatre.sanitizer_runs;
    theatre.plain = (Scene){.status = 1, .events = SCAN ",{'event':'stuck'}"};
    assert_ruling(&theatre, "out[n]", "0", RULED_DIFFERENT, NULL);
    assert_int_equal(theatre.sanitizer_runs, before);
    theatre_close(&theatre);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_pinned_to_its_launch_and_statement),
        cmocka_unit_test(a_finding_belongs_to_the_place_that_launched_it),
        cmocka_unit_test(an_overrun_keeps_its_allocation_and_an_endless_candidate_is_not_sanitized),
        cmocka_unit_test(a_wild_address_is_one_fault_under_both_its_codes),
        cmocka_unit_test(the_uploads_behind_a_bad_value_stay),
        cmocka_unit_test(a_deleted_allocation_or_upload_is_refused_before_the_sanitizer_runs),
        cmocka_unit_test(without_a_sanitizer_the_whole_kernel_stays),
        cmocka_unit_test(a_race_keeps_both_of_its_statements),
        cmocka_unit_test(where_initcheck_watches_memory_that_is_not_read_need_not_be_written),
        cmocka_unit_test(a_race_in_a_long_loop_of_launches_is_sought_in_the_first),
        cmocka_unit_test(a_race_is_the_same_however_racecheck_groups_it),
        cmocka_unit_test(a_race_gains_no_write),
        cmocka_unit_test(a_race_between_warps_does_not_become_one_within_a_warp),
        cmocka_unit_test(a_finding_gains_no_second_bug),
        cmocka_unit_test(candidates_have_one_connection_only_where_that_changes_nothing),
        cmocka_unit_test(a_hang_is_that_of_the_kernel_in_flight),
        cmocka_unit_test(a_hang_keeps_where_its_threads_wait),
        cmocka_unit_test(a_kernel_that_is_launched_for_ever_stays_whole),
        cmocka_unit_test(a_nan_is_one_that_is_printed_or_asserted),
        cmocka_unit_test(an_assertion_keeps_the_numbers_that_it_compares),
        cmocka_unit_test(a_wrong_result_keeps_its_check_and_its_numbers),
        cmocka_unit_test(a_check_may_throw_where_a_wrong_result_is_sought),
        cmocka_unit_test(output_unlike_the_controls_is_a_wrong_result),
        cmocka_unit_test(a_trap_is_found_at_its_own_line),
        cmocka_unit_test(any_headline_with_a_place_is_a_finding),
        cmocka_unit_test(a_report_that_was_not_read_whole_is_no_clean_run),
        cmocka_unit_test(the_launch_of_a_finding_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
