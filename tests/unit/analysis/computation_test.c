/* What stays of a kernel that hangs, and which passes may touch that. */
#include "support/rewriting.h"

#include "analysis/guard/policy.h"
#include "analysis/guard/status_checks.h"
#include "analysis/text/bodies.h"
#include "analysis/text/loops.h"

static const char spinning[] =
    "#define CHECK(call) if (call) return 1\n"
    "#define SETTLE(call) if (call || cudaDeviceSynchronize()) return 1\n"
    "__device__ void meet() { __syncthreads(); }\n"
    "__device__ float twice(float x) { return 2 * x; }\n"
    "__global__ void scan(float *out, int *done, int n) {\n"
    "    int warp = threadIdx.x / 32;\n"
    "    if (warp > 9) return;\n"
    "    float sum = 0;\n"
    "    for (int i = 0; i < 8; i++) sum += twice(out[i]);\n"
    "    if (warp < n) meet();\n"
    "    while (atomicAdd(done, 0) != n) {\n"
    "        sum++;\n"
    "    }\n"
    "    if (warp) *done = warp;\n"
    "    *out = sum;\n"
    "}\n"
    "__global__ void release(int *done) { *done = 7; }\n"
    "int main() {\n"
    "    float *out;\n"
    "    int *done, count = 5;\n"
    "    CHECK(cudaMalloc(&out, 32));\n"
    "    CHECK(cudaMalloc(&done, 4));\n"
    "    SETTLE(cudaMemset(done, 0, 4));\n"
    "    scan<<<1, 256>>>(out, done, count);\n"
    "    release<<<1, 1, 0, cudaStreamPerThread>>>(done); release<<<2, 2>>>(done);\n"
    "    cudaDeviceSynchronize();\n"
    "    cudaFree(done);\n"
    "}\n"
    "template <class T> int make(T *&p) { CHECK(cudaMalloc(&p, sizeof(T))); return 0; }\n";

static Frame launch = {"main", "a.cu", 24, NULL}, in_loop = {NULL, "a.cu", 12, NULL};
static const Failure hang = {.error = "hang",
                             .kernel = "scan",
                             .phase = PHASE_KERNEL,
                             .traits = TRAIT_NEVER_ENDS,
                             .guard = GUARD_WAITS,
                             .stack = {&launch, 1, 1},
                             .waits = {&in_loop, 1, 1}};

static void assert_guards(void **state, const char *text, const Failure *failure, const char *const *kept,
                          const char *const *free) {
    const Program *program = testing_program("a.cu", text, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    assert_guarded(analysis, failure, kept, free);
    analysis_delete(analysis);
    program_release(program);
}

static void a_hang_keeps_what_decides_whether_its_threads_go_on(void **state) {
    assert_guards(state, spinning, &hang,
                  (const char *[]){"atomicAdd", "*done = warp", "threadIdx.x / 32", "warp > 9", "meet();",
                                   "__syncthreads", "count = 5", "cudaMemset", "256", "release<<<",
                                   "*done = 7", NULL},
                  (const char *[]){"sum++", "i < 8", "2 * x", "*out = sum", "cudaMalloc(&out", "cudaFree",
                                   "release<<<2", NULL});
}

static void a_function_that_waits_keeps_only_the_fields_arguments_and_results_that_count(void **state) {
    static const char chained[] =
        "struct State { int done, total, tickets; };\n"
        "__device__ int take(State *s, int step) { __syncthreads(); return s->tickets += step; }\n"
        "__device__ int chain(volatile State *s, int tile, int sum) {\n"
        "    while (s->done != tile) {}\n"
        "    int before = s->total;\n"
        "    s->total = before + sum;\n"
        "    s->done = tile;\n"
        "    return before;\n"
        "}\n"
        "__global__ void scan(State *state, int *data, int stride) {\n"
        "    int ticket = take(state, stride), value = 1;\n"
        "    int own = data[3];\n"
        "    int base = chain(state, ticket, own);\n"
        "    data[0] = base;\n"
        "}\n"
        "int main() { State *zeroed; int *values; int gap = 2;\n"
        "    cudaMalloc(&values, 64);\n"
        "    scan<<<2, 1>>>(zeroed, values, gap);\n"
        "}\n";
    Failure failure = hang;
    failure.stack.items = &(Frame){"main", "a.cu", 18, NULL};
    failure.waits.items = &(Frame){NULL, "a.cu", 4, NULL};
    assert_guards(
        state, chained, &failure,
        (const char *[]){"volatile", "s->done = tile", "s->tickets += step", "int ticket =", "gap = 2", NULL},
        (const char *[]){"int before = s->total", "before + sum", ", int sum", "return before;",
                         "int base =", ", own", "data[3]", "data[0]", "cudaMalloc", ", values", NULL});
}

static void what_a_loop_waits_for_stays_however_it_is_written(void **state) {
    static const struct {
        const char *functions, *wait, *release, *kept;
    } cases[] = {
        {"__device__ bool more(const int *n) { __syncthreads(); return *n > 0; }", "while (more(a)) {}",
         "*a -= 1;", "*a -= 1"},
        {"__device__ int come(int *n) { __threadfence(); return atomicAdd(n, 1); }", "while (*a) {}",
         "come(a);", "atomicAdd"},
        {"#define LOCK(m) while (atomicCAS(m, 0, 1)) {}", "for (int i = 0; i < 2; i++) { \nLOCK(a); }",
         "*a = 0;", "*a = 0"},
        {"union U { int word; struct { int status; } f; };",
         "U u{}; do { u.word = *a; } while (!u.f.status);", "*a = 3;", "*a = 3"},
        {"", "while (*b) {}", "*c = 4;", "*c = 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = string_format(
            "%s\n__global__ void scan(int *a, int *b, int *c) {\n%s%s\n%s\nint idle = 1; }\n"
            "int main() { int *x, *y; scan<<<2, 1>>>(x, y, y + 1); }\n",
            cases[i].functions, strchr(cases[i].wait, '\n') ? "" : "\n", cases[i].wait, cases[i].release);
        Failure failure = hang;
        failure.stack.items = &(Frame){"main", "a.cu", 7, NULL};
        failure.waits.items = &(Frame){NULL, "a.cu", 4, NULL};
        assert_guards(state, text, &failure, (const char *[]){cases[i].kept, NULL},
                      (const char *[]){"idle = 1", NULL});
        free(text);
    }
}

static void host_code_that_only_reads_the_inputs_or_takes_a_result_is_free(void **state) {
    static const char text[] =
        "#include <vector>\n"
        "struct Buffer { int *p; explicit Buffer(int n); Buffer(std::vector<int> &from); };\n"
        "__global__ void scan(int *done) {\n"
        "    while (*done) {} }\n"
        "int run(std::vector<int> &flags) {\n"
        "    Buffer spare(77), done(flags), thief(flags), other(88);\n"
        "    scan<<<1, 1>>>(done.p); return 0; }\n"
        "int main() { std::vector<int> flags(2), copies, earlier;\n"
        "    flags.back() = 5; flags[0] += 6;\n"
        "    copies.push_back(flags.back()); int first = flags[1];\n"
        "    int failures = run(earlier);\n"
        "    failures += run(flags); }\n";
    Failure failure = hang;
    failure.stack = (Frames){(Frame[]){{"run", "a.cu", 7, NULL}, {"main", "a.cu", 12, NULL}}, 2, 2};
    failure.waits.items = &(Frame){NULL, "a.cu", 4, NULL};
    assert_guards(state, text, &failure,
                  (const char *[]){"done(flags)", "thief(flags)", "() = 5", "+= 6", "run(flags)", NULL},
                  (const char *[]){"spare(77),", ", other(88)", "push_back", "flags[1]", "run(earlier)",
                                   "failures +=", NULL});
}

static void a_kernel_that_is_given_a_handles_memory_may_write_it(void **state) {
    static const char text[] =
        "struct Buffer { int *data() const; }; struct Queue { int *slots; };\n"
        "__global__ void seed(int *p) { *p = 11; } __global__ void push(Queue q) { *q.slots = 22; }\n"
        "__global__ void scan(int *done, Queue queue) {\n"
        "    while (*done != *queue.slots) {} }\n"
        "__global__ void look(const int *p) { int idle = *p + 33; }\n"
        "void run(const Buffer &done, const Queue queue) {\n"
        "    seed<<<1, 1>>>(done.data()); push<<<1, 1>>>(queue); look<<<1, 1>>>(done.data());\n"
        "    scan<<<1, 1>>>(done.data(), queue); }\n";
    Failure failure = hang;
    failure.stack = (Frames){&(Frame){"run", "a.cu", 8, NULL}, 1, 1};
    failure.waits.items = &(Frame){NULL, "a.cu", 4, NULL};
    assert_guards(state, text, &failure, (const char *[]){"= 11", "= 22", NULL},
                  (const char *[]){"+ 33", NULL});
}

static void what_a_stuck_shuffle_hands_on_counts_only_where_its_result_does(void **state) {
    for (int steers = 0; steers < 2; steers++) {
        char *text = string_format("__global__ void scan(const int *in) { int best = 0;\n"
                                   "    best += in[11]; int rows = 0; rows += in[22];\n"
                                   "    if (threadIdx.x < rows) {\n"
                                   "        int other = __shfl_down_sync(~0u, best, 1);\n"
                                   "        if (%s) return; }\n"
                                   "    __syncthreads(); }\n"
                                   "void run(int *in) { scan<<<1, 32>>>(in); }\n",
                                   steers ? "other" : "rows > 9");
        Failure failure = hang;
        failure.stack = (Frames){&(Frame){"run", "a.cu", 7, NULL}, 1, 1};
        failure.waits.items = &(Frame){NULL, "a.cu", 4, NULL};
        assert_guards(state, text, &failure,
                      (const char *[]){"22", "__shfl_down_sync", steers ? "11" : NULL, NULL},
                      (const char *[]){steers ? NULL : "11", NULL});
        free(text);
    }
}

static bool may_unwrap(Analysis *analysis, const char *statement, const char *call) {
    const Source *source = analysis_program(analysis)->sources.items[0];
    const Piece pieces[] = {{.source = source, .span = span_of(source, call)}, {.text = ";"}};
    Edit edit = {.path = "a.cu", .span = span_of(source, statement), .pieces = pieces, .piece_count = 2};
    return policy_allows(analysis, &hang, (EditGroup){&edit, 1, PRESERVES_NOTHING});
}

static void a_test_of_a_status_can_go_unless_it_waits(void **state) {
    const Program *program = testing_program("a.cu", spinning, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    assert_true(may_unwrap(analysis, "CHECK(cudaMalloc(&done, 4));", "cudaMalloc(&done, 4)"));
    const Source *source = program->sources.items[0];
    const Piece in_template[] = {{.source = source, .span = span_of(source, "cudaMalloc(&p, sizeof(T))")},
                                 {.text = ";"}};
    assert_true(
        edit_only_drops_status_check(analysis, source,
                                     &(Edit){.span = span_of(source, "CHECK(cudaMalloc(&p, sizeof(T)));"),
                                             .pieces = in_template,
                                             .piece_count = 2}));
    assert_false(may_unwrap(analysis, "SETTLE(cudaMemset(done, 0, 4));", "cudaMemset(done, 0, 4)"));
    assert_false(may_unwrap(analysis, "if (warp < n) meet();", "meet()"));
    analysis_delete(analysis);
    program_release(program);
}

static bool may_become_one(void **state, const char *body, const char *number) {
    char *text = string_format("__global__ void k(int *p) { %s }\nint main() { k<<<7, 32>>>(0); }\n", body);
    const Program *program = testing_program("a.cu", text, NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    Edit edit = {.path = "a.cu",
                 .span = span_of(program->sources.items[0], number),
                 .pieces = &(Piece){.text = "1"},
                 .piece_count = 1};
    bool may =
        policy_allows(analysis, &(Failure){.phase = PHASE_KERNEL}, (EditGroup){&edit, 1, PRESERVES_NOTHING});
    analysis_delete(analysis);
    program_release(program);
    free(text);
    return may;
}

static void a_block_keeps_the_lanes_that_a_shuffle_reads(void **state) {
    assert_false(may_become_one(state, "*p = __shfl_xor_sync(~0u, *p, 16);", "32"));
    assert_true(may_become_one(state, "*p = __shfl_xor_sync(~0u, *p, 16);", "7"));
    assert_true(may_become_one(state, "*p = 0;", "32"));
}

static void loops_are_found_by_their_tokens(void **state) {
    static const char text[] = "for (;;) if (a) b(); else do { while (c) d(); e(); } while (f); g();";
    static const struct {
        const char *call;
        size_t loops;
    } cases[] = {{"b()", 1}, {"d()", 3}, {"e()", 2}, {"(f)", 2}, {"g()", 0}};
    const Source *source = source_new("a.cu", SOURCE_CODE, text, strlen(text));
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Spans loops = loops_around(source, span_of(source, cases[i].call));
        assert_int_equal(loops.count, cases[i].loops);
        array_free(&loops);
    }
    source_release(source);
}

static const char racing[] = "#define SUM(x) sum_up(x)\n"
                             "__device__ int sum_up(int *tile) {\n"
                             "    __syncwarp();\n"
                             "    return tile[0];\n"
                             "}\n"
                             "struct Step { __device__ int operator()(int *tile) { return SUM(tile); } };\n"
                             "__global__ void __launch_bounds__(64) scan(int *out) {\n"
                             "    __shared__ int tile[64];\n"
                             "    __syncthreads(); /* once */\n"
                             "    for (int i = 0; i < 4; i++) {\n"
                             "        tile[threadIdx.x] = i; __syncthreads(/* each turn */);\n"
                             "        out[i] = Step()(tile);\n"
                             "    }\n"
                             "}\n"
                             "__global__ void other(int *out) { for (;;) __syncthreads(/* elsewhere */); }\n";

static void a_race_keeps_the_barriers_that_order_its_statements(void **state) {
    assert_guards(state, racing,
                  &(Failure){.kernel = "scan",
                             .phase = PHASE_KERNEL,
                             .traits = TRAIT_RACES,
                             .guard = GUARD_STATEMENT,
                             .fault = {.file = "a.cu", .line = 4}},
                  (const char *[]){"__syncwarp", "__syncthreads(/* each", NULL},
                  (const char *[]){"__syncthreads(); /* once", "__syncthreads(/* elsewhere", "i < 4", NULL});
}

static void a_race_keeps_the_barriers_on_its_way_with_their_tests(void **state) {
    assert_guards(state,
                  "__device__ void order(int &a, int &b) {\n"
                  "    a = b;\n"
                  "}\n"
                  "__device__ void count(int *n) { ++*n; }\n"
                  "__device__ void sort(int *items, int stride) {\n"
                  "    order(items[threadIdx.x], items[stride]);\n"
                  "    count(items + 9);\n"
                  "    if (stride > 64) __syncthreads(/* wide */); else __syncwarp();\n"
                  "}\n"
                  "__global__ void rank(int *items) {\n"
                  "    __syncthreads(/* before */);\n"
                  "    sort(items, 64);\n"
                  "    __syncthreads(/* between */);\n"
                  "    __syncthreads(/* again */);\n"
                  "    sort(items, 32);\n"
                  "    items[0] = 1;\n"
                  "    __syncthreads(/* after */);\n"
                  "}\n",
                  &(Failure){.kernel = "rank",
                             .phase = PHASE_KERNEL,
                             .traits = TRAIT_RACES,
                             .guard = GUARD_STATEMENT,
                             .fault = {.file = "a.cu", .line = 2}},
                  (const char *[]){"stride > 64", "__syncthreads(/* wide", "__syncwarp",
                                   "__syncthreads(/* between", NULL},
                  (const char *[]){"__syncthreads(/* before", "__syncthreads(/* again",
                                   "__syncthreads(/* after", "count(items", "order(items", NULL});
}

static void a_kernel_reaches_a_line_through_classes_and_macros(void **state) {
    (void)state;
    const Program *program = testing_program("a.cu", racing, NULL);
    const Source *source = program->sources.items[0];
    NamedBodies bodies = named_bodies_of(program);
    assert_true(named_bodies_may_reach(&bodies, "scan", source, source_line(source, 4)));
    assert_false(named_bodies_may_reach(&bodies, "other", source, source_line(source, 4)));
    assert_true(named_bodies_may_reach(&bodies, "of_a_library", source, source_line(source, 4)));
    array_free(&bodies);
    program_release(program);
}

static void no_variable_or_host_function_leads_a_kernel_further(void **state) {
    (void)state;
    const Program *program =
        testing_program("a.cu",
                        "__device__ void sum(int *p) { *p = 1; }\n"
                        "__global__ void scan(int *p) { sum(p); }\n"
                        "void load(int *p) { scan<<<1, 1>>>(p); }\n"
                        "__global__ void blur(int *p) { int sum = tile.load(); *p = sum; }\n",
                        NULL);
    const Source *source = program->sources.items[0];
    NamedBodies bodies = named_bodies_of(program);
    assert_true(named_bodies_may_reach(&bodies, "scan", source, source_line(source, 1)));
    assert_false(named_bodies_may_reach(&bodies, "blur", source, source_line(source, 1)));
    array_free(&bodies);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hang_keeps_what_decides_whether_its_threads_go_on),
        cmocka_unit_test(a_function_that_waits_keeps_only_the_fields_arguments_and_results_that_count),
        cmocka_unit_test(what_a_loop_waits_for_stays_however_it_is_written),
        cmocka_unit_test(host_code_that_only_reads_the_inputs_or_takes_a_result_is_free),
        cmocka_unit_test(a_kernel_that_is_given_a_handles_memory_may_write_it),
        cmocka_unit_test(what_a_stuck_shuffle_hands_on_counts_only_where_its_result_does),
        cmocka_unit_test(a_test_of_a_status_can_go_unless_it_waits),
        cmocka_unit_test(a_block_keeps_the_lanes_that_a_shuffle_reads),
        cmocka_unit_test(loops_are_found_by_their_tokens),
        cmocka_unit_test(a_race_keeps_the_barriers_that_order_its_statements),
        cmocka_unit_test(no_variable_or_host_function_leads_a_kernel_further),
        cmocka_unit_test(a_race_keeps_the_barriers_on_its_way_with_their_tests),
        cmocka_unit_test(a_kernel_reaches_a_line_through_classes_and_macros),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
