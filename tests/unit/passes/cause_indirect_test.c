/* The cause where wrappers and lambdas stand between a fault and its numbers. */
#include "analysis/cause/marks.h"
#include "support/rewriting.h"

static const char text[] = "template <class F> __global__ void each(F f) { f(threadIdx.x); }\n"
                           "template <class F> void forall(F f) { each<<<1, 32>>>(f); }\n"
                           "float *get(int bytes, bool pinned) {\n"
                           "    float *memory;\n"
                           "    int status = !pinned ?\n"
                           "        cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes);\n"
                           "    return memory;\n"
                           "}\n"
                           "void clear(float **rows, int stride) {\n"
                           "    forall([=] __device__(int i) {\n"
                           "        int cell = i * stride + 11;\n"
                           "        (*rows)[cell] = 0;\n"
                           "    });\n"
                           "}\n"
                           "int main() {\n"
                           "    float **rows;\n"
                           "    get(400, false);\n"
                           "    get(800, false);\n"
                           "    clear(rows, 21);\n"
                           "    clear(rows, 31);\n"
                           "}\n";

static void add_site(json_t *recorded, const Source *source, const char *code, size_t length,
                     json_t *samples) {
    uint32_t start = span_of(source, code).start;
    json_array_append_new(recorded, json_pack("{ss ss sI sI so}", "path", source->path, "hash",
                                              hash_name(source->hash).text, "start", (json_int_t)start, "end",
                                              (json_int_t)start + (json_int_t)length, "samples", samples));
}

static json_t *run_from(int time, int line) {
    return json_pack("{si s[{ss ss si} {ss ss si}]}", "time", time, "stack", "function", "get", "file",
                     "a.cu", "line", 5, "function", "main", "file", "a.cu", "line", line);
}

static bool is_cause(const Program *program, const char *code) {
    const Source *source = program->sources.items[0];
    return source_mark_at(source, span_of(source, code).start) == MARK_CAUSE;
}

static void a_lambda_and_a_wrapper_lead_to_the_calls_that_ran_for_the_fault(void **state) {
    const Program *program = testing_program("a.cu", text, NULL);
    const Source *source = program->sources.items[0];
    json_t *recorded = json_array();
    add_site(recorded, source, "cudaMalloc(", strlen("cudaMalloc(&memory, bytes)"),
             json_pack("[oo]", run_from(2, 17), run_from(4, 18)));
    add_site(recorded, source, "bytes) :", strlen("bytes"),
             json_pack("[{si ss} {si ss}]", "time", 1, "value", "400", "time", 3, "value", "800"));
    Frame launch[] = {{"forall", "a.cu", 2, NULL}, {"clear", "a.cu", 10, NULL}, {"main", "a.cu", 19, NULL}};
    Frame making[] = {{"get", "a.cu", 5, NULL}, {"main", "a.cu", 17, NULL}};
    Precursor allocation = {
        .kind = PRECURSOR_ALLOCATION, .call = "cudaMalloc", .size = 400, .stack = {making, 2, 0}};
    Failure failure = {.error = "cudaErrorIllegalAddress",
                       .kernel = "each",
                       .phase = PHASE_KERNEL,
                       .operands = OPERANDS_OF_STATEMENT,
                       .fault = {"operator()", "a.cu", 12, NULL},
                       .stack = {launch, COUNT_OF(launch), 0},
                       .precursors = {&allocation, 1, 0}};
    Analysis *analysis = rewriting_analyse(state, program);
    Cause cause = cause_trace(analysis, &failure, recorded);
    assert_string_equal(cause_start_in_role(&cause, ROOT_ALLOCATION)->values.items[1]->number, "400");
    const Program *marked = marks_apply(&cause);
    assert_true(is_cause(marked, "11;") && is_cause(marked, "21)") && is_cause(marked, "400"));
    assert_false(is_cause(marked, "31)") || is_cause(marked, "800"));
    program_release(marked);
    cause_free(&cause);
    analysis_delete(analysis);
    json_decref(recorded);
    program_release(program);
}

static void a_test_that_breaks_out_of_the_loop_stays(void **state) {
    const Program *program = testing_program("a.cu",
                                             "__global__ void mix(float *out, int frames) {\n"
                                             "    for (int u = 0; u < 4; u++) {\n"
                                             "        if (frames == 77) for (;;) break;\n"
                                             "        if (threadIdx.x >= frames + 55) break;\n"
                                             "        out[threadIdx.x + u] = 0;\n"
                                             "    }\n"
                                             "}\n"
                                             "int main() { mix<<<1, 32>>>(0, 8); }\n",
                                             NULL);
    Frame launch = {"main", "a.cu", 8, NULL};
    Failure failure = {.error = "memcheck",
                       .kernel = "mix",
                       .phase = PHASE_KERNEL,
                       .operands = OPERANDS_OF_STATEMENT,
                       .fault = {"mix", "a.cu", 5, NULL},
                       .stack = {&launch, 1, 0}};
    Analysis *analysis = rewriting_analyse(state, program);
    Cause cause = cause_trace(analysis, &failure, NULL);
    const Program *marked = marks_apply(&cause);
    assert_true(is_cause(marked, "55"));
    assert_false(is_cause(marked, "77"));
    program_release(marked);
    cause_free(&cause);
    analysis_delete(analysis);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lambda_and_a_wrapper_lead_to_the_calls_that_ran_for_the_fault),
        cmocka_unit_test(a_test_that_breaks_out_of_the_loop_stays),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
