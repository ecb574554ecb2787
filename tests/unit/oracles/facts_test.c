/* The device table, the rule for launch limits, and the readers of fat binaries and PTX headers. */
#include "support/testing.h"

#include "oracles/injected/facts/fatbin.h"
#include "oracles/injected/facts/limits.h"
#include "oracles/injected/facts/ptx_header.h"

#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

static const char ptx[] = "// a\n/* b */ .version 8.5\n.target sm_90a, debug\n";

static void devices_are_found_by_architecture_or_alias(void **state) {
    (void)state;
    assert_int_equal(device_find("Orin")->number, 87);
    assert_ptr_equal(device_find("h200"), device_find("sm_90"));
    static const struct {
        const char *name;
        unsigned number;
    } spellings[] = {{"9.0", 90},           {"sm90", 90},        {"sm_90a", 90},
                     {"compute_100f", 100}, {"12.0", 120},       {"RTX 4090", 89},
                     {"Tesla T4", 75},      {"Jetson Nano", 53}, {"Jetson Orin Nano", 87},
                     {"NVIDIA A10", 86},    {"sm_88", 88},       {"NVIDIA A100-SXM4-80GB", 80},
                     {"sm_101", 101}};
    for (size_t index = 0; index < sizeof spellings / sizeof *spellings; index++) {
        assert_non_null(device_find(spellings[index].name));
        assert_int_equal(device_find(spellings[index].name)->number, spellings[index].number);
    }
    assert_null(device_find("sm_900"));
    assert_null(device_find("P4000"));
    assert_null(device_find("ori"));
    assert_null(device_find(""));
}

static void cubins_are_compatible_on_desktops_only(void **state) {
    (void)state;
    assert_true(device_runs_cubin(device_find("sm_89"), (Target){80, 0}));
    assert_false(device_runs_cubin(device_find("sm_80"), (Target){86, 0}));
    assert_false(device_runs_cubin(device_find("sm_90"), (Target){89, 0}));
    assert_false(device_runs_cubin(device_find("orin"), (Target){86, 0}));
    assert_false(device_runs_cubin(device_find("sm_89"), (Target){87, 0}));
    assert_false(device_runs_cubin(device_find("sm_103"), (Target){100, 'a'}));
    assert_true(device_runs_ptx(device_find("orin"), (Target){53, 0}));
    assert_true(device_runs_ptx(device_find("sm_103"), (Target){100, 'f'}));
    assert_false(device_runs_ptx(device_find("sm_120"), (Target){100, 'f'}));
}

static void registers_limit_a_block_by_whole_warps(void **state) {
    (void)state;
    assert_int_equal(limits_threads_for_registers(64, 65536), 1024);
    assert_int_equal(limits_threads_for_registers(65, 65536), 896);
    assert_int_equal(limits_threads_for_registers(64, 32768), 512);
    Geometry huge = {{1, 1, 1}, {1U << 31, 1U << 31, 4}, 0};
    assert_string_equal(limits_check(&huge, &(KernelLimits){0}, 65536).name, "threads per block");
}

static void a_ptx_header_follows_comments(void **state) {
    (void)state;
    PtxHeader header;
    assert_true(ptx_header_read(bytes_of(ptx), &header));
    assert_int_equal(header.major * 10 + header.minor, 85);
    assert_int_equal(header.target.number, 90);
    assert_int_equal(header.target.suffix, 'a');
    assert_false(ptx_header_read(bytes_of("/* .version 8.5"), &header));
}

typedef struct Sample {
    char bytes[1024];
    size_t size;
} Sample;

static void put(char *place, uint64_t number, size_t width) {
    for (size_t index = 0; index < width; index++) {
        place[index] = (char)(number >> 8 * index);
    }
}

static size_t put_entry(char *entry, unsigned kind, unsigned architecture, uint64_t flags, size_t packed) {
    put(entry, kind, 2);
    put(entry + 4, 64, 4);
    put(entry + 8, 128, 8);
    put(entry + 16, packed, 4);
    put(entry + 28, architecture, 4);
    put(entry + 40, flags, 8);
    put(entry + 56, strlen(ptx), 8);
    return 64 + 128;
}

/* An archive whose one member is a fat binary of three images. */
static Sample sample_archive(void) {
    Sample sample = {0};
    char *fatbin = sample.bytes + sprintf(sample.bytes, "!<arch>\n%-48s%-10d`\n", "unit.o/", 16 + 3 * 192);
    put(fatbin, 0x00100001ba55ed50, 8);
    char *at = fatbin + 16;
    at += put_entry(at, 1, 90, 0x108000, ZSTD_compress(at + 64, 128, ptx, strlen(ptx), 1));
    at += put_entry(at, 1, 75, 0x2000, (size_t)LZ4_compress_default(ptx, at + 64, (int)strlen(ptx), 128));
    at += put_entry(at, 2, 87, 0, 0);
    put(fatbin + 8, (uint64_t)(at - fatbin - 16), 8);
    sample.size = (size_t)(at - sample.bytes);
    return sample;
}

static void list_image(void *context, const Image *image) {
    size_t size = 0;
    char *contents = image->unpacked_size < 4096 ? image_unpack(image, &size) : NULL;
    fprintf(context, "%.*s %s %s; ", (int)image->member.size, image->member.data, image_name(image).text,
            contents && strcmp(contents, ptx) == 0 ? "unpacked" : "-");
    free(contents);
}

/* The copy has no room to spare, so that the sanitizer sees a read past its end. */
static char *list_images(const char *bytes, size_t size) {
    char *list = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&list, &length);
    char *exact = malloc(size);
    images_visit((Bytes){memcpy(exact, bytes, size), size}, list_image, stream);
    fclose(stream);
    free(exact);
    return list;
}

static void images_are_listed_and_unpacked(void **state) {
    (void)state;
    Sample sample = sample_archive();
    char *list = list_images(sample.bytes, sample.size);
    assert_string_equal(
        list, "unit.o compute_90a PTX unpacked; unit.o compute_75 PTX unpacked; unit.o sm_87 cubin -; ");
    free(list);
}

static void damaged_files_are_read_safely(void **state) {
    (void)state;
    uint64_t seed = 1;
    const Sample whole = sample_archive();
    for (size_t size = 1; size < whole.size; size++) {
        char *list = list_images(whole.bytes, size);
        assert_string_equal(list, "");
        free(list);
        Sample damaged = whole;
        damaged.bytes[size] = (char)testing_random(&seed, 256);
        free(list_images(damaged.bytes, damaged.size));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_are_found_by_architecture_or_alias),
        cmocka_unit_test(cubins_are_compatible_on_desktops_only),
        cmocka_unit_test(registers_limit_a_block_by_whole_warps),
        cmocka_unit_test(a_ptx_header_follows_comments),
        cmocka_unit_test(images_are_listed_and_unpacked),
        cmocka_unit_test(damaged_files_are_read_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
