/* Snapshots and Replays are written down here, and real nvcc compiles what is made of them. */
#include "intake/snapshot/source/kernel_source.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/nan/assertion.h"
#include "analysis/nan/sites.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "intake/snapshot/race_replays.h"
#include "intake/snapshot/source/kernel_literals.h"
#include "intake/snapshot/source/kernel_units.h"
#include "program/lexical.h"
#include "runner/runner.h"
#include "support/building.h"

#define ENDING                                                                       \
    "cudaError_t error = cudaDeviceSynchronize(); puts(cudaGetErrorString(error)); " \
    "return error != cudaSuccess; }"
#define BYTES(...) \
    { (char *)(__VA_ARGS__), sizeof(__VA_ARGS__), 0 }
#define LIST(table) \
    { table, COUNT_OF(table), 0 }

enum { FIRST = 0x7000000, SECOND = 0x7100000, THIRD = 0x7200000, FOURTH = 0x7300000 };

typedef struct Group {
    Machine machine;
    char *scratch;
} Group;

static int set_up(void **state) {
    Group *group = memory_new(sizeof *group);
    *state = group;
    group->scratch = folder_make_unique("/tmp/cured-test-", NULL);
    return runner_find_machine("sm_90", NULL, NULL, NULL, &group->machine, NULL) ? 0 : -1;
}

static int tear_down(void **state) {
    Group *group = *state;
    folder_remove(group->scratch);
    free(group->scratch);
    machine_free(&group->machine);
    free(group);
    return 0;
}

static KernelSource *source_of(Group *group, const Snapshot *snapshot, const Program *project, Error *why) {
    return kernel_source_new(
        &(KernelSourceRequest){snapshot, project, NULL, &group->machine, group->scratch, 1, NULL}, why);
}

static void assert_compiles(const Group *group, const Program *program) {
    assert_true(program_write(program, group->scratch, false, NULL));
    Strings words = step_words(&program->recipe.steps.items[0]), command = {0};
    strings_add(&command, group->machine.nvcc);
    strings_extend(&command, &words);
    Outcome outcome = process_run(&(Command){.words = &command, .folder = group->scratch});
    if (!outcome_succeeded(&outcome)) {
        fail_msg("%s\n%s", program->sources.items[0]->text, text_string(&outcome.output));
    }
    outcome_free(&outcome);
    strings_free(&command);
    strings_free(&words);
}

static uint32_t offset_of(const Source *file, const char *text) {
    assert_non_null(strstr(file->text, text));
    return (uint32_t)(strstr(file->text, text) - file->text);
}

static const char framework[] =
    "#pragma once\n#include <string>\n  #include <cuda_fp16.h>\n#define FRAME_BOTH __host__ __device__\n"
    "namespace frame { namespace detail { template <int N> class Printer;\n"
    "template <class T> struct Row { T *at; FRAME_BOTH T &operator[](long i) const { return at[i]; } };\n}\n"
    "struct Tensor { std::string name; long size(int axis) const; };\n"
    "inline long size(const Tensor &tensor) { return tensor.size(0); }\n"
    "template <class T> class Table {\n"
    "  public:\n"
    "    Table(const Tensor &tensor) : rows_(tensor.size(0)) {}\n"
    "    FRAME_BOTH long size() const { return rows_; }\n"
    "    FRAME_BOTH long unused() const { return 0; }\n"
    "    FRAME_BOTH detail::Row<T> operator[](long i) const { return {data_ + i * stride_}; }\n"
    "  private:\n"
    "    template <int N> friend class detail::Printer;\n"
    "    T *data_; long rows_, stride_;\n"
    "};\n}\n";

static const Program *extension_project(const Group *group) {
    char *header = path_join(group->scratch, "include/frame.h");
    char *steps = string_format("-c -O3 -DPAD=INT_MAX -I%s/include list.cu -o list.o\n"
                                "-c -fmad=false -I%s/include pool.cu -o pool.o",
                                group->scratch, group->scratch);
    assert_true(file_write(header, framework, strlen(framework), NULL));
    const Program *files =
        testing_program("common.h",
                        "#include <climits>\n#include <frame.h>\n#define EACH(i, n) for (int i = "
                        "threadIdx.x; i < n; i += blockDim.x)\n",
                        "list.cu",
                        "#include \"common.h\"\n"
                        "namespace { __global__ void list(const float *near, int count, int *found) {\n"
                        "    EACH(slot, count) {\n"
                        "        if (near[slot] > 1) found[slot] = slot;\n"
                        "        else found[slot] = PAD;\n"
                        "    }\n"
                        "} }\n"
                        "void search(frame::Tensor tensor) { list<<<1, 1>>>(0, frame::size(tensor), 0); }\n",
                        "pool.cu",
                        "#include \"common.h\"\n"
                        "template <class T> __global__ void pool(const frame::Table<T> table, const int "
                        "*found, T *out, int *visits) {\n"
                        "    T best = 0;\n"
                        "    ++*visits;\n"
                        "    int other = found[table.size() - 1];\n"
                        "    best += table[other][threadIdx.x + 1];\n"
                        "    *out = best;\n"
                        "}\n",
                        NULL);
    const Program *project = building_program(files, steps, "./app");
    free(steps);
    free(header);
    return project;
}

static void kernels_leave_their_units_and_framework_behind(void **state) {
    Text list[] = {BYTES((uint64_t[]){FIRST}), BYTES((int[]){3}), BYTES((uint64_t[]){FIRST + 256})};
    Text pool[] = {BYTES((uint64_t[]){SECOND, 3, 16}), BYTES((uint64_t[]){FIRST + 256}),
                   BYTES((uint64_t[]){THIRD}), BYTES((uint64_t[]){FOURTH})};
    SnapshotLaunch launches[] = {
        {.kernel = "_ZN7library4fillEPf"},
        {.kernel = "_ZN39_GLOBAL__N__0123abcd_7_list_cu_0123abcd4listEPKfiPi", .parameters = LIST(list)},
        {.kernel = "_Z4poolIfEvN5frame5TableIT_EEPKiPS2_Pi", .parameters = LIST(pool)}};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = LIST(launches)};
    const Program *project = extension_project(*state);
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    assert_non_null(source);
    assert_null(kernel_source_ptx(source)[0]);
    assert_non_null(strstr(kernel_source_ptx(source)[1], launches[1].kernel));
    assert_non_null(strstr(kernel_source_ptx(source)[2], launches[2].kernel));
    assert_non_null(strstr(kernel_source_ptx(source)[2], "/pool.cu\""));

    KernelLine writes[] = {{"/a/list.cu", 3, false}, {"/a/list.cu", 5, false}},
               reads[] = {{"/a/pool.cu", 5, false}, {"/a/pool.cu", 6, false}};
    ReplayLaunch kept[] = {{&launches[1],
                            {.grid = {1, 1, 1}, .block = {3, 1, 1}},
                            LIST(list),
                            NULL,
                            LIST(writes),
                            .needs_turns = false},
                           {&launches[2],
                            {.grid = {1, 1, 1}, .block = {1, 1, 1}},
                            LIST(pool),
                            NULL,
                            LIST(reads),
                            .needs_turns = false}};
    ReplayBuffer buffers[] = {{.address = FIRST, .size = 268},
                              {.address = SECOND, .size = 192},
                              {.address = THIRD, .size = 4},
                              {.address = FOURTH, .size = 4}};
    Replay replay = {.launches = LIST(kept), .buffers = LIST(buffers)};
    const Program *cut = kernel_source_program(source, &replay, NULL, KERNEL_FORM_CAUSE, NULL);
    const Source *file = cut->sources.items[0];
    assert_tokens_equal(file,
                        "#include <climits>\n#include <cstdio>\n"
                        "namespace { __global__ void list(const float *near, int count, int *found) {"
                        "  for (int slot = threadIdx.x; slot < count; slot += blockDim.x) {"
                        "    if (near[slot] > 1) ; else found[slot] = INT_MAX; } } }"
                        "template <class T> __global__ void pool(float *table, const int *found, T *out) {"
                        "  T best = 0; int other = found[3L - 1]; best += table[other * 16L + (threadIdx.x + "
                        "1)]; *out = best; }"
                        "int main() { float *near; cudaMalloc(&near, 268); cudaMemset(near, 0, 268);"
                        "  float *table; cudaMalloc(&table, 192); cudaMemset(table, 0, 192);"
                        "  float *out; cudaMalloc(&out, 4); cudaMemset(out, 0, 4);"
                        "  int count = 3; list<<<1, 3>>>(near, count, (int *)(near + 64));"
                        "  pool<float><<<1, 1>>>(table, (int *)(near + 64), out);" ENDING);
    uint32_t other = offset_of(file, "other = found");
    Place origin = source_origin(file, (Span){other, other + 1});
    assert_string_equal(origin.path, "pool.cu");
    assert_int_equal(origin.line, 5);
    assert_int_equal(source_mark_at(file, other), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "INT_MAX")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "blockDim")), MARK_NONE);
    assert_recipe_is(cut, "-c -arch=sm_90 -fmad=false repro.cu -o repro.o\n-arch=sm_90 repro.o -o app\n",
                     "./app");

    const Program *whole = kernel_source_program(source, &replay, NULL, KERNEL_FORM_WHOLE, NULL);
    file = whole->sources.items[0];
    assert_true(lexical_mentions(file, "Row") && lexical_mentions(file, "visits"));
    assert_false(lexical_mentions(file, "Tensor") || lexical_mentions(file, "unused") ||
                 strstr(file->text, "<string>"));
    offset_of(file, "long table[3] = {(long)table_data, 3, 16};");
    assert_compiles(*state, whole);
    program_release(whole);
    kernel_source_delete(source);
    program_release(project);
}

static void a_default_stays_with_what_should_have_replaced_it(void **state) {
    const Program *files = testing_program("pick.cu",
                                           "extern \"C\" __global__ void pick(float *scores, int *counts) {\n"
                                           "    int best = -1, idle = 0;\n"
                                           "    if (scores[0] > 0.5f) best = 0;\n"
                                           "    if (scores[1] > 0.25f) idle = 1;\n"
                                           "    counts[best] = idle;\n"
                                           "}\n",
                                           NULL);
    const Program *project = building_program(files, "-c pick.cu -o pick.o", "./app");
    Text parameters[] = {BYTES((uint64_t[]){FIRST}), BYTES((uint64_t[]){SECOND})};
    SnapshotLaunch launch = {.kernel = "pick", .parameters = LIST(parameters)};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = {&launch, 1, 0}};
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    KernelLine faults = {"/a/pick.cu", 5, false};
    ReplayLaunch kept = {&launch,          {.grid = {1, 1, 1}, .block = {1, 1, 1}},
                         LIST(parameters), NULL,
                         {&faults, 1, 0},  .needs_turns = false};
    ReplayBuffer buffers[] = {{.address = FIRST, .size = 8}, {.address = SECOND, .size = 8}};
    Replay replay = {.launches = {&kept, 1, 0}, .buffers = LIST(buffers)};
    const Program *cut = kernel_source_program(source, &replay, NULL, KERNEL_FORM_CAUSE, NULL);
    const Source *file = cut->sources.items[0];
    assert_int_equal(source_mark_at(file, offset_of(file, "0.5f")), MARK_CAUSE);
    assert_null(strstr(file->text, "0.25f"));
    program_release(cut);
    kernel_source_delete(source);
    program_release(project);
}

static void an_assertion_keeps_its_bound_and_the_making_of_its_value(void **state) {
    const Program *files =
        testing_program("ids.cu",
                        "#include <cassert>\nstruct Model { int buckets, idle; }; "
                        "extern \"C\" __global__ void hash(int *ids, int seed) { int h = seed * 31;\n"
                        "    ids[0] = h % 9; }\n"
                        "extern \"C\" __global__ void look(int *ids, Model m) { int id = ids[m.idle];\n"
                        "    assert(id >= 0 && id < m.buckets); }\n",
                        NULL);
    const Program *project = building_program(files, "-c ids.cu -o ids.o", "./app");
    Text hash[] = {BYTES((uint64_t[]){FIRST}), BYTES((int[]){-1})},
         look[] = {BYTES((uint64_t[]){FIRST}), BYTES((int[]){1009, 77})};
    SnapshotLaunch launches[] = {{.kernel = "hash", .parameters = LIST(hash)},
                                 {.kernel = "look", .parameters = LIST(look)}};
    Snapshot snapshot = {.architecture = "sm_90", .error = 710, .launches = LIST(launches)};
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    KernelLine writes[] = {{"/a/ids.cu", 3, false}},
               reads[] = {{"/a/ids.cu", 4, false}, {"/a/ids.cu", 5, false}};
    LaunchShape shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    ReplayLaunch kept[] = {{&launches[0], shape, LIST(hash), NULL, LIST(writes), .needs_turns = false},
                           {&launches[1], shape, LIST(look), NULL, LIST(reads), .needs_turns = false}};
    ReplayBuffer buffer = {.address = FIRST, .size = 400};
    Replay replay = {.launches = LIST(kept), .buffers = {&buffer, 1, 0}};
    const Program *cut = kernel_source_program(source, &replay, NULL, KERNEL_FORM_CAUSE, NULL);
    const Source *file = cut->sources.items[0];
    assert_int_equal(source_mark_at(file, offset_of(file, "31")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "1009")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "77")), MARK_NONE);
    program_release(cut);
    kernel_source_delete(source);
    program_release(project);
}

static void a_kernel_that_needs_a_light_header_gets_no_heavy_one(void **state) {
    const Program *files = testing_program(
        "a.cu",
        "#include <random>\n#include <cuda_fp8.h>\n"
        "extern \"C\" __global__ void narrow(float *to) { *to = float(__nv_fp8_e4m3(*to)); }\n",
        NULL);
    const Program *project = building_program(files, "-c a.cu -o a.o", "./app");
    Text parameters[] = {BYTES((uint64_t[]){FIRST})};
    SnapshotLaunch launch = {.kernel = "narrow", .parameters = LIST(parameters)};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = {&launch, 1, 0}};
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    ReplayLaunch kept = {
        &launch, {.grid = {1, 1, 1}, .block = {1, 1, 1}}, LIST(parameters), NULL, {0}, .needs_turns = false};
    const Program *whole =
        kernel_source_program(source, &(Replay){.launches = {&kept, 1, 0}}, NULL, KERNEL_FORM_WHOLE, NULL);
    assert_non_null(strstr(whole->sources.items[0]->text, "<cuda_fp8.h>"));
    assert_null(strstr(whole->sources.items[0]->text, "<random>"));
    program_release(whole);
    kernel_source_delete(source);
    program_release(project);
}

static void a_main_sets_every_kind_of_data(void **state) {
    char *options[] = {"-default-device", "--gpu-architecture=compute_90", "-DLIMIT=2", "--use_fast_math"};
    char *headers[] = {
        "job.h", "enum Mode { FAST, SAFE };\nstruct Range { short ends[LIMIT]; };\n"
                 "struct Job { float **rows; Mode mode; Range range; int tries = 3; double scale; };\n"};
    SnapshotCode code = {.source = "#include \"job.h\"\n"
                                   "__constant__ int steps[4];\n"
                                   "int step(int i) { return steps[i]; }\n"
                                   "extern \"C\" __global__ void run(Job job, size_t at, float *gone) {\n"
                                   "    gone[at] = job.rows[1][step(job.mode)];\n"
                                   "}\n",
                         .options = LIST(options),
                         .headers = LIST(headers)};
    Text parameters[] = {BYTES((uint64_t[]){FIRST, 0xfffe000000000001, 0, 0x3fb999999999999a}),
                         BYTES((uint64_t[]){7}), BYTES((uint64_t[]){THIRD + 8})};
    SnapshotLaunch launches[] = {{.kernel = "run", .code = &code, .parameters = LIST(parameters)}};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = LIST(launches)};
    KernelSource *source = source_of(*state, &snapshot, NULL, NULL);
    assert_non_null(source);

    ReplayLaunch kept[] = {{launches,
                            {{4, 2, 1}, {32, 1, 1}, {2, 1, 1}, 65536, false},
                            LIST(parameters),
                            NULL,
                            {0},
                            .needs_turns = false}};
    ReplayBuffer buffers[] = {{.address = FIRST, .size = 16},
                              {.address = SECOND, .size = 64},
                              {.address = THIRD, .size = 64, .is_freed = true},
                              {.address = FOURTH, .size = 16, .variable = "steps"}};
    ReplayElement elements[] = {{FIRST + 8, SECOND, 8, ELEMENT_UNSIGNED},
                                {SECOND + 4, 0xff800000, 4, ELEMENT_FLOAT},
                                {SECOND + 8, 0x3dcccccd, 4, ELEMENT_FLOAT},
                                {SECOND + 12, 0x7fc00001, 4, ELEMENT_FLOAT},
                                {FOURTH + 4, 0x80000000, 4, ELEMENT_SIGNED}};
    Replay replay = {.launches = LIST(kept), .buffers = LIST(buffers), .elements = LIST(elements)};
    const Program *program = kernel_source_program(source, &replay, NULL, KERNEL_FORM_VALUE, NULL);
    const char *text = program->sources.items[0]->text, *main = strstr(text, "int main");
    const Source *written = source_new("main.cu", SOURCE_CODE, main, strlen(main));
    assert_non_null(strstr(text, "__device__ int step("));
    assert_tokens_equal(
        written,
        "int main() { float* *rows; cudaMalloc(&rows, 16); cudaMemset(rows, 0, 16);"
        "float *target; cudaMalloc(&target, 64); cudaMemset(target, 0, 64);"
        "float *gone; cudaMalloc(&gone, 64);"
        "float* host_rows[] = {target}; cudaMemcpy(rows + 1, host_rows, sizeof host_rows, "
        "cudaMemcpyHostToDevice);"
        "float host_target[] = {-INFINITY, 0.1f};"
        "cudaMemcpy(target + 1, host_target, sizeof host_target, cudaMemcpyHostToDevice);"
        "unsigned int host_target2[] = {2143289345};"
        "cudaMemcpy(target + 3, host_target2, sizeof host_target2, cudaMemcpyHostToDevice);"
        "int host_steps[] = {INT_MIN}; cudaMemcpyToSymbol(steps, host_steps, sizeof host_steps, 4);"
        "cudaFree(gone);"
        "Job job{}; job.rows = rows; job.mode = (Mode)1; job.range.ends[1] = -2;"
        "job.tries = 0; job.scale = 0.1;"
        "unsigned long at = 7;"
        "cudaFuncSetAttribute(run, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);"
        "cudaLaunchAttribute attributes[1] = {}; attributes[0].id = cudaLaunchAttributeClusterDimension;"
        "attributes[0].val.clusterDim = {2, 1, 1};"
        "cudaLaunchConfig_t config = {dim3(4, 2), 32, 65536, 0, attributes, 1};"
        "cudaLaunchKernelEx(&config, run, job, at, gone + 2);" ENDING);
    assert_compiles(*state, program);
    assert_recipe_is(
        program, "-c -arch=sm_90 --use_fast_math repro.cu -o repro.o\n-arch=sm_90 repro.o -o app\n", "./app");
    source_release(written);
    kernel_source_delete(source);
}

static void a_kernel_without_source_is_named(void **state) {
    SnapshotLaunch launches[] = {{.kernel = "_ZN7library4fillIiEEvPT_"}};
    Error why = {0};
    assert_null(
        source_of(*state, &(Snapshot){.architecture = "sm_90", .launches = LIST(launches)}, NULL, &why));
    assert_string_equal(why.message, "no source at hand defines library::fill<int>");
    error_free(&why);
}

static void a_float_reads_back_exactly(void **state) {
    (void)state;
    Arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        uint32_t bits = testing_random(&seed, UINT32_MAX);
        float value;
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value)) {
            assert_true(strtof(number_literal(bits, sizeof bits, VALUE_FLOAT, &arena), NULL) == value);
        }
    }
    arena_free(&arena);
}

static void an_asserted_nan_is_replayed_with_the_data_that_it_needs(void **state) {
    static const char text[] =
        "#include <cmath>\nconstexpr int DIM = 32;\n\n"
        "__device__ float warp_sum(float v) {\n"
        "    for (int lane = 16; lane > 0; lane >>= 1) v += __shfl_xor_sync(~0u, v, lane);\n"
        "    return v;\n"
        "}\n"
        "__global__ void unit_length(float *rows, int *calls) {\n"
        "    float v = rows[blockIdx.x * DIM + threadIdx.x];\n"
        "    *calls = 1;\n"
        "    float norm = sqrtf(warp_sum(v * v));\n"
        "    rows[blockIdx.x * DIM + threadIdx.x] = v / norm;\n"
        "}\n";
    Group *group = *state;
    const Program *project =
        building_program(testing_program("a.cu", text, NULL), "-c -DNDEBUG a.cu -o a.o", "./app");
    Analyzer *analyzer = analyzer_new(&group->machine, group->scratch, 1, NULL);
    Analysis *analysis = analysis_new(analyzer, project);
    Codes sites = nan_sites_find(analysis_graph(analysis), true);
    const Program *asserting = nan_assertion_add(project, *array_last(&sites));

    float rows[96] = {[3] = 7.5f, [70] = 2.5f};
    Text parameters[] = {BYTES((uint64_t[]){FIRST}), BYTES((uint64_t[]){SECOND})};
    SnapshotRegion regions[] = {{FIRST, sizeof rows, (uint8_t *)rows, NULL},
                                {SECOND, 4, (uint8_t[4]){0}, NULL}};
    SnapshotLaunch launch = {.kernel = "_Z11unit_lengthPfPi",
                             .code = &(SnapshotCode){.ptx = NULL},
                             .shape = {.grid = {3, 1, 1}, .block = {32, 1, 1}},
                             .parameters = LIST(parameters),
                             .regions = LIST(regions)};
    Snapshot snapshot = {.architecture = "sm_90", .error = 710, .launches = {&launch, 1, 0}};
    KernelSource *source = source_of(group, &snapshot, asserting, NULL);
    assert_non_null(source);
    FaultStory story = {0};
    Replays replays = {0};
    assert_true(fault_find(&(EmulationRequest){&snapshot, kernel_source_ptx(source), .jobs = 1}, &story,
                           &replays, NULL));
    assert_int_equal(story.block[0], 1);
    const Program *replay = kernel_source_program(source, replays.items, &story, KERNEL_FORM_VALUE, NULL);
    const char *written = replay->sources.items[0]->text;
    assert_non_null(strstr(written, "= v / norm;"));
    assert_non_null(strstr(written, "assert(!isnan("));
    assert_null(strstr(written, "7.5"));
    assert_compiles(group, replay);

    program_release(replay);
    replays_free(&replays);
    fault_story_free(&story);
    kernel_source_delete(source);
    program_release(asserting);
    array_free(&sites);
    analysis_delete(analysis);
    analyzer_delete(analyzer);
    program_release(project);
}

static void a_helper_is_a_link_and_its_other_calls_are_no_cause(void **state) {
    static const char text[] = "__device__ void put(float *to, float value) { *to = value; }\n"
                               "__global__ void spread(float *out, int step, float *other, int size) {\n"
                               "    put(other, 1.5f);\n"
                               "    int offset = threadIdx.x * step;\n"
                               "    int copy = offset;\n"
                               "    put(out + copy, 2.5f);\n"
                               "}\n";
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    Text parameters[] = {BYTES((uint64_t[]){FIRST}), BYTES((int32_t[]){1 << 28}),
                         BYTES((uint64_t[]){FIRST + 32}), BYTES((int32_t[]){16})};
    SnapshotRegion regions[] = {{FIRST, 64, (uint8_t[64]){0}, NULL}};
    SnapshotLaunch launch = {.kernel = "_Z6spreadPfiS_i",
                             .code = &(SnapshotCode){.ptx = NULL},
                             .shape = {.grid = {1, 1, 1}, .block = {2, 1, 1}},
                             .parameters = LIST(parameters),
                             .regions = LIST(regions)};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = {&launch, 1, 0}};
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    FaultStory story = {0};
    Replays replays = {0};
    assert_true(fault_find(&(EmulationRequest){&snapshot, kernel_source_ptx(source), .jobs = 1}, &story,
                           &replays, NULL));
    const Program *replay = kernel_source_program(source, replays.items, &story, KERNEL_FORM_VALUE, NULL);
    const Source *file = replay->sources.items[0];
    assert_null(strstr(file->text, "1.5f"));
    assert_int_equal(source_mark_at(file, offset_of(file, "put(out + copy")), MARK_LINK);
    assert_int_equal(source_mark_at(file, offset_of(file, "* step")), MARK_CAUSE);
    /* The test that is missing would need it. */
    assert_int_equal(source_mark_at(file, offset_of(file, "size = 16")), MARK_CAUSE);

    program_release(replay);
    replays_free(&replays);
    fault_story_free(&story);
    kernel_source_delete(source);
    program_release(project);
}

/* The snapshot is the last launch of one from an H100, without its cubin. */
static void a_stored_texture_is_made_anew(void **state) {
    static const char text[] =
        "struct Camera { int width, height; float focal; float3 position; };\n"
        "__global__ void project_points(const float3 *points, int count, Camera camera, unsigned *pixel_of) "
        "{\n"
        "    pixel_of[blockIdx.x * blockDim.x + threadIdx.x] = 0xffffffffu;\n"
        "}\n"
        "__global__ void blend_colours(cudaTextureObject_t pixel_of, const float4 *photo, float exposure,\n"
        "                              float4 *colours, int count) {\n"
        "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "    if (i >= count) return;\n"
        "    float4 seen = photo[tex1Dfetch<unsigned>(pixel_of, i)];\n"
        "    float4 mean = colours[i];\n"
        "    mean.x += seen.x;\n"
        "    colours[i] = mean;\n"
        "}\n";
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    Snapshot *snapshot = snapshot_read(CURED_ROOT "/tests/samples/snapshot-2", NULL);
    KernelSource *source = source_of(*state, snapshot, project, NULL);
    FaultStory story = {0};
    Replays replays = {0};
    assert_true(fault_find(&(EmulationRequest){snapshot, kernel_source_ptx(source), .jobs = 1}, &story,
                           &replays, NULL));
    assert_int_equal(story.values.items[0].element.bits, UINT32_MAX);
    const Program *replay = kernel_source_program(source, replays.items, &story, KERNEL_FORM_VALUE, NULL);
    const Source *file = replay->sources.items[0];
    offset_of(file, "{32, 0, 0, 0, cudaChannelFormatKindUnsigned}, 80000}");
    offset_of(file, "colours[i] = mean;");
    offset_of(file, "__device__ float4 colours[");
    offset_of(file, "cudaMalloc(&photo, 1228800)");
    assert_compiles(*state, replay);
    program_release(replay);
    replays_free(&replays);
    fault_story_free(&story);
    kernel_source_delete(source);
    snapshot_delete(snapshot);
    program_release(project);
}

static void a_store_that_only_lends_its_line_goes(void **state) {
    static const char text[] = "__global__ void k(int *ids, int *other, int n, int m) {\n"
                               "    other[n * m] = 1;\n"
                               "    ids[n * m] = 2; }\n";
    Text given[] = {BYTES((uint64_t[]){FIRST}), BYTES((uint64_t[]){SECOND}), BYTES((int[]){3}),
                    BYTES((int[]){4})};
    SnapshotLaunch launches[] = {{.kernel = "_Z1kPiS_ii", .parameters = LIST(given)}};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = LIST(launches)};
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    KernelLine lines[] = {{"/a/a.cu", 2, true}, {"/a/a.cu", 3, false}};
    ReplayLaunch kept[] = {{launches,
                            {.grid = {1, 1, 1}, .block = {1, 1, 1}},
                            LIST(given),
                            NULL,
                            LIST(lines),
                            .needs_turns = false}};
    ReplayBuffer buffers[] = {{.address = FIRST, .size = 4}, {.address = SECOND, .size = 4}};
    Replay replay = {.launches = LIST(kept), .buffers = LIST(buffers)};
    const Program *program = kernel_source_program(source, &replay, NULL, KERNEL_FORM_CAUSE, NULL);
    assert_tokens_equal(program->sources.items[0],
                        "#include <cstdio>\n__global__ void k(int *ids, int n, int m) { ids[n * m] = 2; }"
                        "int main() { int *ids; cudaMalloc(&ids, 4); cudaMemset(ids, 0, 4);"
                        "  int n = 3, m = 4; k<<<1, 1>>>(ids, n, m);" ENDING);
    program_release(program);
    kernel_source_delete(source);
    program_release(project);
}

static void a_kernel_that_cannot_leave_its_unit_still_has_ptx(void **state) {
    static const char text[] = "template <class F> __global__ void each(F f) { f(); }\n"
                               "void run(int *p) { each<<<1, 1>>>([=] __device__ { p[9] = 1; }); }\n";
    SnapshotLaunch launches[] = {{.kernel = "_Z4eachIZ3runPiEUlvE_EvT_"}};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = LIST(launches)};
    const Program *project =
        building_program(testing_program("a.cu", text, NULL), "--extended-lambda -c a.cu -o a.o", "./app");
    Group *group = *state;
    assert_null(source_of(group, &snapshot, project, NULL));
    char *ptx = kernel_source_whole_ptx(
        &(KernelSourceRequest){&snapshot, project, NULL, &group->machine, group->scratch, 1, NULL});
    assert_non_null(ptx);
    assert_non_null(strstr(ptx, ".loc"));
    free(ptx);
    program_release(project);
}

static void buffers_become_arrays_with_their_data(void **state) {
    static const char text[] = "__global__ void fill(int *slots, const short *gamma, int count) {\n"
                               "    for (int i = 0; i < count; i++) *slots++ = gamma[i];\n"
                               "}\n"
                               "__global__ void use(const int *tail, float *out) { out[tail[0]] = 1; }\n";
    Text fill[] = {BYTES((uint64_t[]){FIRST}), BYTES((uint64_t[]){SECOND}), BYTES((int[]){3})};
    Text use[] = {BYTES((uint64_t[]){FIRST + 8}), BYTES((uint64_t[]){THIRD})};
    SnapshotLaunch launches[] = {{.kernel = "_Z4fillPiPKsi", .parameters = LIST(fill)},
                                 {.kernel = "_Z3usePKiPf", .parameters = LIST(use)}};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = LIST(launches)};
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    KernelLine writes[] = {{"/a/a.cu", 2, false}}, reads[] = {{"/a/a.cu", 4, false}};
    LaunchShape one = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    ReplayLaunch kept[] = {{&launches[0], one, LIST(fill), NULL, LIST(writes), .needs_turns = true},
                           {&launches[1], one, LIST(use), NULL, LIST(reads), .needs_turns = false}};
    ReplayBuffer buffers[] = {
        {.address = FIRST, .size = 12}, {.address = SECOND, .size = 6}, {.address = THIRD, .size = 4}};
    ReplayElement elements[] = {{SECOND + 4, 0x8000, 2, ELEMENT_SIGNED}};
    Replay replay = {.launches = LIST(kept), .buffers = LIST(buffers), .elements = LIST(elements)};
    const Program *program = kernel_source_program(
        source, &replay, &(FaultStory){.address = THIRD - 4, .place.offset = -4}, KERNEL_FORM_CAUSE, NULL);
    const Source *file = program->sources.items[0];
    assert_tokens_equal(
        file, "#include <cstdio>\n__device__ int slots2[3]; __device__ short gamma2[3] = {0, 0, -32768};"
              "__global__ void fill(int count) { int *slots = slots2; short *gamma = gamma2;"
              "  for (int i = 0; i < count; i++) *slots++ = gamma[i]; }"
              "__global__ void use(float *out) { int *tail = slots2 + 2; out[tail[0]] = 1; }"
              "int main() { float *out; cudaMalloc(&out, 4); cudaMemset(out, 0, 4);"
              "  int count = 3; fill<<<1, 1>>>(count); use<<<1, 1>>>(out);" ENDING);
    assert_int_equal(source_mark_at(file, offset_of(file, "32768")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "i < count")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, ">>>(count") + 4), MARK_CAUSE);
    program_release(program);
    kernel_source_delete(source);
    program_release(project);
}

static void a_race_is_replayed_in_one_block_with_its_barriers(void **state) {
    static const char text[] =
        "__device__ void meet() { __syncthreads(); } __global__ void turn(float *rows, int *calls) {\n"
        "    __shared__ float tile[64];\n"
        "    *calls = 1;\n"
        "    for (int i = 0; i < 4; i++) {\n"
        "        tile[threadIdx.x] = rows[i];\n"
        "        meet();\n"
        "        rows[threadIdx.x] = tile[63 - threadIdx.x];\n"
        "    }\n"
        "}\n";
    float rows[64] = {7.5f};
    Text parameters[] = {BYTES((uint64_t[]){FIRST}), BYTES((uint64_t[]){SECOND})};
    SnapshotRegion regions[] = {{FIRST, sizeof rows, (uint8_t *)rows, NULL},
                                {SECOND, 8, (uint8_t[8]){0}, NULL}};
    SnapshotLaunch launch = {.kernel = "_Z4turnPfPi",
                             .shape = {.grid = {90, 2, 1}, .block = {64, 1, 1}},
                             .parameters = LIST(parameters),
                             .regions = LIST(regions)};
    Snapshot snapshot = {.architecture = "sm_90", .launches = {&launch, 1, 0}};
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    Replays replays = {0};
    race_replays_propose(
        &launch, kernel_source_ptx(source)[0],
        &(Failure){.fault = {.file = "a.cu", .line = 5}, .partner = {.file = "a.cu", .line = 7}}, NULL,
        &replays, NULL);
    assert_int_equal(array_last(&replays)->launches.items[0].shape.grid[0], 90);
    const Program *program =
        kernel_source_program(source, replays.items, &(FaultStory){0}, KERNEL_FORM_WRITERS, NULL);
    assert_tokens_equal(program->sources.items[0],
                        "__device__ void meet() { __syncthreads(); } __device__ float rows[64]; __global__ "
                        "void turn() { __shared__ float tile[64];"
                        "  for (int i = 0; i < 4; i++) { tile[threadIdx.x] = rows[i]; meet();"
                        "    rows[threadIdx.x] = tile[63 - threadIdx.x]; } }"
                        "int main() { turn<<<1, 64>>>(); cudaDeviceSynchronize(); }");
    program_release(program);
    replays_free(&replays);
    kernel_source_delete(source);
    program_release(project);
}

static void a_race_keeps_the_data_that_makes_its_threads_meet(void **state) {
    static const char text[] = "__global__ void turn(float *rows, int *places) {\n"
                               "    __shared__ float tile[64];\n"
                               "    tile[threadIdx.x ^ places[threadIdx.x]] = 1;\n"
                               "    rows[threadIdx.x] = tile[threadIdx.x];\n"
                               "}\n";
    int32_t places[64];
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        places[i] = i >= 30 && i < 34 ? 63 : 1;
    }
    Text parameters[] = {BYTES((uint64_t[]){FIRST}), BYTES((uint64_t[]){SECOND})};
    SnapshotRegion regions[] = {{FIRST, 256, (uint8_t[256]){0}, NULL},
                                {SECOND, sizeof places, (uint8_t *)places, NULL}};
    SnapshotLaunch launch = {.kernel = "_Z4turnPfPi",
                             .shape = {.grid = {1, 1, 1}, .block = {64, 1, 1}},
                             .parameters = LIST(parameters),
                             .regions = LIST(regions)};
    Snapshot snapshot = {.architecture = "sm_90", .launches = {&launch, 1, 0}};
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    Replays replays = {0};
    race_replays_propose(
        &launch, kernel_source_ptx(source)[0],
        &(Failure){.fault = {.file = "a.cu", .line = 3}, .partner = {.file = "a.cu", .line = 4}}, NULL,
        &replays, NULL);
    /* Threads stay in pairs that swap places, since one alone would write its partner's. */
    assert_int_equal(replays.count, 1);
    const ReplayElements *elements = &replays.items[0].elements;
    assert_true(elements->count == 2 || elements->count == 4);
    assert_int_equal(elements->items[0].bits, 63);
    replays_free(&replays);
    memset(places, 0, sizeof places);
    Error why = {0};
    race_replays_propose(
        &launch, kernel_source_ptx(source)[0],
        &(Failure){.fault = {.file = "a.cu", .line = 3}, .partner = {.file = "a.cu", .line = 4}}, NULL,
        &replays, &why);
    assert_int_equal(replays.count, 0);
    assert_string_equal(why.message,
                        "where its threads meet depends on more than a few elements of its first block");
    error_free(&why);
    kernel_source_delete(source);
    program_release(project);
}

static void a_race_in_a_helper_keeps_its_call_and_the_making_of_its_places(void **state) {
    static const char text[] =
        "__device__ void fold(float &low, float &high) {\n"
        "    low += high;\n"
        "}\n"
        "__global__ void sum(float *rows, int half, bool early) {\n"
        "    __shared__ float tile[128];\n"
        "    int row = blockIdx.x * 64;\n"
        "    int first = half; for (int other = 5; other < half; other++) rows[other] = 1;\n"
        "    int other = threadIdx.x ^ first;\n"
        "    tile[threadIdx.x] = rows[row + threadIdx.x];\n"
        "    if (early) { other = 7; fold(tile[64 + threadIdx.x], rows[9]); }\n"
        "    else for (int turn = 0; turn < half; turn++) {\n"
        "        fold(rows[threadIdx.x], tile[other]);\n"
        "        other /= 2;\n"
        "    }\n"
        "}\n";
    Text parameters[] = {BYTES((uint64_t[]){FIRST}), BYTES((int[]){32}), BYTES((bool[]){false})};
    SnapshotRegion regions[] = {{FIRST, 256, (uint8_t[256]){0}, NULL}};
    SnapshotLaunch launch = {.kernel = "_Z3sumPfib",
                             .shape = {.grid = {1, 1, 1}, .block = {64, 1, 1}},
                             .parameters = LIST(parameters),
                             .regions = LIST(regions)};
    Snapshot snapshot = {.architecture = "sm_90", .launches = {&launch, 1, 0}};
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    Failure race = {.fault = {.file = "a.cu", .line = 9}, .partner = {.file = "a.cu", .line = 2}};
    Replays replays = {0};
    race_replays_propose(&launch, kernel_source_ptx(source)[0], &race, NULL, &replays, NULL);
    const Program *program = kernel_source_program(source, replays.items, NULL, KERNEL_FORM_WHOLE, NULL);
    const Source *file = program->sources.items[0];
    assert_int_equal(source_mark_at(file, offset_of(file, "half;")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "turn <")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "other /=")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "other = 7")), MARK_NONE);
    assert_int_equal(source_mark_at(file, offset_of(file, "other = 5")), MARK_NONE);
    assert_int_equal(source_mark_at(file, offset_of(file, "fold(rows")), MARK_CAUSE);
    assert_int_equal(source_mark_at(file, offset_of(file, "fold(tile")), MARK_NONE);
    assert_int_equal(source_mark_at(file, offset_of(file, "rows[row")), MARK_NONE);
    assert_int_equal(source_mark_at(file, offset_of(file, "blockIdx")), MARK_NONE);
    program_release(program);
    replays_free(&replays);
    kernel_source_delete(source);
    program_release(project);
}

static const Program *replayed_with_null_and_5(void **state, const char *text, char *kernel,
                                               KernelLines cause, KernelForm form) {
    Text parameters[] = {BYTES((uint64_t[]){0}), BYTES((int[]){5})};
    SnapshotLaunch launch = {
        .kernel = kernel, .shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}}, .parameters = LIST(parameters)};
    Snapshot snapshot = {.architecture = "sm_90", .error = 700, .launches = {&launch, 1, 0}};
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    ReplayLaunch replayed = {
        .original = &launch, .shape = launch.shape, .parameters = LIST(parameters), .cause = cause};
    const Program *program =
        kernel_source_program(source, &(Replay){.launches = {&replayed, 1, 0}}, NULL, form, NULL);
    kernel_source_delete(source);
    program_release(project);
    return program;
}

static void a_load_keeps_a_reader_of_its_own_variable(void **state) {
    static const char text[] = "__global__ void twice(int *p, int n) {\n"
                               "    { int seen = p[n];\n"
                               "      p[1] = seen; }\n"
                               "    { int seen = p[2]; p[3] = seen; }\n"
                               "}\n";
    const Program *program = replayed_with_null_and_5(
        state, text, "_Z5twicePii", (KernelLines){&(KernelLine){"a.cu", 2, false}, 1, 0}, KERNEL_FORM_VALUE);
    assert_non_null(strstr(program->sources.items[0]->text, "p[1] = seen"));
    assert_null(strstr(program->sources.items[0]->text, "p[3]"));
    program_release(program);
}

static void only_the_overload_that_was_launched_is_taken(void **state) {
    static const char text[] =
        "template <class T> __global__ void put(T *keys, long count) { keys[count] = 0; }\n"
        "template <class T>\n"
        "__global__ void put(T *values, int slot) {\n"
        "    values[slot] = 1;\n"
        "}\n"
        "__global__ void put() {}\n";
    const Program *program =
        replayed_with_null_and_5(state, text, "_Z3putIfEvPT_i", (KernelLines){0}, KERNEL_FORM_WHOLE);
    assert_tokens_equal(program->sources.items[0],
                        "#include <cstdio>\n"
                        "template <class T> __global__ void put(T *values, int slot) { values[slot] = 1; }"
                        "int main() { int slot = 5; put<float><<<1, 1>>>(nullptr, slot);" ENDING);
    program_release(program);
}

static void a_template_of_the_same_name_in_another_unit_is_passed_over(void **state) {
    Text parameters[] = {BYTES((uint64_t[]){0})};
    SnapshotLaunch launch = {.kernel = "_Z3putPf",
                             .shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}},
                             .parameters = LIST(parameters)};
    Snapshot snapshot = {.architecture = "sm_90", .launches = {&launch, 1, 0}};
    const Program *project = building_program(
        testing_program("a.cu", "template <bool B> __global__ void put(float *p) { p[1] = B; }\n", "b.cu",
                        "__global__ void put(float *p) { p[2] = 0; }\n", NULL),
        "-c a.cu -o a.o\n-c b.cu -o b.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    assert_non_null(source);
    assert_non_null(strstr(kernel_source_ptx(source)[0], "+8]"));
    kernel_source_delete(source);
    program_release(project);
}

static void a_class_of_the_same_name_in_another_unit_is_passed_over(void **state) {
    SnapshotLaunch launches[] = {{.kernel = "_Z3onev", .shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}}},
                                 {.kernel = "_Z3twov", .shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}}}};
    Snapshot snapshot = {.architecture = "sm_90", .launches = LIST(launches)};
    const Program *project = building_program(
        testing_program("a.cu", "struct Sum { int own; };\n__global__ void one() { Sum sum{1}; }\n", "b.cu",
                        "namespace lib { struct Sum { int other; }; }\nusing namespace lib;\n"
                        "__global__ void two() { __trap(); }\n",
                        NULL),
        "-c a.cu -o a.o\n-c b.cu -o b.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    ReplayLaunch replayed[] = {{.original = &launches[0], .shape = launches[0].shape},
                               {.original = &launches[1], .shape = launches[1].shape}};
    const Program *program =
        kernel_source_program(source, &(Replay){.launches = LIST(replayed)}, NULL, KERNEL_FORM_WHOLE, NULL);
    assert_true(lexical_mentions(program->sources.items[0], "own"));
    assert_false(lexical_mentions(program->sources.items[0], "other"));
    program_release(program);
    kernel_source_delete(source);
    program_release(project);
}

static void a_racing_block_gets_the_flag_that_it_waits_for_and_one_task(void **state) {
    static const char text[] = "__global__ void chain(int width, int tasks, int *flags, int *out) {\n"
                               "    __shared__ int tile[64];\n"
                               "    for (int task = blockIdx.x; task < tasks; task += gridDim.x) {\n"
                               "        if (!threadIdx.x) while (!atomicAdd(&flags[task], 0));\n"
                               "        __syncthreads();\n"
                               "        if (threadIdx.x < width) tile[threadIdx.x] = task;\n"
                               "        out[threadIdx.x] += tile[63 - threadIdx.x];\n"
                               "        if (!threadIdx.x) atomicAdd(&flags[task + 1], 1);\n"
                               "    }\n"
                               "}\n";
    enum { TASKS = 100000 };
    int *flags = memory_new((TASKS + 1) * sizeof *flags);
    flags[0] = 7;
    flags[TASKS] = 9;
    Text parameters[] = {BYTES((int[]){64}), BYTES((int[]){TASKS}), BYTES((uint64_t[]){FIRST}),
                         BYTES((uint64_t[]){SECOND})};
    SnapshotRegion regions[] = {{FIRST, (TASKS + 1) * sizeof *flags, (uint8_t *)flags, NULL},
                                {SECOND, 256, (uint8_t[256]){0}, NULL}};
    SnapshotLaunch launch = {.kernel = "_Z5chainiiPiS_",
                             .shape = {.grid = {1, 1, 1}, .block = {64, 1, 1}},
                             .parameters = LIST(parameters),
                             .regions = LIST(regions)};
    Snapshot snapshot = {.architecture = "sm_90", .launches = {&launch, 1, 0}};
    const Program *project = building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o", "./app");
    KernelSource *source = source_of(*state, &snapshot, project, NULL);
    Failure race = {.fault = {.file = "a.cu", .line = 6}, .partner = {.file = "a.cu", .line = 7}};
    Replays replays = {0};
    race_replays_propose(&launch, kernel_source_ptx(source)[0], &race, NULL, &replays, NULL);
    assert_int_equal(replays.count, 1);
    assert_int_equal(replays.items->elements.count, 1);
    assert_int_equal(replays.items->elements.items->address, FIRST);
    assert_int_equal(replays.items->elements.items->bits, 7);
    assert_memory_equal(replays.items->launches.items->parameters.items[0].bytes, (int[]){64}, 4);
    assert_memory_equal(replays.items->launches.items->parameters.items[1].bytes, (int[]){1}, 4);
    replays_free(&replays);
    flags[0] = 0;
    race_replays_propose(&launch, kernel_source_ptx(source)[0], &race, NULL, &replays, NULL);
    assert_int_equal(replays.count, 0);
    free(flags);
    kernel_source_delete(source);
    program_release(project);
}

static void a_librarys_kernel_that_the_project_compiles_is_the_projects(void **state) {
    Group *group = *state;
    const Program *project =
        building_program(testing_program("a.cu",
                                         "#define RUN(name) name##_all\n"
                                         "template <class F> __global__ void RUN(apply)(F f) { f(); }\n"
                                         "namespace { struct Own { __device__ void operator()() {} }; }\n"
                                         "int main() { RUN(apply)<<<1, 1>>>(Own{}); }\n",
                                         NULL),
                         "-c a.cu -o a.o", "./app");
    assert_compiles(group, project);
    KernelSourceRequest request = {.project = project, .built = group->scratch};
    assert_true(kernel_is_of_project(
        &request,
        &(SnapshotLaunch){.kernel = "_Z9apply_allIN36_GLOBAL__N__0badc0de_4_a_cu_0badc0de3OwnEEvT_"}));
    assert_false(kernel_is_of_project(&request, &(SnapshotLaunch){.kernel = "_Z8gemm_allPf"}));
    program_release(project);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_keeps_the_data_that_makes_its_threads_meet),
        cmocka_unit_test(a_race_in_a_helper_keeps_its_call_and_the_making_of_its_places),
        cmocka_unit_test(a_load_keeps_a_reader_of_its_own_variable),
        cmocka_unit_test(only_the_overload_that_was_launched_is_taken),
        cmocka_unit_test(a_template_of_the_same_name_in_another_unit_is_passed_over),
        cmocka_unit_test(a_class_of_the_same_name_in_another_unit_is_passed_over),
        cmocka_unit_test(a_racing_block_gets_the_flag_that_it_waits_for_and_one_task),
        cmocka_unit_test(a_librarys_kernel_that_the_project_compiles_is_the_projects),
        cmocka_unit_test(kernels_leave_their_units_and_framework_behind),
        cmocka_unit_test(a_default_stays_with_what_should_have_replaced_it),
        cmocka_unit_test(an_assertion_keeps_its_bound_and_the_making_of_its_value),
        cmocka_unit_test(a_kernel_that_needs_a_light_header_gets_no_heavy_one),
        cmocka_unit_test(a_main_sets_every_kind_of_data),
        cmocka_unit_test(a_kernel_without_source_is_named),
        cmocka_unit_test(a_helper_is_a_link_and_its_other_calls_are_no_cause),
        cmocka_unit_test(an_asserted_nan_is_replayed_with_the_data_that_it_needs),
        cmocka_unit_test(a_float_reads_back_exactly),
        cmocka_unit_test(a_stored_texture_is_made_anew),
        cmocka_unit_test(a_store_that_only_lends_its_line_goes),
        cmocka_unit_test(a_kernel_that_cannot_leave_its_unit_still_has_ptx),
        cmocka_unit_test(buffers_become_arrays_with_their_data),
        cmocka_unit_test(a_race_is_replayed_in_one_block_with_its_barriers),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
