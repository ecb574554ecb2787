/* A stored snapshot opens; the data that a launch needs is found, by the real worker over a driver that runs
 * one kernel on the host; and the program that is written for it builds. */
#include "support/testing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "intake/snapshot/driver_program.h"
#include "intake/snapshot/story.h"
#include "runner/replay/needed_data.h"

enum { COUNT = 3000, INDICES_AT = 4096 };
static const uint64_t pool = 0x7f0000000000, mask = 0x7f0000200000, holder = 0x7f0000400000,
                      out = 0x7f0000600000;

static char *folder;

static void a_stored_snapshot_opens(void **state) {
    (void)state;
    Snapshot *snapshot = snapshot_read(CURED_ROOT "/tests/samples/snapshot-1", NULL);
    assert_non_null(snapshot);
    assert_int_equal(snapshot->error, 700);
    assert_int_equal(snapshot->launches.count, 2);
    const SnapshotLaunch *launch = array_last(&snapshot->launches);
    assert_string_equal(launch->kernel, "_Z15evaluate_stressPdPKdiPK8Material");
    assert_int_equal(launch->shape.block[0], 128);
    assert_memory_equal(launch->code->cubin.bytes, "\177ELF", 4);
    uint64_t strain;
    double third;
    memcpy(&strain, launch->parameters.items[1].bytes, sizeof strain);
    memcpy(&third, snapshot_region_at(launch, strain)->bytes + 2 * sizeof third, sizeof third);
    assert_true(third == 2 * 1e-5);
    snapshot_delete(snapshot);
}

static json_t *region(const char *name, uint64_t address, const void *bytes, size_t size) {
    char *path = path_join(folder, name);
    assert_true(!bytes || file_write(path, bytes, size, NULL));
    free(path);
    return json_pack("{sI sI ss*}", "address", (json_int_t)address, "size", (json_int_t)size, "file",
                     bytes ? name : NULL);
}

/* `bad` is the index of the one element that has the bad value, or COUNT. */
static Snapshot *lookup_snapshot(size_t bad, int64_t value, int error, bool is_out_freed) {
    static int64_t indices[INDICES_AT / sizeof(int64_t) + COUNT + 1];
    static int32_t flags[COUNT];
    uint64_t seed = bad;
    for (size_t index = 0; index < COUNT; index++) {
        indices[INDICES_AT / sizeof *indices + index] = testing_random(&seed, 5000);
        flags[index] = 7;
    }
    indices[INDICES_AT / sizeof *indices + bad] = value;
    const uint64_t words[] = {pool + INDICES_AT, 0x5ec2e7ULL << 32 | COUNT, holder, 5000, out};
    Text digits = {0};
    for (size_t at = 0; at < sizeof words; at++) {
        text_format(&digits, "%02x", ((const uint8_t *)words)[at]);
    }
    json_t *index = json_pack(
        "{si ss si s[{ss s[iii] s[iii] s[s] s{ss} s[oooo]}]}", "version", 1, "arch", "sm_90", "error", error,
        "launches", "kernel", "lookup", "grid", 24, 1, 1, "block", 128, 1, 1, "parameters",
        text_string(&digits), "code", "cubin", "holder", "regions",
        region("pool", pool, indices, sizeof indices), region("mask", mask, flags, sizeof flags),
        region("holder", holder, &mask, sizeof mask), region("out", out, is_out_freed ? NULL : flags, 64));
    char *path = path_join(folder, "snapshot.json");
    assert_true(json_write_file(path, index, NULL));
    free(path);
    json_decref(index);
    text_free(&digits);
    return snapshot_read(folder, NULL);
}

static char *main_for(const Snapshot *snapshot, BadValues *values) {
    Replay replay;
    assert_true(needed_data_find(
        &(ReplayRequest){.snapshot = snapshot, .folder = folder, .seeks_nan = !snapshot->error}, &replay,
        values, NULL));
    const Program *program = driver_program(&replay);
    char *text = string_copy(program_source(program, "main.cpp")->text);
    assert_true(program_write(program, folder, false, NULL));
    program_release(program);
    replay_free(&replay);
    return text;
}

static void only_the_needed_elements_are_written(void **state) {
    (void)state;
    Snapshot *snapshot = lookup_snapshot(380, 5000, 700, false);
    BadValues values = {0};
    char *text = main_for(snapshot, &values), *story = story_of_values(&values),
         *path = path_join(folder, "main.cpp");
    assert_int_equal(values.count, 2);
    assert_non_null(strstr(story, "Element 380 of the first argument is 5000."));
    assert_non_null(strstr(text, "long values1[] = {5000};\n    cuMemcpyHtoD(buffer1 + 7136,"));
    assert_non_null(strstr(text, "cuMemsetD32(buffer2 + 1520, 7, 1);"));
    assert_non_null(strstr(text, "CUdeviceptr values2[] = {buffer2};"));
    /* With a bound of zero it would fault on any index. */
    assert_non_null(strstr(text, "buffer3, 5000, buffer4}"));
    char *said = process_output("nvcc", "-c", "-o", "/dev/null", path, NULL);
    assert_non_null(said);
    free(said);
    free(path);
    free(story);
    free(text);
    array_free(&values);
    snapshot_delete(snapshot);
}

static void freed_memory_stays_freed_and_padding_goes(void **state) {
    (void)state;
    Snapshot *snapshot = lookup_snapshot(COUNT, 5000, 700, true);
    BadValues values = {0};
    char *text = main_for(snapshot, &values);
    assert_int_equal(values.count, 0);
    assert_non_null(strstr(text, "cuMemFree(buffer4);"));
    assert_non_null(strstr(text, "cuLaunchKernel(kernel, 1, 1, 1, 128,"));
    assert_non_null(strstr(text, "{buffer1 + 4096, 3000, buffer3, 0, buffer4}"));
    free(text);
    snapshot_delete(snapshot);
}

static void a_nan_is_shown_by_the_element_that_holds_it(void **state) {
    (void)state;
    Snapshot *snapshot = lookup_snapshot(20, -2, 0, false);
    BadValues values = {0};
    char *text = main_for(snapshot, &values);
    assert_int_equal(values.count, 1);
    assert_non_null(strstr(text, "long values1[] = {-2};\n    cuMemcpyHtoD(buffer1 + 4256,"));
    assert_non_null(
        strstr(text, "float result = 0;\n    cuMemcpyDtoH(&result, buffer4 + 12, sizeof result);"));
    free(text);
    array_free(&values);
    snapshot_delete(snapshot);
}

static void a_launch_that_passes_alone_is_named(void **state) {
    (void)state;
    Snapshot *snapshot = lookup_snapshot(COUNT, 5000, 700, false);
    Error why = {0};
    assert_false(needed_data_find(&(ReplayRequest){.snapshot = snapshot, .folder = folder}, &(Replay){0},
                                  &(BadValues){0}, &why));
    assert_string_equal(why.message, "when it is launched alone, it does not fault");
    error_free(&why);
    snapshot_delete(snapshot);
}

static int build_driver(void **state) {
    (void)state;
    folder = folder_make_unique("/tmp/replay-test-", NULL);
    char *library = path_join(folder, "libcuda.so.1");
    char *said = process_output("cc", "-shared", "-fPIC", "-O1", "-o", library,
                                CURED_ROOT "/tests/projects/lookup-driver/driver.c", NULL);
    int status = said ? setenv("LD_LIBRARY_PATH", folder, 1) : -1;
    free(said);
    free(library);
    return status;
}

static int remove_folder(void **state) {
    (void)state;
    folder_remove(folder);
    free(folder);
    return 0;
}

static void only_a_wrapped_index_clears_its_allocation(void **state) {
    static const struct {
        int64_t offset;
        uint64_t allocation;
        bool is_blamed;
    } accesses[] = {{4100, 4096, true},
                    {-4, 4096, true},
                    {-(1LL << 33), 4096, false},
                    {(4LL << 32) - 64, 4096, false},
                    {(1LL << 32) - 1024, 1 << 30, true},
                    {(4LL << 32) - 1024, 1LL << 32, true}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        FaultStory story = {.kind = FAULT_OUT_OF_BOUNDS,
                            .size = 4,
                            .place = {0, accesses[i].offset, accesses[i].allocation, 0}};
        assert_int_equal(story_blames_allocation(&story), accesses[i].is_blamed);
    }
}

static void a_pointer_that_was_wild_when_it_was_given_is_the_hosts(void **state) {
    (void)state;
    ParameterWord pointer = {1, {0, 0x7fb0fb98a000, 8, ELEMENT_UNSIGNED}};
    FaultStory story = {.kind = FAULT_OUT_OF_BOUNDS,
                        .address = 0x7fb0fb98a040,
                        .place.parameter = -1,
                        .words = {&pointer, 1, 0}};
    SnapshotRegion table = {.address = pointer.element.bits, .size = 16};
    SnapshotLaunch bare = {0}, with_table = {.regions = {&table, 1, 0}};
    assert_true(story_blames_argument(&story, &bare));
    assert_false(story_blames_argument(&story, &with_table));
    story.address = 64;
    assert_false(story_blames_argument(&story, &bare));
    story.address = pointer.element.bits;
    story.place.parameter = 1;
    assert_false(story_blames_argument(&story, &bare));

    FaultStory at_null = {.kind = FAULT_OUT_OF_BOUNDS,
                          .space = "global",
                          .address = 1ULL << 35,
                          .place.parameter = -1,
                          .is_sliced = true};
    assert_true(story_blames_argument(&at_null, &bare));
    BadValue read = {.place.parameter = 1};
    at_null.values = (BadValues){&read, 1, 0};
    assert_false(story_blames_argument(&at_null, &bare));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pointer_that_was_wild_when_it_was_given_is_the_hosts),
        cmocka_unit_test(only_a_wrapped_index_clears_its_allocation),
        cmocka_unit_test(a_stored_snapshot_opens),
        cmocka_unit_test(only_the_needed_elements_are_written),
        cmocka_unit_test(freed_memory_stays_freed_and_padding_goes),
        cmocka_unit_test(a_nan_is_shown_by_the_element_that_holds_it),
        cmocka_unit_test(a_launch_that_passes_alone_is_named),
    };
    return cmocka_run_group_tests(tests, build_driver, remove_folder);
}
