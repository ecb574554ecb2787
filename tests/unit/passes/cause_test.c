/* Without recorded values, the text alone decides what the cause is. That is how device code is traced. */
#include "analysis/cause/marks.h"
#include "analysis/guard/loops.h"
#include "analysis/guard/policy.h"
#include "analysis/instrument/packed_launch.h"
#include "base/file.h"
#include "program/store.h"
#include "support/rewriting.h"

static const Program *marked(void **state, const char *text, const Failure *failure) {
    const Program *program = testing_program("a.cu", text, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Cause cause = cause_trace(analysis, failure, NULL);
    assert_true(cause.roots.count > 0);
    const Program *result = marks_apply(&cause);
    cause_free(&cause);
    analysis_delete(analysis);
    program_release(program);
    return result;
}

static Mark mark_of(const Program *program, const char *text) {
    const Source *source = program->sources.items[0];
    return source_mark_at(source, span_of(source, text).start);
}

static const char heap[] = "#include <cassert>\n"
                           "constexpr int side = 64; struct Hit { float depth; };\n"
                           "__global__ void trace(int **rows, int layers) {\n"
                           "    int unrelated = 7;\n"
                           "    int *hits = (int *)malloc(side * layers * sizeof(Hit));\n"
                           "    if (threadIdx.x == 0) assert(hits != nullptr);\n"
                           "    rows[unrelated] = hits;\n"
                           "}\n"
                           "int main() {\n"
                           "    int blocks = 192;\n"
                           "    trace<<<blocks, 1>>>(nullptr, 16);\n"
                           "}\n";

static Frame launch[] = {{"main", "a.cu", 11, NULL}};
static const Failure failed_assertion = {.error = "cudaErrorAssert",
                                         .kernel = "trace",
                                         .phase = PHASE_KERNEL,
                                         .operands = OPERANDS_OF_STATEMENT,
                                         .fault = {"trace", "a.cu", 6, NULL},
                                         .stack = {launch, COUNT_OF(launch), 0}};

static void a_fault_is_traced_out_of_its_kernel(void **state) {
    const Program *program = marked(state, heap, &failed_assertion);
    assert_int_equal(mark_of(program, "malloc"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "64"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "16"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "depth"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "threadIdx"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "hits !="), MARK_LINK);
    assert_int_equal(mark_of(program, "7"), MARK_NONE);
    assert_int_equal(mark_of(program, "192"), MARK_NONE);
    program_release(program);
}

static void a_move_before_the_failing_read_is_part_of_the_cause(void **state) {
    static const char text[] = "#include <utility>\n"
                               "struct Row { int *cells; Row(); Row(Row &&); }; void keep(Row);\n"
                               "int first(Row row, Row other) {\n"
                               "    keep(std::move(other));\n"
                               "    keep((Row)std::move(row));\n"
                               "    return row.cells[0];\n"
                               "}\n";
    Frame crash[] = {{"first", "a.cu", 6, NULL}};
    const Program *program = marked(state, text,
                                    &(Failure){.error = "signal",
                                               .call = "SIGSEGV",
                                               .phase = PHASE_HOST,
                                               .operands = OPERANDS_OF_STATEMENT,
                                               .stack = {crash, COUNT_OF(crash), 0}});
    assert_int_equal(mark_of(program, "move(row)"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "move(other)"), MARK_NONE);
    program_release(program);
}

static bool allows(Analysis *analysis, const char *text, const Piece *pieces, size_t count,
                   Preserves preserves) {
    const Source *source = analysis_program(analysis)->sources.items[0];
    Edit edit = {.kind = EDIT_REPLACE,
                 .path = source->path,
                 .span = span_of(source, text),
                 .pieces = pieces,
                 .piece_count = count};
    return policy_allows(analysis, &(Failure){.phase = PHASE_UNKNOWN}, (EditGroup){&edit, 1, preserves});
}

static void the_cause_may_move_but_is_neither_cut_nor_folded_nor_doubled(void **state) {
    const Program *program = marked(state, heap, &failed_assertion);
    const Source *source = program->sources.items[0];
    Analysis *analysis = rewriting_analyse(state, program);
    Piece product = {.source = source, .span = span_of(source, "side * layers")},
          twice[] = {product, product};
    assert_true(allows(analysis, "rows[unrelated] = hits;", NULL, 0, PRESERVES_NOTHING));
    assert_true(allows(analysis, "side * layers", &product, 1, PRESERVES_NOTHING));
    assert_false(allows(analysis, "side * layers", twice, 2, PRESERVES_EFFECTS));
    assert_false(allows(analysis, "side * layers", &(Piece){.text = "1024"}, 1, PRESERVES_EFFECTS));
    assert_false(allows(analysis, "hits !", &(Piece){.text = "0 !"}, 1, PRESERVES_NOTHING));
    assert_false(
        policy_allows(analysis, &failed_assertion,
                      (EditGroup){&(Edit){.kind = EDIT_REMOVE_FILE, .path = "a.cu"}, 1, PRESERVES_NOTHING}));
    analysis_delete(analysis);
    program_release(program);
}

static void marks_follow_their_text_through_edits_and_the_store(void **state) {
    const Program *program = marked(state, heap, &failed_assertion);
    Edit edit = {.kind = EDIT_REPLACE,
                 .path = "a.cu",
                 .span = span_of(program->sources.items[0], "int unrelated = 7;"),
                 .piece_count = 0};
    const Program *edited = program_apply(program, &edit, 1);
    char *store = folder_make_unique("/tmp/cured-test-", NULL);
    json_t *json = program_store(edited, store, NULL);
    const Program *loaded = program_load(json, store, NULL);
    assert_int_equal(mark_of(loaded, "malloc"), MARK_CAUSE);
    assert_int_equal(mark_of(loaded, "192"), MARK_NONE);
    json_decref(json);
    folder_remove(store);
    free(store);
    program_release(loaded);
    program_release(edited);
    program_release(program);
}

static const Program *first_restated(void **state, const char *pass, const char *text,
                                     const Failure *failure) {
    const Program *program = marked(state, text, failure);
    Analysis *analysis = rewriting_analyse(state, program);
    const Program *restated = proposing_pick(
        pass, (PassInput){.program = program_retain(program), .analysis = analysis, .failure = failure}, 0);
    assert_non_null(restated);
    analysis_delete(analysis);
    program_release(program);
    return restated;
}

static void assert_restates(void **state, const char *pass, const char *text, const Failure *failure,
                            const char *expected) {
    const Program *restated = first_restated(state, pass, text, failure);
    assert_tokens_equal(restated->sources.items[0], expected);
    program_release(restated);
}

static void a_launch_keeps_the_expressions_behind_its_bad_dimension(void **state) {
    Frame stack[] = {{"run", "a.cu", 5, NULL}, {"main", "a.cu", 7, NULL}};
    assert_restates(state, "restated-cause",
                    "#define WARP 32\n"
                    "__global__ void fill(float *out) { *out = 1; }\n"
                    "struct Shape { int rows = 9, columns = 40; };\n"
                    "void run(Shape shape, int warps) {\n"
                    "    fill<<<shape.rows, warps * WARP>>>(nullptr);\n"
                    "}\n"
                    "int main() { Shape shape; run(shape, shape.columns); }\n",
                    &(Failure){.call = "cudaLaunchKernel",
                               .kernel = "fill",
                               .phase = PHASE_HOST,
                               .operands = OPERAND_BLOCK,
                               .stack = {stack, COUNT_OF(stack), 0}},
                    "#define WARP 32\n__global__ void fill() {}\n"
                    "int main() { int columns = 40; int warps = columns; fill<<<1, warps * WARP>>>(); }");
}

static void a_number_is_followed_through_a_library_into_a_constructor(void **state) {
    static const char *const makers[] = {
        "auto tile = std::make_unique<Tile>(1, rows); run(*tile);",
        "std::vector<Tile> all; all.emplace_back(1, rows); run(all[0]);",
        "std::vector<Tile> all; all.emplace(all.end(), 1, rows); run(all[0]);",
    };
    Frame stack[] = {{"run", "a.cu", 6, NULL}, {"main", "a.cu", 8, NULL}};
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        char *text = string_format(
            "#include <memory>\n#include <vector>\n__global__ void fill() {}\n"
            "struct Tile { Tile(int w, int tileRows) : rows_(tileRows) {} int rows_; dim3 step{2, 2}; };\n"
            "struct Other { Other(int, int); };\n"
            "void run(Tile &tile) { fill<<<tile.rows_ / tile.step.y * tile.step.x, 1>>>(); }\n"
            "int main() { int rows = 3 >> 2; std::make_shared<Other>(5, 6);\n%s }\n",
            makers[i]);
        assert_restates(
            state, "restated-cause", text,
            &(Failure){.call = "cudaLaunchKernel",
                       .kernel = "fill",
                       .phase = PHASE_HOST,
                       .operands = OPERAND_GRID,
                       .stack = {stack, COUNT_OF(stack), 0}},
            "__global__ void fill() {}\n"
            "int main() { int rows_ = 3 >> 2; dim3 step{2, 2}; fill<<<rows_ / step.y * step.x, 1>>>(); }");
        free(text);
    }
}

/* The statement that faults is on line 3 and the launch on line 6. `expected` is NULL for no proposal. */
static void assert_kernel_restated(void **state, const char *before, const char *statement,
                                   const char *expected) {
    char *text = string_format("#include <cassert>\n__global__ void k(float *out, float *in, int n) { %s\n"
                               "%s\nout[0] = 7; }\n"
                               "int main() { int n = 1000; float *a, *b; cudaMalloc(&a, n); "
                               "cudaMalloc(&b, n * sizeof(float));\nk<<<4, 256>>>(a, b, n);\n}\n",
                               before, statement);
    Frame stack[] = {{"main", "a.cu", 6, NULL}};
    Failure failure = {.error = "cudaErrorIllegalAddress",
                       .call = "cudaLaunchKernel",
                       .kernel = "k",
                       .phase = PHASE_KERNEL,
                       .guard = GUARD_STATEMENT,
                       .operands = OPERANDS_OF_STATEMENT,
                       .launch = {.known = true, .grid = {4, 1, 1}, .block = {256, 1, 1}},
                       .fault = {"k", "a.cu", 3, NULL},
                       .stack = {stack, COUNT_OF(stack), 0}};
    const Program *program = marked(state, text, &failure);
    Analysis *analysis = rewriting_analyse(state, program);
    const Program *restated = proposing_pick(
        "restated-kernel",
        (PassInput){.program = program_retain(program), .analysis = analysis, .failure = &failure}, 0);
    assert_int_equal(restated != NULL, expected != NULL);
    if (restated) {
        assert_tokens_equal(restated->sources.items[0], expected);
        assert_int_equal(mark_of(restated, "4, 256"), MARK_CAUSE);
        assert_int_not_equal(mark_of(restated, strstr(restated->sources.items[0]->text, ">>>(") + 4),
                             MARK_NONE);
    }
    program_release(restated);
    analysis_delete(analysis);
    program_release(program);
    free(text);
}

static void a_kernel_keeps_only_the_cause_of_its_fault(void **state) {
    assert_kernel_restated(
        state, "int unrelated = 3; int i = blockIdx.x * 256 + threadIdx.x; if (i >= n) return;",
        "out[i] = in[i];",
        "__global__ void k(int n, float *out, float *in) { int i = blockIdx.x * 256 + threadIdx.x;"
        "if (!(i >= n)) { out[i] = in[i]; } }"
        "int main() { float *out; int n = 1000; cudaMalloc(&out, n); float *in; cudaMalloc(&in, n * "
        "sizeof(float));"
        "cudaMemset(out, 0, n); cudaMemset(in, 0, n * sizeof(float));"
        "k<<<4, 256>>>(n, out, in); cudaDeviceSynchronize(); }");
    assert_kernel_restated(
        state, "if (threadIdx.x) {} else { void *p = malloc(n * 4096);", "assert(p); }",
        "#include <cassert>\n"
        "__global__ void k(int n) { if (!(threadIdx.x)) { void *p = malloc(n * 4096); assert(p); } }"
        "int main() { k<<<4, 256>>>(1000); cudaDeviceSynchronize(); }");
}

static void what_a_restated_kernel_loads_is_used(void **state) {
    assert_kernel_restated(state, "", "float seen = in[n];",
                           "__device__ float loaded_value[64];"
                           "__global__ void k(float *in, int n) { float seen = in[n]; "
                           "loaded_value[0] = seen; }"
                           "int main() { float *in; int n = 1000; cudaMalloc(&in, n * sizeof(float)); "
                           "cudaMemset(in, 0, n * sizeof(float));"
                           "k<<<4, 256>>>(in, n); cudaDeviceSynchronize(); }");
}

static void a_fault_that_data_or_a_loop_or_a_branch_decides_is_not_restated(void **state) {
    assert_kernel_restated(state, "", "out[(int)in[0]] = 1;", NULL);
    assert_kernel_restated(state, "int i = in[0];", "out[i] = 1;", NULL);
    assert_kernel_restated(state, "for (int i = 0; i < n; i++)", "out[i] = 1;", NULL);
    assert_kernel_restated(state, "int i = 0; if (n > 2000) i = n;", "out[i + 300] = 1;", NULL);
}

/* In `function`, on line 2, under a launch of `k` on the line given. */
static Failure fault_in(char *function, Frame *launch_site, unsigned traits, char *access) {
    return (Failure){.error = "cudaErrorIllegalAddress",
                     .call = "cudaLaunchKernel",
                     .kernel = "k",
                     .access = access,
                     .traits = traits,
                     .phase = PHASE_KERNEL,
                     .guard = GUARD_STATEMENT,
                     .operands = OPERANDS_OF_STATEMENT,
                     .launch = {.known = true, .grid = {4, 1, 1}, .block = {256, 1, 1}},
                     .fault = {function, "a.cu", 2, NULL},
                     .stack = {launch_site, 1, 0}};
}

static void a_launch_that_needs_no_data_is_restated_around_its_kernel(void **state) {
    static const char kernel[] = "__device__ void put(float *row, int at) {\nrow[at] = 1; }\n"
                                 "__global__ void k(float *out, int pitch, int rows) {\n"
                                 "for (int r = 0; r < rows; r++) put(out, r * pitch); }\n";
    char *text = string_format("%sint main() { int width = 9, idle = 5; float *a; cudaMalloc(&a, idle);\n"
                               "k<<<4, 256>>>(a, width << 24, 3); }\n",
                               kernel),
         *expected = string_format("%sint main() { float *out; cudaMalloc(&out, 64); cudaMemset(out, 0, 64);"
                                   "int width = 9; int pitch = width << 24;"
                                   "k<<<4, 256>>>(out, pitch, 3); cudaDeviceSynchronize(); }",
                                   kernel);
    Failure failure = fault_in("put", &(Frame){"main", "a.cu", 6, NULL}, 0, NULL);
    failure.needs_no_data = true;
    failure.blank_buffers = (BlankBuffers){&(BlankBuffer){0, 64, "float*", false, 0, false}, 1, 0};
    assert_restates(state, "restated-kernel", text, &failure, expected);
    free(text);
    free(expected);
}

static void the_pointers_in_a_structure_get_blank_memory(void **state) {
    static const char kernel[] = "struct View { int rows; const float *data; }; __global__ void k(View view, "
                                 "float *out, float scale) {\n"
                                 "scale *= 2; if (scale > 1) out[-4096] = view.data[0]; }\n";
    char *text = string_format("%sint main() { float *a; cudaMalloc(&a, 8); View view{2, a};\n"
                               "k<<<4, 256>>>(view, a, 3.f); }\n",
                               kernel),
         *expected = string_format("%sint main() { View view{}; cudaMalloc((void **)&view.data, 32); "
                                   "cudaMemset((void *)view.data, 0, 32);"
                                   "float *out; cudaMalloc(&out, 64); cudaMemset(out, 0, 64);"
                                   "k<<<4, 256>>>(view, out, 3); cudaDeviceSynchronize(); }",
                                   kernel);
    Failure failure =
        fault_in("k", &(Frame){"main", "a.cu", 4, NULL}, 0, "Invalid __global__ write, out of bounds");
    failure.needs_no_data = true;
    failure.blank_buffers = (BlankBuffers){
        (BlankBuffer[]){{0, 32, "", true, 8, false}, {1, 64, "float*", false, 0, false}}, 2, 0};
    assert_restates(state, "restated-kernel", text, &failure, expected);
    free(text);
    free(expected);
}

/* Any declared `operator+` makes clang take each sum in a template for a call. */
static void a_templates_sum_is_traced_into_the_instance_that_faults(void **state) {
    static const char text[] =
        "template <class T> __global__ void k(T *out) {\n*out = 1; }\n"
        "struct Half {}; Half operator+(Half, Half);\n"
        "template <class U> void run(void *cache, int layer) { int offset = layer << 26;\n"
        "k<<<4, 256>>>((U *)cache + offset); }\n"
        "int main() { void *p; cudaMalloc(&p, 64); run<char>(p, 32); }\n"
        "template __global__ void k(short *); template __global__ void k(char *);\n";
    Failure failure = fault_in("k", &(Frame){"run", "a.cu", 5, NULL}, 0, NULL);
    failure.instance = "k<char>";
    failure.needs_no_data = true;
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "<< 26"), MARK_CAUSE);
    Analysis *analysis = rewriting_analyse(state, program);
    const Program *restated = proposing_pick(
        "restated-kernel",
        (PassInput){.program = program_retain(program), .analysis = analysis, .failure = &failure}, 1);
    assert_non_null(restated);
    assert_non_null(strstr(restated->sources.items[0]->text, "using T = char;"));
    assert_non_null(strstr(restated->sources.items[0]->text, "cache + offset"));
    program_release(restated);
    analysis_delete(analysis);
    program_release(program);
}

static void an_overrun_keeps_its_bounds_and_not_what_it_would_store(void **state) {
    static const char text[] =
        "__constant__ int shifts[2]; __global__ void k(float *out, int taps) { float gain = 3.5f;"
        "for (int t = 0; t <= taps; t++)\n"
        "out[t + shifts[0]] = gain * 2.5f; }\n"
        "int main() { int host[2] = {}; cudaMemcpyToSymbol(shifts, host, 4);\n"
        "k<<<4, 256>>>(nullptr, 31); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 4, NULL}, TRAIT_OVERRUNS,
                               "Invalid __global__ write, out of bounds");
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "<= taps"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "31"), MARK_CAUSE);
    assert_int_not_equal(mark_of(program, "cudaMemcpyToSymbol"), MARK_NONE);
    assert_int_equal(mark_of(program, "3.5f"), MARK_NONE);
    assert_int_equal(mark_of(program, "* 2.5f"), MARK_NONE);
    Analysis *analysis = rewriting_analyse(state, program);
    const Source *source = program->sources.items[0];
    uint32_t place = (uint32_t)(strstr(text, "out[t") - text),
             value = (uint32_t)(strstr(text, "gain *") - text);
    assert_false(policy_allows_removal(analysis, &failure, source, (Span){place, place + 3}));
    assert_true(policy_allows_removal(analysis, &failure, source, (Span){value, value + 11}));
    analysis_delete(analysis);
    program_release(program);
}

static void either_store_of_a_statement_may_be_the_bad_one(void **state) {
    static const char text[] = "__global__ void k(float *a, float *b) {\na[0] = b[threadIdx.x + 77] = 0; }\n"
                               "int main() { k<<<4, 256>>>(nullptr, nullptr); }\n";
    Failure failure =
        fault_in("k", &(Frame){"main", "a.cu", 3, NULL}, 0, "Invalid __global__ write, out of bounds");
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "77"), MARK_CAUSE);
    program_release(program);
}

static void a_misaligned_access_keeps_the_test_that_chose_its_width(void **state) {
    static const char text[] = "__global__ void k(float *in, float4 *out) { for (int i = 0; i < 38; i++)\n"
                               "*out = ((float4 *)in)[i]; }\n"
                               "__global__ void narrow() {} bool is_even(int n) { return n % 4 == 0; }\n"
                               "void run(float *in, int n) { if (is_even(n))\n"
                               "k<<<4, 256>>>(in + 1, nullptr); else narrow<<<1, 1>>>(); }\n";
    for (unsigned traits = 0; traits <= TRAIT_MISALIGNED; traits += TRAIT_MISALIGNED) {
        Failure failure = fault_in("k", &(Frame){"run", "a.cu", 5, NULL}, traits, NULL);
        const Program *program = marked(state, text, &failure);
        assert_int_equal(mark_of(program, "% 4") != MARK_NONE, traits != 0);
        assert_int_equal(mark_of(program, "38") != MARK_NONE, traits != 0);
        program_release(program);
    }
}

static void the_slice_tells_which_call_of_a_device_function_faults(void **state) {
    static const char text[] = "__device__ float cell(float *t, int at) {\nreturn t[at]; }\n"
                               "__global__ void k(float *t) { t[0] = cell(t, threadIdx.x + 11);\n"
                               "t[1] = cell(t, threadIdx.x - 22);\n"
                               "t[2] = cell(t, threadIdx.x + 33); }\n"
                               "int main() { k<<<4, 256>>>(nullptr); }\n";
    Frame slice[] = {{NULL, "a.cu", 2, NULL}, {NULL, "a.cu", 3, NULL}, {NULL, "a.cu", 4, NULL}};
    Failure failure = fault_in("cell", &(Frame){"main", "a.cu", 6, NULL}, 0, NULL);
    failure.slice = (Frames){slice, COUNT_OF(slice), 0};
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "11"), MARK_NONE);
    assert_int_equal(mark_of(program, "22"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "33"), MARK_NONE);
    program_release(program);
}

static void a_misaligned_access_is_traced_through_an_operator_and_not_by_its_index(void **state) {
    static const char text[] =
        "__global__ void k(int *p) { int row = threadIdx.x + 11;\n"
        "p[row] = 0; }\n"
        "struct Pool { char *base; char *operator+(int bytes) { return base + bytes; } };\n"
        "int main() { Pool pool; int skip = 33; k<<<4, 256>>>((int *)(pool + skip)); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 4, NULL}, TRAIT_MISALIGNED, NULL);
    failure.is_given_misaligned = true;
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "11"), MARK_NONE);
    assert_int_equal(mark_of(program, "33"), MARK_CAUSE);
    program_release(program);
}

static void a_kernel_behind_a_pointer_keeps_its_arguments_and_its_choice(void **state) {
    static const char text[] =
        "template <int W> __global__ void k(char *p, int skip) { if (W == 22) {} else if (W == 8)\n"
        "*(long *)(p + skip) = 0; }\n"
        "void (*pick(int n))(char *, int) { void (*f)(char *, int); if (n % 12 == 0) f = k<4>;\n"
        "else if (n % 40 == 0) f = k<8>; else f = k<1>; return f; }\n"
        "int main() { auto chosen = pick(80); int offset = 33;\n"
        "chosen<<<4, 256>>>(nullptr, offset); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 6, NULL}, TRAIT_MISALIGNED, NULL);
    failure.instance = "k<8>";
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "33"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "40"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "12"), MARK_NONE);
    assert_int_equal(mark_of(program, "22"), MARK_NONE);
    program_release(program);
    failure.needs_no_data = true;
    const Program *restated = first_restated(state, "restated-kernel", text, &failure);
    span_of(restated->sources.items[0], "int n = 80;\nif (n % 40 == 0)\nk<8><<<");
    program_release(restated);
}

static void a_fault_in_a_method_is_traced_to_its_object(void **state) {
    static const char text[] =
        "struct Flag { int bits; __device__ void operator=(const Flag &other) {\n"
        "bits = other.bits; } };\n"
        "__global__ void k(Flag *out) { Flag own{11}, copy; int at = threadIdx.x + 22;\n"
        "copy = own;\n"
        "out[at] = own; }\n"
        "int main() { k<<<4, 256>>>(nullptr); }\n";
    Frame slice[] = {{NULL, "a.cu", 2, NULL}, {NULL, "a.cu", 3, NULL}, {NULL, "a.cu", 5, NULL}};
    Failure failure = fault_in("operator=", &(Frame){"main", "a.cu", 6, NULL}, 0, "Invalid __global__ write");
    failure.slice = (Frames){slice, COUNT_OF(slice), 0};
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "22"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "11"), MARK_NONE);
    program_release(program);
}

static void a_launcher_hands_its_arguments_to_the_kernel(void **state) {
    static const char kernel[] = "__global__ void k(float *out, int pitch) {\nout[pitch] = 1; }\n";
    char *text = string_format(
             "%stemplate <class K, class... A> void launch(K kernel, int blocks, A... arguments) {\n"
             "kernel<<<blocks, 256>>>(arguments...); }\n"
             "int main() { int width = 9; float *a; cudaMalloc(&a, 5);\nlaunch(k, 4, a, width << 24); }\n",
             kernel),
         *expected = string_format("%sint main() { float *out; cudaMalloc(&out, 5);"
                                   "int width = 9; int pitch = width << 24; cudaMemset(out, 0, 5);"
                                   "k<<<4, 256>>>(out, pitch); cudaDeviceSynchronize(); }",
                                   kernel);
    Frame stack[] = {{"launch", "a.cu", 4, NULL}, {"main", "a.cu", 6, NULL}};
    Failure failure = fault_in("k", stack, 0, "Invalid __global__ write, out of bounds");
    failure.stack.count = COUNT_OF(stack);
    assert_restates(state, "restated-kernel", text, &failure, expected);
    free(text);
    free(expected);
}

static void a_pointer_to_the_host_is_restated_beside_its_twin_on_the_device(void **state) {
    static const char text[] =
        "struct Parts { float *re, *im; }; struct Reg { Parts vec, deviceVec; }; __global__ void k(Reg r) {\n"
        "r.vec.re[0] = 1; }\n"
        "Reg make();\n"
        "int main() { k<<<4, 256>>>(make()); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 4, NULL}, 0, "Invalid __global__ write");
    failure.needs_no_data = true;
    failure.parameter_words = strings_split("0 8 94000000000000 0 0", ",");
    failure.blank_buffers =
        (BlankBuffers){(BlankBuffer[]){{0, 32, "", true, 16, false}, {0, 48, "", true, 24, false}}, 2, 0};
    const Program *restated = first_restated(state, "restated-kernel", text, &failure);
    span_of(restated->sources.items[0], "r.vec.re = (float *)malloc(");
    assert_int_equal(mark_of(restated, "r.deviceVec.re, 32"), MARK_CAUSE);
    assert_int_equal(mark_of(restated, "r.deviceVec.im, 48"), MARK_NONE);
    strings_free(&failure.parameter_words);
    program_release(restated);
}

static void an_emulated_thread_is_traced_to_the_end_of_its_arithmetic(void **state) {
    static const char text[] = "__global__ void k(float *t) { int a = threadIdx.x + 11; int b = a * 2;"
                               "int c = b + 3; int d = c * 4; int e = d + 5;\n"
                               "t[e] = 0; }\n"
                               "int main() { k<<<4, 256>>>(nullptr); }\n";
    Frame slice[] = {{NULL, "a.cu", 1, NULL}, {NULL, "a.cu", 2, NULL}};
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 3, NULL}, 0, NULL);
    for (size_t lines = 0; lines <= COUNT_OF(slice); lines += COUNT_OF(slice)) {
        failure.slice = (Frames){slice, lines, 0};
        const Program *program = marked(state, text, &failure);
        assert_int_equal(mark_of(program, "11"), lines ? MARK_CAUSE : MARK_NONE);
        program_release(program);
    }
}

static void a_field_of_a_symbol_keeps_its_setter_on_the_host(void **state) {
    static const char text[] =
        "struct Tables { float *drag; int idle; }; __constant__ Tables tables; __global__ void k() {\n"
        "tables.drag[0] = 1; }\n"
        "float *make(int n) { float *p; cudaMalloc(&p, n); cudaMemset(p, 0, n); return p; }\n"
        "int main() { Tables host{}; host.idle = 77; cudaMemcpyToSymbol(tables, &host, sizeof host);\n"
        "int size = 64; host.drag = make(size); k<<<4, 256>>>(); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 5, NULL}, 0, NULL);
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "make(size)"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "64"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "cudaMalloc"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "cudaMemset"), MARK_NONE);
    assert_int_equal(mark_of(program, "77"), MARK_NONE);
    program_release(program);
}

static void a_loop_keeps_what_ends_it(void **state) {
    const Program *program = testing_program(
        "a.cu",
        "for (int i = 0; i < rows && ok; i += 2) { total += i; } while (left) { seen++; left--; } left -= 3;"
        "do { tries--; spent++; } while (tries); for (;;) { if (done) break; } for (;;) { if (a) break; if "
        "(b) return; }"
        "while (busy) { work(); break; }",
        NULL);
    const Source *source = program->sources.items[0];
    static const char *const needed[] = {"i += 2",   "i < rows",         "< rows",        "left--;",
                                         "tries--;", "if (done) break;", "work(); break;"};
    static const char *const idle[] = {"&& ok",    "total += i;",   "seen++;", "left -= 3;",
                                       "spent++;", "if (a) break;", "work();"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        assert_true(loops_may_not_end_without(source, span_of(source, needed[i])));
        assert_false(loops_may_not_end_without(source, span_of(source, idle[i])));
    }
    program_release(program);
}

static void a_structure_in_constant_memory_is_restated_by_its_fields(void **state) {
    static const char kernel[] =
        "struct Setup { int on, skip; }; __constant__ Setup setup; __device__ void put(long seed[2]) {\n"
        "seed[0] = 1; }\n"
        "__global__ void k() { extern __shared__ char pool[]; if (setup.on) put((long *)(pool + "
        "setup.skip)); }\n";
    char *text = string_format("%sint main() { Setup host = {5, 4 * 11};\n"
                               "cudaMemcpyToSymbol(setup, &host, sizeof host); k<<<4, 256>>>(); }\n",
                               kernel);
    Failure failure = fault_in("put", &(Frame){"main", "a.cu", 5, NULL}, TRAIT_MISALIGNED, NULL);
    failure.needs_no_data = true;
    failure.variable_words = strings_split("0 4 5 0 setup,4 4 44 1 setup", ",");
    const Program *program = marked(state, text, &failure);
    Analysis *analysis = rewriting_analyse(state, program);
    PassInput input = {.program = program_retain(program), .analysis = analysis, .failure = &failure};
    const Program *restated = proposing_pick("restated-kernel", input, 0);
    assert_non_null(restated);
    assert_int_equal(mark_of(restated, "11"), MARK_CAUSE);
    assert_int_equal(mark_of(restated, "on = 5"), MARK_NONE);
    span_of(restated->sources.items[0], "host_setup.skip = skip;\ncudaMemcpyToSymbol(setup, &host_setup,");
    analysis_delete(rewriting_analyse(state, restated));

    /* The device has another number than the host made, so the mistake lies between the two. */
    string_set(&failure.variable_words.items[1], string_copy("4 4 12 1 setup"));
    program_retain(program);
    assert_null(proposing_pick("restated-kernel", input, 0));
    strings_free(&failure.variable_words);
    program_release(restated);
    analysis_delete(analysis);
    program_release(program);
    free(text);
}

static void a_launch_in_a_macro_gets_the_numbers_in_constant_memory(void **state) {
    static const char text[] =
        "__constant__ int on; __device__ void put(long seed[2]) {\n"
        "seed[0] = 1; }\n"
        "__global__ void k() { extern __shared__ char pool[]; if (on) put((long *)(pool + 4)); }\n"
        "#define ONCE(...) { __VA_ARGS__ }\n"
        "int main() { int wanted = 5; cudaMemcpyToSymbol(on, &wanted, sizeof wanted); ONCE(\n"
        "  int idle = 0;\n"
        "  k<<<4, 256>>>();); }\n";
    Failure failure = fault_in("put", &(Frame){"main", "a.cu", 5, NULL}, TRAIT_MISALIGNED, NULL);
    failure.needs_no_data = true;
    failure.variable_words = strings_split("0 4 5 0 on", ",");
    const Program *program = marked(state, text, &failure);
    Analysis *analysis = rewriting_analyse(state, program);
    PassInput input = {.program = program_retain(program), .analysis = analysis, .failure = &failure};
    const Program *restated = proposing_pick("restated-kernel", input, 0);
    assert_non_null(restated);
    span_of(restated->sources.items[0],
            "int host_on = 5;\ncudaMemcpyToSymbol(on, &host_on, sizeof host_on);");
    analysis_delete(rewriting_analyse(state, restated));

    /* A number that is to blame must come with its making, and no run has recorded that. */
    string_set(&failure.variable_words.items[0], string_copy("0 4 5 1 on"));
    program_retain(program);
    assert_null(proposing_pick("restated-kernel", input, 0));
    strings_free(&failure.variable_words);
    program_release(restated);
    analysis_delete(analysis);
    program_release(program);
}

static void a_loop_that_runs_wild_without_data_keeps_its_bound(void **state) {
    static const char text[] =
        "__constant__ int words; __global__ void k(const unsigned border) { const unsigned each = words / (2 "
        "* min(blockDim.x, border - blockIdx.x * blockDim.x)); "
        "const unsigned step = each * blockDim.x; extern __shared__ int pool[]; for (unsigned i = 0; i < "
        "step; i++)\n"
        "pool[i] = 1; }\n"
        "int main() { k<<<4, 256>>>(5); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 3, NULL}, 0, NULL);
    failure.needs_no_data = true;
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "< step"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "* blockDim.x; extern"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "/ (2"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "- blockIdx"), MARK_CAUSE);
    program_release(program);
}

static void a_number_in_constant_memory_keeps_its_making(void **state) {
    static const char text[] = "__constant__ int words; __global__ void k() { extern __shared__ int pool[];\n"
                               "pool[words] = 1; }\n"
                               "int main() { int bytes = 49152, idle = bytes - 1; int count = bytes / 4;\n"
                               "  cudaMemcpyToSymbol(words, &count, sizeof count); k<<<4, 256>>>(); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 4, NULL}, 0, NULL);
    const Program *program = testing_program("a.cu", text, NULL);
    const Source *source = program->sources.items[0];
    Span copy = span_of(source, "cudaMemcpyToSymbol(words, &count, sizeof count);");
    json_t *recorded =
        json_pack("[{ss ss si si s[{si ss}]}]", "path", "a.cu", "hash", hash_name(source->hash).text, "start",
                  copy.start, "end", copy.end, "samples", "time", 1, "value", "0");
    Analysis *analysis = rewriting_analyse(state, program);
    Cause cause = cause_trace(analysis, &failure, recorded);
    const Program *result = marks_apply(&cause);
    assert_int_equal(mark_of(result, "/ 4"), MARK_CAUSE);
    assert_int_equal(mark_of(result, "- 1"), MARK_NONE);
    program_release(result);
    cause_free(&cause);
    analysis_delete(analysis);
    json_decref(recorded);
    program_release(program);
}

static void assert_respelt(const char *text, const char *expected) {
    const Program *program = testing_program("a.cu", text, NULL);
    const Program *respelt = packed_launch_respell(program, &(Frame){.file = "a.cu", .line = 2});
    assert_tokens_equal((respelt ? respelt : program)->sources.items[0], expected ? expected : text);
    program_release(respelt);
    program_release(program);
}

static void a_list_of_addresses_becomes_a_launch_with_names(void **state) {
    (void)state;
    assert_respelt("void *args[] = {&n, (void *)&s.p};\ncudaLaunchKernel((void *)k<T, 2>, g, dim3(1, 2), "
                   "&args[0], 0, s);",
                   "void *args[] = {&n, (void *)&s.p}; k<T, 2><<<g, dim3(1, 2), 0, s>>>(n, s.p);");
    assert_respelt(
        "void *args[1] = {&n};\nCHECK(cudaLaunchKernel(reinterpret_cast<void *>(&k), g, b, args));",
        "void *args[1] = {&n}; CHECK((k<<<g, b>>>(n), cudaPeekAtLastError()));");
    assert_respelt("void *args[] = {&n}; args[0] = &m;\ncudaLaunchKernel(k, g, b, args);", NULL);
    assert_respelt("void *args[] = {address};\ncudaLaunchKernel(k, g, b, args);", NULL);
}

static void a_structure_that_is_passed_gets_the_numbers_that_the_fault_needs(void **state) {
    static const char text[] =
        "struct Shape { char kind; int rows; float scale; int idle; }; __device__ void put(long seed[2]) {\n"
        "seed[0] = 1; }\n"
        "__global__ void k(Shape s) { extern __shared__ char pool[]; if (s.rows < s.scale) put((long *)(pool "
        "+ 4)); }\n"
        "Shape read_shape();\n"
        "int main() { k<<<4, 256>>>(read_shape()); }\n";
    Failure failure = fault_in("put", &(Frame){"main", "a.cu", 5, NULL}, TRAIT_MISALIGNED, NULL);
    failure.needs_no_data = true;
    failure.parameter_words = strings_split("4 4 4294967293 0 0,8 4 1065353216 0 0", ",");
    const Program *restated = first_restated(state, "restated-kernel", text, &failure);
    span_of(restated->sources.items[0], "Shape s{};\ns.rows = -3;\ns.scale = 1;\n");
    analysis_delete(rewriting_analyse(state, restated));
    strings_free(&failure.parameter_words);
    program_release(restated);
}

static void an_overrun_keeps_the_size_that_its_missing_test_needs(void **state) {
    static const char text[] =
        "struct Dim { int rows, cols; }; __global__ void k(float *v, Dim shape, int idle) {\n"
        "v[threadIdx.x] = 1; }\n"
        "float *make(); Dim measure();\n"
        "int main() { k<<<4, 256>>>(make(), measure(), 3); }\n";
    Failure failure = fault_in("k", &(Frame){"main", "a.cu", 4, NULL}, TRAIT_OVERRUNS, NULL);
    failure.parameter_words = strings_split("4 4 100 1 1", ",");
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "shape"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "cols"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "rows"), MARK_NONE);
    assert_int_equal(mark_of(program, "idle"), MARK_NONE);
    strings_free(&failure.parameter_words);
    program_release(program);
}

static void a_fault_keeps_its_guards_predicate_and_not_its_weights(void **state) {
    static const char text[] =
        "__device__ bool fits(int i) { return i < 77; } __global__ void k(float *x, float *y, float at) {"
        "float gain = 3.5f; float place = at * 2.5f; int i = threadIdx.x; if (fits(i))\n"
        "y[i] += gain * x[(int)place]; }\n"
        "float *make();\n"
        "int main() { k<<<4, 256>>>(make(), make(), 1); }\n";
    Failure failure =
        fault_in("k", &(Frame){"main", "a.cu", 4, NULL}, 0, "Invalid __global__ read, out of bounds");
    const Program *program = marked(state, text, &failure);
    assert_int_equal(mark_of(program, "77"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "2.5f"), MARK_CAUSE);
    assert_int_equal(mark_of(program, "3.5f"), MARK_NONE);
    program_release(program);
}

static void a_shuffle_keeps_its_mask(void **state) {
    static const char text[] = "__global__ void k(int *v) { *v = __shfl_down_sync(0xffffffffu, *v, 16); }\n";
    const Program *program = testing_program("a.cu", text, NULL);
    const Source *source = program->sources.items[0];
    Analysis *analysis = rewriting_analyse(state, program);
    Failure failure = {.phase = PHASE_KERNEL};
    assert_false(policy_allows_removal(analysis, &failure, source, span_of(source, "0xffffffffu")));
    assert_true(policy_allows_removal(analysis, &failure, source, span_of(source, "16")));
    analysis_delete(analysis);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_traced_out_of_its_kernel),
        cmocka_unit_test(a_move_before_the_failing_read_is_part_of_the_cause),
        cmocka_unit_test(the_cause_may_move_but_is_neither_cut_nor_folded_nor_doubled),
        cmocka_unit_test(marks_follow_their_text_through_edits_and_the_store),
        cmocka_unit_test(a_launch_keeps_the_expressions_behind_its_bad_dimension),
        cmocka_unit_test(a_number_is_followed_through_a_library_into_a_constructor),
        cmocka_unit_test(a_kernel_keeps_only_the_cause_of_its_fault),
        cmocka_unit_test(what_a_restated_kernel_loads_is_used),
        cmocka_unit_test(a_fault_that_data_or_a_loop_or_a_branch_decides_is_not_restated),
        cmocka_unit_test(a_launch_that_needs_no_data_is_restated_around_its_kernel),
        cmocka_unit_test(a_loop_that_runs_wild_without_data_keeps_its_bound),
        cmocka_unit_test(a_number_in_constant_memory_keeps_its_making),
        cmocka_unit_test(the_pointers_in_a_structure_get_blank_memory),
        cmocka_unit_test(either_store_of_a_statement_may_be_the_bad_one),
        cmocka_unit_test(a_templates_sum_is_traced_into_the_instance_that_faults),
        cmocka_unit_test(an_overrun_keeps_its_bounds_and_not_what_it_would_store),
        cmocka_unit_test(a_misaligned_access_keeps_the_test_that_chose_its_width),
        cmocka_unit_test(the_slice_tells_which_call_of_a_device_function_faults),
        cmocka_unit_test(a_misaligned_access_is_traced_through_an_operator_and_not_by_its_index),
        cmocka_unit_test(a_kernel_behind_a_pointer_keeps_its_arguments_and_its_choice),
        cmocka_unit_test(a_fault_in_a_method_is_traced_to_its_object),
        cmocka_unit_test(a_launcher_hands_its_arguments_to_the_kernel),
        cmocka_unit_test(a_pointer_to_the_host_is_restated_beside_its_twin_on_the_device),
        cmocka_unit_test(an_emulated_thread_is_traced_to_the_end_of_its_arithmetic),
        cmocka_unit_test(a_field_of_a_symbol_keeps_its_setter_on_the_host),
        cmocka_unit_test(a_launch_in_a_macro_gets_the_numbers_in_constant_memory),
        cmocka_unit_test(a_list_of_addresses_becomes_a_launch_with_names),
        cmocka_unit_test(a_structure_that_is_passed_gets_the_numbers_that_the_fault_needs),
        cmocka_unit_test(a_structure_in_constant_memory_is_restated_by_its_fields),
        cmocka_unit_test(a_loop_keeps_what_ends_it),
        cmocka_unit_test(an_overrun_keeps_the_size_that_its_missing_test_needs),
        cmocka_unit_test(a_fault_keeps_its_guards_predicate_and_not_its_weights),
        cmocka_unit_test(a_shuffle_keeps_its_mask),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
