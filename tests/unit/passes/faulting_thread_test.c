/* The lines that end in `//` are those of the slice; `///` tells which of them faults. */
#include "support/rewriting.h"

static void assert_form(void **state, size_t form, const char *text, const char *expected) {
    Failure failure = {.phase = PHASE_KERNEL};
    uint32_t line = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++, line++) {
        if (at[-1] == '/') {
            array_push(&failure.slice, {.file = "a.cu", .line = line});
            failure.fault = at[-3] == '/' ? *array_last(&failure.slice) : failure.fault;
        }
    }
    const Program *program = testing_program("a.cu", text, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    const Program *cut = proposing_pick(
        "faulting-thread",
        (PassInput){.program = program_retain(program), .analysis = analysis, .failure = &failure}, form);
    assert_non_null(cut);
    assert_tokens_equal(cut->sources.items[0], expected);
    analysis_delete(rewriting_analyse(state, cut));
    program_release(cut);
    analysis_delete(analysis);
    program_release(program);
    array_free(&failure.slice);
}

static void the_slice_stays_with_its_declarations_and_ways_out(void **state) {
    assert_form(state, 0,
                "__global__ void other(int *p) { p[0] = 2; }\n"
                "__global__ void k(int *p, int n) {\n"
                "  int i = threadIdx.x, bare;\n"
                "  float idle = 3;\n"
                "  bare = 4;\n"
                "  if (i >= n) //\n"
                "    return;\n"
                "#pragma unroll\n"
                "  for (int j = 0; j < 4; j++) idle += j;\n"
                "  p[i * n] = bare; //\n"
                "  p[0] = idle;\n"
                "}\n",
                "__global__ void other(int *p) {}"
                "__global__ void k(int *p, int n) { int i = threadIdx.x, bare; bare = 4;"
                "  if (i >= n) return; p[i * n] = bare; }");
}

static void a_later_form_keeps_a_reader_of_what_is_loaded(void **state) {
    static const char text[] = "__global__ void k(int *p, int n) {\n"
                               "  int seen = p[n]; //\n"
                               "  p[1] = 7;\n"
                               "  int twice = seen * 2;\n"
                               "  p[2] = twice;\n"
                               "}\n";
    assert_form(state, 0, text,
                "__device__ float loaded_value[64];"
                "__global__ void k(int *p, int n) { int seen = p[n]; loaded_value[0] = seen; }");
    assert_form(
        state, 0,
        "struct Row { int a[99]; };\n__global__ void k(Row *p) {\n  Row seen = p[9]; //\n  p[1] = seen;\n}\n",
        "struct Row { int a[99]; }; __device__ float loaded_value[64]; __global__ void k(Row *p) {"
        "Row seen = p[9]; memcpy(loaded_value, &seen, min(sizeof seen, sizeof loaded_value)); }");
    assert_form(state, 1, text,
                "__global__ void k(int *p, int n) { int seen = p[n]; int twice = seen * 2; p[2] = twice; }");
}

static void a_long_function_beside_the_slice_keeps_only_its_last_result(void **state) {
#define PROBES "for (int i = 0; i < 9; i++) { if (p[i] == key) return Found(i); p[i] += key * i; }"
    static const char text[] =
        "struct Found { __device__ Found(int at) : at(at) {} int at; };\n"
        "__device__ Found find(int *p, int key) { int none = -1;" PROBES PROBES "return Found(none); }\n"
        "__global__ void k(int *p, Found *out) {\n"
        "  Found found = find(p, 7);\n"
        "  *out = found; ///\n"
        "}\n";
    assert_form(state, 0, text,
                "struct Found { __device__ Found(int at) : at(at) {} int at; };"
                "__device__ Found find(int *p, int key) { int none = -1; return Found(none); }"
                "__global__ void k(int *p, Found *out) { Found found = find(p, 7); *out = found; }");
}

static void a_lambda_for_the_device_is_cut_and_its_host_is_not(void **state) {
    assert_form(
        state, 0,
        "template <class F> __global__ void each(F f) { f(threadIdx.x); } //\n"
        "void fill(int *p, int n) {\n"
        "  int idle = n;\n"
        "  auto body = [=] __device__(int t) {\n"
        "    int at = t * n;\n"
        "    int other = idle + 1;\n"
        "    p[at] = 1; //\n"
        "    p[0] = other;\n"
        "  };\n"
        "  each<<<1, 1>>>(body);\n"
        "}\n",
        "template <class F> __global__ void each(F f) { f(threadIdx.x); }"
        "void fill(int *p, int n) { int idle = n;"
        "  auto body = [=] __device__(int t) { int at = t * n; p[at] = 1; }; each<<<1, 1>>>(body); }");
}

static void a_call_without_a_line_of_its_own_stays(void **state) {
    assert_form(state, 0,
                "__device__ void poke(int *p) { p[99] = 1; } //\n"
                "__global__ void k(int *p) { //\n"
                "  poke(p);\n"
                "  p[0] = 2;\n"
                "}\n",
                "__device__ void poke(int *p) { p[99] = 1; } __global__ void k(int *p) { poke(p); }");
}

static void a_load_in_a_test_still_decides_something(void **state) {
    static const char text[] = "__global__ void k(int *p, int *labels, int u) {\n"
                               "  int *own = &labels[u]; //\n"
                               "  int sum = p[0];\n"
                               "  if (own[1] == 3) ///\n"
                               "    sum -= 2;\n"
                               "  p[1] = sum;\n"
                               "}\n";
    assert_form(state, 0, text,
                "__device__ float loaded_value[64]; __global__ void k(int *p, int *labels, int u) {"
                "int *own = &labels[u]; if (own[1] == 3) loaded_value[0] = 1; }");
}

static void a_loop_still_ends_once_the_fault_is_mended(void **state) {
    assert_form(state, 0,
                "__device__ void step(int *at);\n"
                "__global__ void k(int *p, int at) {\n"
                "  do {\n"
                "    p[at] = 1; //\n"
                "    step(&at);\n"
                "  } while (at);\n"
                "}\n",
                "__device__ void step(int *at);"
                "__global__ void k(int *p, int at) { do { p[at] = 1; break; } while (at); }");
}

static void an_overload_that_the_thread_did_not_take_goes(void **state) {
    assert_form(state, 0,
                "struct Map {\n"
                "  template <class T> __device__ void put(T *p) { p[0] = 1; }\n"
                "  template <class T> __device__ void put(T *p, int at) { p[at] = 2; } //\n"
                "};\n"
                "template <class M> __global__ void k(M map, int *p) { map.put(p, 9); } //\n",
                "struct Map { template <class T> __device__ void put(T *p, int at) { p[at] = 2; } };"
                "template <class M> __global__ void k(M map, int *p) { map.put(p, 9); }");
}

static void a_race_keeps_its_two_statements_and_the_barrier_of_its_loop(void **state) {
    const Program *program = testing_program("a.cu",
                                             "__global__ void k(float *out) { __shared__ float tile[64];\n"
                                             "float part[4], sum = 0; for (int i = 0; i < 2; i++) {\n"
                                             "tile[threadIdx.x] = 1;\n"
                                             "*(float2 *)&part[0] = *(float2 *)&tile[2];\n"
                                             "sum += part[0] * part[1];\n"
                                             "__syncthreads(); }\n"
                                             "*out = sum; }\n",
                                             NULL);
    Failure failure = {.phase = PHASE_KERNEL,
                       .kernel = "k",
                       .guard = GUARD_STATEMENT,
                       .traits = TRAIT_RACES,
                       .fault = {.file = "a.cu", .line = 3},
                       .partner = {.file = "a.cu", .line = 4}};
    Analysis *analysis = rewriting_analyse(state, program);
    const Program *cut = proposing_pick(
        "faulting-thread",
        (PassInput){.program = program_retain(program), .analysis = analysis, .failure = &failure}, 0);
    assert_non_null(cut);
    assert_tokens_equal(
        cut->sources.items[0],
        "__device__ float loaded_value[64]; __global__ void k(float *out) { __shared__ float tile[64];"
        "float part[4], sum = 0; for (int i = 0; i < 2; i++) { tile[threadIdx.x] = 1;"
        "*(float2 *)&part[0] = *(float2 *)&tile[2];"
        "memcpy(loaded_value, &part, min(sizeof part, sizeof loaded_value)); __syncthreads(); } }");
    program_release(cut);
    analysis_delete(analysis);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slice_stays_with_its_declarations_and_ways_out),
        cmocka_unit_test(a_later_form_keeps_a_reader_of_what_is_loaded),
        cmocka_unit_test(a_long_function_beside_the_slice_keeps_only_its_last_result),
        cmocka_unit_test(a_lambda_for_the_device_is_cut_and_its_host_is_not),
        cmocka_unit_test(a_call_without_a_line_of_its_own_stays),
        cmocka_unit_test(a_load_in_a_test_still_decides_something),
        cmocka_unit_test(a_loop_still_ends_once_the_fault_is_mended),
        cmocka_unit_test(a_race_keeps_its_two_statements_and_the_barrier_of_its_loop),
        cmocka_unit_test(an_overload_that_the_thread_did_not_take_goes),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
