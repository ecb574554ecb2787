/* The interpreter and the slicer, on real nvcc's PTX with and without -G, and snapshots made in memory. */
#include "analysis/emulation/fault.h"
#include "analysis/emulation/machine/machine.h"
#include "base/file.h"
#include "base/process/process.h"
#include "emulation/formulas.h"
#include "intake/snapshot/story.h"
#include "oracles/injected/probe/snapshot/format.h"
#include "support/testing.h"

#include <math.h>

#define KERNELS CURED_ROOT "/tests/unit/analysis/emulation/kernels.cu"
#define REGION_COUNT 4
#define REGION_SIZE (1 << 14)
#define REGION(index) (0x7f0000000000ULL + (index) * (2ULL << 20))
#define WILD 900000000

typedef struct Compiled {
    char *folder;
    Text ptx[2];
} Compiled;

/* Launches that all see the same regions. */
typedef struct Setting {
    const Compiled *compiled;
    const char *ptx[3];
    Snapshot snapshot;
    uint32_t finding_line;
    bool seeks_nan;
    int32_t *memory[3][REGION_COUNT];
    FaultStory story;
    Replays replays;
    Error why;
} Setting;

static int compile(void **state) {
    Compiled *compiled = *state = memory_new(sizeof *compiled);
    compiled->folder = folder_make_unique("/tmp/cured-emulation-", NULL);
    char *path = string_format("%s/kernels.ptx", compiled->folder);
    bool works = true;
    for (size_t i = 0; i < 2; i++) {
        free(process_output("nvcc", "-arch=sm_80", "-ptx", "-fmad=false", i ? "-G" : "-lineinfo", KERNELS,
                            "-o", path, NULL));
        works &= file_read(path, &compiled->ptx[i], NULL);
    }
    free(path);
    return !works;
}

static int clean_up(void **state) {
    Compiled *compiled = *state;
    folder_remove(compiled->folder);
    free(compiled->folder);
    text_free(&compiled->ptx[0]);
    text_free(&compiled->ptx[1]);
    free(compiled);
    return 0;
}

static Setting setting_new(void **state, size_t build, int error) {
    const Compiled *compiled = *state;
    const char *ptx = compiled->ptx[build].bytes;
    return (Setting){.compiled = compiled, .ptx = {ptx, ptx, ptx}, .snapshot.error = error};
}

/* Each digit of `pointers` is a region. Returns the regions' contents, which start as the last launch's. */
static int32_t **add_launch(Setting *setting, const char *kernel, uint32_t grid, uint32_t block,
                            const char *pointers) {
    size_t index = setting->snapshot.launches.count;
    SnapshotLaunch launch = {.kernel = (char *)kernel,
                             .shape = {.grid = {grid, 1, 1}, .block = {block, 1, 1}}};
    for (size_t i = 0; i < REGION_COUNT; i++) {
        int32_t *bytes = setting->memory[index][i] = memory_new(REGION_SIZE);
        if (index) {
            memcpy(bytes, setting->memory[index - 1][i], REGION_SIZE);
        }
        array_push(&launch.regions, (SnapshotRegion){REGION(i), REGION_SIZE, (uint8_t *)bytes, NULL});
    }
    for (; *pointers; pointers++) {
        uint64_t pointer = REGION(*pointers - '0');
        array_push(&launch.parameters, (Text){0});
        text_append(array_last(&launch.parameters), (char *)&pointer, sizeof pointer);
    }
    array_push(&setting->snapshot.launches, launch);
    return setting->memory[index];
}

static void setting_free(Setting *setting) {
    fault_story_free(&setting->story);
    replays_free(&setting->replays);
    error_free(&setting->why);
    array_each (launch, &setting->snapshot.launches) {
        array_each (parameter, &launch->parameters) {
            text_free(parameter);
        }
        for (size_t i = 0; i < REGION_COUNT; i++) {
            free(setting->memory[launch - setting->snapshot.launches.items][i]);
        }
        array_free(&launch->parameters);
        array_free(&launch->regions);
    }
    array_free(&setting->snapshot.launches);
}

static bool find(Setting *setting) {
    EmulationRequest request = {&setting->snapshot,
                                setting->ptx,
                                NULL,
                                2,
                                NULL,
                                setting->finding_line,
                                .seeks_nan = setting->seeks_nan};
    return fault_find(&request, &setting->story, &setting->replays, &setting->why);
}

/* The first replay, whose PTX ptxas has taken. */
static const Replay *find_replay(Setting *setting, FaultKind kind) {
    assert_true(find(setting));
    assert_int_equal(setting->story.kind, kind);
    assert_true(setting->replays.count >= 2);
    char *path = string_format("%s/slice.ptx", setting->compiled->folder),
         *cubin = string_format("%s.cubin", path);
    array_each (launch, &setting->replays.items[0].launches) {
        assert_true(file_write(path, launch->ptx, strlen(launch->ptx), NULL));
        char *output = process_output("ptxas", "-arch=sm_80", path, "-o", cubin, NULL);
        if (!output) {
            fail_msg("ptxas refuses:\n%s", launch->ptx);
        }
        free(output);
    }
    free(path);
    free(cubin);
    return setting->replays.items;
}

static uint32_t line_of(const char *comment) {
    Text source = {0};
    assert_true(file_read(KERNELS, &source, NULL));
    const char *end = strstr(source.bytes, comment);
    assert_non_null(end);
    uint32_t line = 1;
    for (const char *at = source.bytes; at < end; at++) {
        line += *at == '\n';
    }
    text_free(&source);
    return line;
}

static bool has_cause(const ReplayLaunch *launch, const char *comment) {
    bool has = false;
    array_each (line, &launch->cause) {
        has |= string_ends(line->file, "kernels.cu") && line->line == line_of(comment);
    }
    return has;
}

/* Runs 64 threads on random numbers, and gives those and the first `count` that they wrote. */
static void run_on_random(void **state, size_t build, const char *kernel, uint64_t seed, uint64_t in[128],
                          uint64_t *out, size_t count) {
    Setting setting = setting_new(state, build, 0);
    for (size_t i = 0; i < 128; i++) {
        in[i] = (uint64_t)testing_random(&seed, UINT32_MAX) << 33 ^
                (uint64_t)testing_random(&seed, UINT32_MAX) << 9 ^ testing_random(&seed, 512);
        in[i] = i % 5 ? in[i] : (uint64_t)((int64_t)in[i] >> testing_random(&seed, 64));
    }
    memcpy(add_launch(&setting, kernel, 1, 64, "01")[0], in, 128 * sizeof *in);
    const SnapshotLaunch *launch = setting.snapshot.launches.items;
    DecodedModule *module = decoded_module_read(setting.ptx[0], launch, NULL);
    assert_non_null(module);
    DeviceRegions regions = device_regions(launch, module, true);
    Emulation emulation = {module, launch->shape, &launch->parameters, &regions, .goes_on = true};
    GlobalMemory memory = {0};
    EmulationResult result = {0};
    machine_run_blocks(&emulation, &memory, 1, 10000000, &result);
    for (size_t i = 0; i < count; i++) {
        assert_true(global_memory_read(&memory, device_region_at(&regions, REGION(1)), REGION(1) + 8 * i, 8,
                                       &out[i]));
    }
    global_memory_free(&memory);
    array_free(&regions);
    decoded_module_delete(module);
    setting_free(&setting);
}

static void computes_as_the_host_does(void **state) {
    for (uint64_t seed = 1; seed <= 16; seed++) {
        uint64_t in[128], out[64][FORMULA_COUNT], expected[FORMULA_COUNT];
        run_on_random(state, seed % 2, "compute", seed, in, out[0], sizeof out / 8);
        for (size_t thread = 0; thread < 64; thread++) {
            formulas(in[2 * thread], in[2 * thread + 1], expected);
            for (size_t i = 0; i < FORMULA_COUNT; i++) {
                if (out[thread][i] != expected[i]) {
                    fail_msg("seed %d, thread %zu, formula %zu", (int)seed, thread, i);
                }
            }
        }
    }
}

static void threads_cooperate(void **state) {
    for (size_t build = 0; build < 2; build++) {
        uint64_t in[128], out[64][5];
        uint32_t total = 0, odd = 0, ballots[2] = {0}, sum = 0;
        run_on_random(state, build, "cooperate", 7, in, out[0], sizeof out / 8);
        for (size_t i = 0; i < 64; i++) {
            total += (uint32_t)in[i];
            odd += in[i] & 1;
            ballots[i / 32] |= (uint32_t)(in[i] & 1) << i % 32;
        }
        for (size_t i = 0; i < 64; i++) {
            uint64_t number = in[i] % 4096,
                     as_half = number < 2048 ? number : 2 * (uint64_t)rint((double)number / 2);
            sum = (i % 32 ? sum : 0) + (uint32_t)in[i];
            const uint64_t expected[] = {sum, total, odd, ballots[i / 32], as_half};
            assert_memory_equal(out[i], expected, sizeof expected);
        }
    }
}

/* Block 2 reads one page too many. */
static int32_t **add_gather(Setting *setting) {
    int32_t **memory = add_launch(setting, "gather", 6, 64, "0123");
    for (size_t i = 0; i < 48; i++) {
        memory[0][i] = 0x3f800000;
        memory[1][i] = i == 2 * 8 + 7 ? WILD : 1;
        memory[2][i / 8] = i / 8 == 2 ? 112 : 113;
    }
    return memory;
}

static void keeps_the_index_and_the_loop_bound(void **state) {
    for (size_t build = 0; build < 2; build++) {
        Setting setting = setting_new(state, build, 700);
        add_gather(&setting);
        const Replay *replay = find_replay(&setting, FAULT_OUT_OF_BOUNDS);
        const FaultStory *story = &setting.story;
        assert_int_equal(story->block[0], 2);
        assert_int_equal(story->line.line, line_of("// gathers"));
        assert_int_equal(story->place.parameter, 0);
        assert_int_equal(story->place.offset, WILD * 256LL);
        assert_int_equal(story->values.count, 2);
        assert_int_equal(story->values.items[0].element.bits, WILD);
        assert_int_equal(story->values.items[0].place.parameter, 1);
        assert_int_equal(story->values.items[0].place.offset, 23 * 4);
        assert_int_equal(story->values.items[1].element.bits, 112);
        assert_int_equal(replay->elements.count, 2);
        assert_int_equal(replay_buffer_at(replay, REGION(1))->size, REGION_SIZE);
        const ReplayLaunch *launch = replay->launches.items;
        assert_int_equal(launch->shape.grid[0], 3);
        assert_int_equal(launch->shape.block[0], 1);
        assert_true(has_cause(launch, "// bound"));
        assert_false(has_cause(launch, "// unrelated"));
        assert_null(strstr(launch->ptx, "add.rn.f32"));
        assert_non_null(strstr(launch->ptx, "ld.volatile"));
        assert_int_equal(array_last(&setting.replays)->launches.items[0].shape.grid[0], 6);
        setting_free(&setting);
    }
}

/* The snapshot's number 1 is a texture of 16 by 8 shorts, in rows of 64 bytes. */
static void reads_the_nearest_texel(void **state) {
    static const struct {
        SnapshotTexture texture;
        float x, y;
        size_t texel;
    } cases[] = {
        {{.edges = {EDGE_CLAMP, EDGE_CLAMP}}, 3.9F, 2.1F, 2 * 32 + 3},
        {{.edges = {EDGE_WRAP, EDGE_WRAP}}, 99, -5, 15},
        {{.edges = {EDGE_WRAP, EDGE_MIRROR}, .scales_coordinates = true}, 1.25F, 1.2F, 6 * 32 + 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Setting setting = setting_new(state, i % 2, 700);
        int32_t **memory = add_launch(&setting, "look_up", 1, 1, "023");
        SnapshotLaunch *launch = setting.snapshot.launches.items;
        SnapshotTexture texture = cases[i].texture;
        texture.handle = texture.channels = 1;
        texture.address = REGION(1);
        texture.kind = ELEMENT_SIGNED;
        texture.channel_bytes = 2;
        texture.pitch = 64;
        memcpy(texture.size, (uint32_t[]){16, 8, 0}, sizeof texture.size);
        launch->textures.items = &texture;
        launch->textures.count = 1;
        memcpy(launch->parameters.items[0].bytes, &texture.handle, sizeof texture.handle);
        memcpy(memory[2], (float[]){cases[i].x, cases[i].y}, 2 * sizeof(float));
        ((int16_t *)memory[1])[cases[i].texel] = -30000;
        assert_true(find(&setting));
        assert_int_equal(setting.story.place.offset, -30000LL * (4 << 20));
        assert_int_equal(setting.story.values.items[0].element.address, REGION(1) + 2 * cases[i].texel);
        setting_free(&setting);
    }
}

/* compute-sanitizer saw it, and the launch ended well. */
static void finds_an_overrun_without_an_error(void **state) {
    Setting setting = setting_new(state, 0, 0);
    add_gather(&setting)[1][2 * 8 + 7] = REGION_SIZE / 256;
    const Replay *replay = find_replay(&setting, FAULT_OUT_OF_BOUNDS);
    assert_int_equal(setting.story.values.items[0].element.bits, REGION_SIZE / 256);
    assert_int_equal(replay_buffer_at(replay, REGION(0))->size, REGION_SIZE);
    setting_free(&setting);
}

static void finds_the_overrun_that_the_sanitizer_named(void **state) {
    const uint32_t read = line_of("// overruns a little"), write = line_of("// overruns more");
    const uint32_t lines[][2] = {{0, write}, {read, read}, {1, write}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Setting setting = setting_new(state, 0, 0);
        add_launch(&setting, "shift", 1, 4, "01");
        setting.finding_line = lines[i][0];
        find_replay(&setting, FAULT_OUT_OF_BOUNDS);
        assert_int_equal(setting.story.line.line, lines[i][1]);
        setting_free(&setting);
    }
}

static void keeps_the_launch_that_wrote_the_value(void **state) {
    Setting setting = setting_new(state, 0, 700);
    int32_t **before = add_launch(&setting, "pad", 1, 48, "12");
    memcpy(before[2], (int32_t[]){113, 113, 112, 113, 113, 113}, 6 * sizeof(int32_t));
    add_gather(&setting);
    const Replay *replay = find_replay(&setting, FAULT_OUT_OF_BOUNDS);
    assert_ptr_equal(setting.story.values.items[0].writer, setting.snapshot.launches.items);
    assert_int_equal(setting.story.values.items[0].written_at.line, line_of("// pads"));
    assert_int_equal(replay->launches.count, 2);
    array_each (element, &replay->elements) {
        assert_int_not_equal(element->bits, WILD);
    }
    assert_int_equal(replay[1].launches.count, 1);
    setting_free(&setting);
}

static void a_writer_has_room_in_memory_that_was_allocated_anew(void **state) {
    Setting setting = setting_new(state, 0, 700);
    int32_t **before = add_launch(&setting, "pad", 1, 48, "12");
    memcpy(before[2], (int32_t[]){113, 113, 112, 113, 113, 113}, 6 * sizeof(int32_t));
    add_gather(&setting);
    SnapshotLaunch *later = array_last(&setting.snapshot.launches);
    later->regions.items[2].size = 3 * sizeof(int32_t);
    const Replay *replay = find_replay(&setting, FAULT_OUT_OF_BOUNDS);
    assert_int_equal(replay->launches.count, 2);
    uint64_t room = 0;
    array_each (buffer, &replay->buffers) {
        room = buffer->address == REGION(2) ? buffer->size : room;
    }
    assert_int_equal(room, REGION_SIZE);
    setting_free(&setting);
}

static void keeps_the_launch_that_skipped_the_element(void **state) {
    Setting setting = setting_new(state, 0, 700);
    int32_t **before = add_launch(&setting, "skip", 1, 48, "13");
    before[1][23] = WILD;
    before[3][23] = 1;
    add_gather(&setting);
    const Replay *replay = find_replay(&setting, FAULT_OUT_OF_BOUNDS);
    assert_null(setting.story.values.items[0].writer);
    assert_int_equal(replay->launches.count, 2);
    assert_true(replay->launches.items[0].needs_turns && replay->launches.items[1].needs_turns);
    assert_int_equal(array_last(&replay->elements)->address, REGION(3) + 23 * 4ULL);
    setting_free(&setting);
}

static void follows_a_value_between_threads(void **state) {
    for (size_t build = 0; build < 2; build++) {
        Setting setting = setting_new(state, build, 700);
        int32_t *indices = add_launch(&setting, "relay", 1, 64, "01")[0];
        for (int32_t i = 0; i < 64; i++) {
            indices[i] = i == 50 ? WILD : i;
        }
        const Replay *replay = find_replay(&setting, FAULT_OUT_OF_BOUNDS);
        assert_int_equal(setting.story.thread[0], 12);
        assert_int_equal(replay->elements.count, 1);
        assert_int_equal(replay->elements.items[0].address, REGION(0) + 50 * 4ULL);
        assert_non_null(strstr(replay->launches.items[0].ptx, "bar"));
        setting_free(&setting);
    }
}

static void blames_only_what_makes_the_address_wild(void **state) {
    Setting setting = setting_new(state, 0, 700);
    int32_t *steps = add_launch(&setting, "summed", 1, 1, "01")[0];
    for (int32_t i = 0; i < 1000; i++) {
        steps[i] = i == 617 ? WILD : 3;
    }
    assert_int_equal(find_replay(&setting, FAULT_OUT_OF_BOUNDS)->elements.count, 1);
    assert_int_equal(setting.story.values.count, 1);
    assert_int_equal(setting.story.values.items[0].place.offset, 617 * 4);
    setting_free(&setting);
}

static void keeps_the_pointers_that_other_threads_follow(void **state) {
    Setting setting = setting_new(state, 0, 700);
    int32_t **memory = add_launch(&setting, "batched", 1, 8, "01");
    for (uint64_t i = 0; i < 8; i++) {
        memcpy(memory[0] + 2 * i, &(uint64_t){REGION(2) + 64 * i}, 8);
    }
    memory[1][2] = WILD;
    const Replay *replay = find_replay(&setting, FAULT_OUT_OF_BOUNDS);
    assert_int_equal(replay->elements.count, 4);
    assert_non_null(replay_buffer_at(replay, REGION(2) + 64));
    setting_free(&setting);
}

static void keeps_the_way_to_a_null_pointer(void **state) {
    Setting setting = setting_new(state, 0, 700);
    int32_t **memory = add_launch(&setting, "walk", 1, 1, "012");
    memcpy(memory[0], (uint64_t[]){REGION(3), REGION(3) + 64}, 2 * sizeof(uint64_t));
    memory[1][0] = 2;
    assert_int_equal(find_replay(&setting, FAULT_OUT_OF_BOUNDS)->elements.count, 3);
    assert_int_equal(setting.story.values.items[0].place.offset, 2 * sizeof(uint64_t));
    assert_int_equal(setting.story.values.items[0].element.bits, 0);
    setting_free(&setting);
}

static void takes_no_low_address_in_shared_memory_for_a_null_pointer(void **state) {
    Setting setting = setting_new(state, 0, 700);
    int32_t *flags = add_launch(&setting, "tally", 1, 1, "01")[0];
    setting.snapshot.launches.items[0].shape.shared_bytes = 256;
    flags[3] = flags[40] = 1;
    assert_int_equal(find_replay(&setting, FAULT_OUT_OF_BOUNDS)->elements.count, 0);
    assert_string_equal(setting.story.space, "shared");
    setting_free(&setting);
}

static void follows_a_virtual_call(void **state) {
    for (size_t build = 0; build < 2; build++) {
        Setting setting = setting_new(state, build, 700);
        memcpy(add_launch(&setting, "dispatch", 1, 1, "01")[0], (int32_t[]){1, WILD}, 8);
        assert_true(has_cause(find_replay(&setting, FAULT_OUT_OF_BOUNDS)->launches.items, "// scales"));
        assert_int_equal(setting.story.place.offset, WILD * 16LL);
        setting_free(&setting);
    }
}

static void tells_misalignment_freed_memory_and_assertions(void **state) {
    Setting setting = setting_new(state, 0, 716);
    add_launch(&setting, "carve", 1, 1, "");
    SnapshotLaunch *launch = setting.snapshot.launches.items;
    launch->shape.shared_bytes = 256;
    array_push(&launch->parameters, (Text){0});
    text_append(launch->parameters.items, (char *)&(int32_t){45}, 4);
    find_replay(&setting, FAULT_MISALIGNED);
    assert_string_equal(setting.story.space, "shared");
    assert_int_equal(setting.story.place.offset, 180);
    setting_free(&setting);

    setting = setting_new(state, 0, 700);
    add_launch(&setting, "skip", 4, 32, "01");
    setting.snapshot.launches.items[0].regions.items[0].bytes = NULL;
    assert_true(find_replay(&setting, FAULT_FREED)->buffers.items[0].is_freed);
    setting_free(&setting);

    setting = setting_new(state, 0, 700);
    add_launch(&setting, "flagged", 1, 32, "01")[1][5] = 1;
    setting.snapshot.launches.items[0].regions.items[0].bytes = NULL;
    assert_int_equal(find_replay(&setting, FAULT_FREED)->elements.count, 1);
    assert_int_equal(setting.story.values.count, 0);
    setting_free(&setting);

    for (size_t build = 0; build < 2; build++) {
        setting = setting_new(state, build, 710);
        add_launch(&setting, "exhaust", 20, 1, "0");
        assert_int_equal(find_replay(&setting, FAULT_ASSERTION)->launches.items[0].shape.grid[0], 20);
        assert_int_equal(setting.story.block[0], 7);
        setting_free(&setting);
    }
}

/* Thread 0 branches on the clock, and is given up. */
static void prefers_the_farthest_overrun_and_survives_the_unknown(void **state) {
    Setting setting = setting_new(state, 0, 700);
    memcpy(add_launch(&setting, "timed", 1, 4, "31")[1], (int32_t[]){WILD, 5000, 9000, 6000}, 16);
    assert_int_equal(replay_buffer_at(find_replay(&setting, FAULT_OUT_OF_BOUNDS), REGION(3))->size,
                     REGION_SIZE);
    assert_int_equal(setting.story.thread[0], 2);
    setting_free(&setting);
}

static Setting nan_setting(void **state, size_t build) {
    Setting setting = setting_new(state, build, 0);
    setting.seeks_nan = true;
    return setting;
}

static void fill_with(int32_t *region, size_t count, float value) {
    for (size_t i = 0; i < count; i++) {
        memcpy(&region[i], &value, sizeof value);
    }
}

static void follows_the_nan_that_is_stored(void **state) {
    for (size_t build = 0; build < 2; build++) {
        Setting setting = nan_setting(state, build);
        int32_t **memory = add_launch(&setting, "divergence", 4, 64, "012");
        fill_with(memory[0], 256, 0.5F);
        fill_with(memory[1], 256, 0.25F);
        fill_with(memory[0] + 3, 1, -2); /* its NaN is dropped */
        fill_with(memory[0] + 140, 1, INFINITY);
        const Replay *replay = find_replay(&setting, FAULT_NAN);
        assert_int_equal(setting.story.block[0], 2);
        assert_int_equal(setting.story.born_at.line, line_of("born of two infinities"));
        assert_non_null(strstr(setting.story.birth, "is given inf and inf"));
        assert_int_equal(replay->result.address, REGION(2) + 2 * sizeof(float));
        assert_int_equal(replay->elements.count, 1);
        assert_int_equal(replay->elements.items[0].address, REGION(0) + 140 * sizeof(float));
        assert_true(build || !has_cause(replay->launches.items, "ordinary term"));
        setting_free(&setting);
    }
}

static void keeps_the_birth_of_a_nan_where_zeros_give_another(void **state) {
    Setting setting = nan_setting(state, 0);
    int32_t **memory = add_launch(&setting, "ratio_in_halves", 1, 32, "01");
    fill_with(memory[0], 64, 3);
    fill_with(memory[0] + 10, 2, 1e30F);
    const Replay *replay = find_replay(&setting, FAULT_NAN);
    assert_non_null(strstr(setting.story.birth, "is given inf and inf"));
    assert_int_equal(replay->elements.count, 2);
    assert_int_equal(replay->result.size, 2);
    assert_int_equal(replay->result.address, REGION(1) + 5 * sizeof(uint32_t) + 2);
    setting_free(&setting);
}

/* Taken on a real GPU, from corpus/triton-masked-row. */
static void a_row_that_triton_masks_whole_needs_no_data(void **state) {
    (void)state;
    Snapshot *snapshot = snapshot_read(CURED_ROOT "/tests/samples/snapshot-nan", NULL);
    assert_non_null(snapshot);
    const char *ptx = snapshot->launches.items[0].code->ptx;
    FaultStory story;
    Replays replays = {0};
    assert_true(fault_find(&(EmulationRequest){snapshot, &ptx, .jobs = 1, .seeks_nan = true}, &story,
                           &replays, NULL));
    assert_int_equal(story.block[0], 3);
    assert_string_equal(story.birth, "sub.f32 is given -inf and -inf");
    assert_string_equal(story.born_at.file, "attend.py");
    assert_int_equal(story.born_at.line, 14);
    char *told = story_of_fault(&story);
    assert_string_equal(told, "Thread (0, 0, 0) of block (3, 0, 0) stores a NaN in element 192 of the third "
                              "argument (attend.py:15). "
                              "It is born where sub.f32 is given -inf and -inf (attend.py:14).");
    free(told);
    assert_int_equal(replays.items[0].elements.count, 0);
    assert_int_equal(replays.items[0].result.size, 2);
    assert_non_null(strstr(replays.items[0].launches.items[0].ptx, "setp.lt.s32")); /* the mask */
    assert_true(strlen(replays.items[0].launches.items[0].ptx) < strlen(ptx) / 2);
    fault_story_free(&story);
    replays_free(&replays);
    snapshot_delete(snapshot);
}

static void a_nan_that_was_given_has_no_birth(void **state) {
    Setting setting = nan_setting(state, 0);
    fill_with(add_launch(&setting, "ratio_in_halves", 1, 32, "01")[0], 64, NAN);
    assert_false(find(&setting));
    assert_non_null(strstr(setting.why.message, "already in what it reads"));
    setting_free(&setting);
}

static void keeps_the_data_that_makes_a_loop_endless(void **state) {
    Setting setting = setting_new(state, 0, SNAPSHOT_ERROR_OF_HANG);
    int32_t **memory = add_launch(&setting, "count_down", 3, 32, "012");
    for (size_t i = 0; i < 96; i++) {
        memory[0][i] = 40;
        memory[1][i] = i == 70 ? 6 : 4;
    }
    const Replay *replay = find_replay(&setting, FAULT_HANG);
    assert_int_equal(setting.story.block[0], 2);
    assert_int_equal(setting.story.thread[0], 6);
    assert_true(setting.story.hangs_alone);
    assert_false(setting.story.hangs_by_device_code);
    assert_int_equal(setting.story.line.line, line_of("steps over zero"));
    /* A step of 0 would hang too, but for another reason. */
    assert_int_equal(replay->elements.count, 2);
    assert_int_equal(replay->elements.items[1].bits, 6);
    assert_null(strstr(replay->launches.items[0].ptx, "st.global"));
    setting_free(&setting);
}

static void a_hang_on_a_character_is_the_kernels_own(void **state) {
    Setting setting = setting_new(state, 0, SNAPSHOT_ERROR_OF_HANG);
    add_launch(&setting, "scan_text", 1, 8, "01")[0][5] = 0xb0;
    assert_true(find(&setting));
    assert_int_equal(setting.story.thread[0], 2);
    assert_true(setting.story.hangs_by_device_code);
    setting_free(&setting);
}

static void threads_that_would_hang_on_zeros_keep_their_data(void **state) {
    Setting setting = setting_new(state, 0, SNAPSHOT_ERROR_OF_HANG);
    memcpy(add_launch(&setting, "steps_to_one", 1, 8, "01")[0], (int32_t[]){6, 7, -5, 9, 3, 2, 4, 8}, 32);
    const Replay *replay = find_replay(&setting, FAULT_HANG);
    assert_int_equal(replay->launches.items[0].shape.block[0], 3);
    assert_int_equal(replay->elements.count, 3);
    assert_int_equal(replay->elements.items[1].bits, 7);
    setting_free(&setting);
}

static void blocks_that_would_hang_on_zeros_keep_their_data(void **state) {
    Setting setting = setting_new(state, 0, SNAPSHOT_ERROR_OF_HANG);
    memcpy(add_launch(&setting, "steps_by_block", 6, 32, "01")[0],
           (int32_t[]){27, 97, 871, 159487, 6171, 703}, 24);
    const Replay *replay = find_replay(&setting, FAULT_HANG);
    assert_int_equal(replay->launches.items[0].shape.grid[0], 4);
    assert_int_equal(array_last(&replay->elements)->bits, 159487);
    setting_free(&setting);
}

static void a_wait_for_another_block_keeps_the_grid_and_the_code(void **state) {
    Setting setting = setting_new(state, 0, SNAPSHOT_ERROR_OF_HANG);
    add_launch(&setting, "take_turns", 5, 1, "0");
    assert_true(find(&setting));
    assert_int_equal(setting.story.block[0], 1);
    assert_false(setting.story.hangs_alone);
    assert_int_equal(setting.replays.count, 1);
    const ReplayLaunch *launch = setting.replays.items[0].launches.items;
    assert_int_equal(launch->shape.grid[0], 5);
    assert_non_null(strstr(launch->ptx, "atom.global.exch"));
    setting_free(&setting);
}

static void says_why_it_finds_none(void **state) {
    Setting setting = setting_new(state, 0, 716);
    int32_t **memory = add_gather(&setting);
    assert_false(find(&setting));
    assert_non_null(strstr(setting.why.message, "another error"));
    memory[1][23] = 1;
    assert_false(find(&setting));
    assert_non_null(strstr(setting.why.message, "no thread faults"));
    setting.snapshot.launches.items[0].kernel = "pad";
    assert_false(find(&setting));
    assert_non_null(strstr(setting.why.message, "other parameters"));
    setting_free(&setting);
}

static void damage(Text *text, uint64_t *seed) {
    for (uint32_t left = 1 + testing_random(seed, 40); left--;) {
        size_t to = testing_random(seed, (uint32_t)text->size - 16),
               from = testing_random(seed, (uint32_t)text->size - 16);
        if (testing_random(seed, 2)) {
            memmove(text->bytes + to, text->bytes + from, testing_random(seed, 16));
        } else {
            text->bytes[to] = " ,;0189[]-"[testing_random(seed, 10)];
        }
    }
    if (!testing_random(seed, 8)) {
        text->bytes[testing_random(seed, (uint32_t)text->size)] = 0;
    }
}

/* Damage may make a loop endless, which a whole budget would take long to show under the sanitizers. */
static void damaged_ptx_is_harmless(void **state) {
    static const char *const kernels[] = {"relay", "dispatch", "batched", "compute", "cooperate"};
    size_t found = 0;
    for (uint64_t round = 1; round <= testing_seeds(60); round++) {
        uint64_t seed = round;
        Setting setting = setting_new(state, round % 4 == 0, 700);
        Text text = {0};
        text_add(&text, setting.ptx[0]);
        damage(&text, &seed);
        memcpy(add_launch(&setting, kernels[round % COUNT_OF(kernels)], 1, 64, "01")[0],
               (int32_t[]){WILD, WILD}, 8);
        Cancel cancel = {.deadline = clock_now() + 2};
        EmulationRequest request = {&setting.snapshot, (const char *const *)&text.bytes, NULL, 1, &cancel,
                                    .budget = 0};
        bool is_found = fault_find(&request, &setting.story, &setting.replays, &setting.why);
        assert_true(is_found || setting.why.message);
        found += is_found;
        setting_free(&setting);
        text_free(&text);
    }
    assert_true(found > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_as_the_host_does),
        cmocka_unit_test(threads_cooperate),
        cmocka_unit_test(keeps_the_index_and_the_loop_bound),
        cmocka_unit_test(reads_the_nearest_texel),
        cmocka_unit_test(finds_an_overrun_without_an_error),
        cmocka_unit_test(finds_the_overrun_that_the_sanitizer_named),
        cmocka_unit_test(keeps_the_launch_that_wrote_the_value),
        cmocka_unit_test(a_writer_has_room_in_memory_that_was_allocated_anew),
        cmocka_unit_test(keeps_the_launch_that_skipped_the_element),
        cmocka_unit_test(follows_a_value_between_threads),
        cmocka_unit_test(blames_only_what_makes_the_address_wild),
        cmocka_unit_test(keeps_the_pointers_that_other_threads_follow),
        cmocka_unit_test(keeps_the_way_to_a_null_pointer),
        cmocka_unit_test(takes_no_low_address_in_shared_memory_for_a_null_pointer),
        cmocka_unit_test(follows_a_virtual_call),
        cmocka_unit_test(tells_misalignment_freed_memory_and_assertions),
        cmocka_unit_test(prefers_the_farthest_overrun_and_survives_the_unknown),
        cmocka_unit_test(follows_the_nan_that_is_stored),
        cmocka_unit_test(keeps_the_birth_of_a_nan_where_zeros_give_another),
        cmocka_unit_test(a_row_that_triton_masks_whole_needs_no_data),
        cmocka_unit_test(a_nan_that_was_given_has_no_birth),
        cmocka_unit_test(keeps_the_data_that_makes_a_loop_endless),
        cmocka_unit_test(a_hang_on_a_character_is_the_kernels_own),
        cmocka_unit_test(threads_that_would_hang_on_zeros_keep_their_data),
        cmocka_unit_test(blocks_that_would_hang_on_zeros_keep_their_data),
        cmocka_unit_test(a_wait_for_another_block_keeps_the_grid_and_the_code),
        cmocka_unit_test(says_why_it_finds_none),
        cmocka_unit_test(damaged_ptx_is_harmless),
    };
    return cmocka_run_group_tests(tests, compile, clean_up);
}
