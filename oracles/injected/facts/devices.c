/* The table of devices. Blocks a multiprocessor are those of the toolkit's cuda_occupancy.h. From sm_75,
 * threads a multiprocessor agree with the launch bounds that ptxas 13.0 accepts, and from sm_90 so does
 * shared memory a block. The rest are NVIDIA's published figures for the compute capability, or for the named
 * product. NVIDIA names no product for sm_88: nvlink keeps it apart from the desktop GPUs, as it does sm_87,
 * and its multiprocessors and memory are assumed. sm_101 is what CUDA 12.8 and 12.9 call sm_110. */
#include "devices.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* architecture, product, aliases, number, Tegra, multiprocessors, threads and blocks on each,
 * registers a block, shared KiB a multiprocessor and a block, memory GiB */
static const Device devices[] = {
    {"sm_53", "Jetson Nano", "nano tx1", 53, true, 1, 2048, 32, 32768, 64, 48, 4},
    {"sm_60", "Tesla P100", "p100", 60, false, 56, 2048, 32, 65536, 64, 48, 16},
    {"sm_61", "GeForce GTX 1080", "gtx1080 p4 p40", 61, false, 20, 2048, 32, 65536, 96, 48, 8},
    {"sm_62", "Jetson TX2", "tx2", 62, true, 2, 2048, 32, 32768, 64, 48, 8},
    {"sm_70", "Tesla V100", "v100", 70, false, 80, 2048, 32, 65536, 96, 96, 32},
    {"sm_72", "Jetson AGX Xavier", "xavier xavier-nx", 72, true, 8, 2048, 32, 65536, 96, 96, 32},
    {"sm_75", "Tesla T4", "t4 rtx2080", 75, false, 40, 1024, 16, 65536, 64, 64, 16},
    {"sm_80", "A100", "a100 a30", 80, false, 108, 2048, 32, 65536, 164, 163, 80},
    {"sm_86", "GeForce RTX 3090", "rtx3090 rtx3080 a10 a40", 86, false, 82, 1536, 16, 65536, 100, 99, 24},
    {"sm_87", "Jetson AGX Orin", "orin orin-nx orin-nano", 87, true, 16, 1536, 16, 65536, 164, 163, 64},
    {"sm_88", "sm_88 device", "", 88, true, 16, 1536, 16, 65536, 100, 99, 16},
    {"sm_89", "GeForce RTX 4090", "rtx4090 l4 l40 l40s", 89, false, 128, 1536, 24, 65536, 100, 99, 24},
    {"sm_90", "H100", "h100 h200 gh200", 90, false, 132, 2048, 32, 65536, 228, 227, 80},
    {"sm_100", "B200", "b200 gb200", 100, false, 148, 2048, 32, 65536, 228, 227, 180},
    {"sm_101", "Jetson AGX Thor", "", 101, true, 20, 1536, 24, 65536, 228, 227, 128},
    {"sm_103", "B300", "b300 gb300", 103, false, 148, 2048, 32, 65536, 228, 227, 270},
    {"sm_110", "Jetson AGX Thor", "thor", 110, true, 20, 1536, 24, 65536, 228, 227, 128},
    {"sm_120", "GeForce RTX 5090", "rtx5090 rtx5080", 120, false, 170, 1536, 24, 65536, 100, 99, 32},
    {"sm_121", "GB10", "gb10 spark", 121, false, 48, 1536, 24, 65536, 100, 99, 128},
};
enum { DEVICE_COUNT = sizeof devices / sizeof *devices };

bool target_parse(const char *text, size_t length, Target *target) {
    size_t at = length > 3 && memcmp(text, "sm_", 3) == 0        ? 3
                : length > 8 && memcmp(text, "compute_", 8) == 0 ? 8
                                                                 : length;
    *target = (Target){0};
    for (; at < length && isdigit((unsigned char)text[at]) && target->number < 10000; at++) {
        target->number = target->number * 10 + (unsigned)(text[at] - '0');
    }
    if (at < length && (text[at] == 'a' || text[at] == 'f')) {
        target->suffix = text[at];
    }
    return target->number > 0;
}

const Device *devices_all(size_t *count) {
    *count = DEVICE_COUNT;
    return devices;
}

static const char separators[] = " _-.";

/* How much of the name's start spells the word, whatever its case and separators; 0 if it does not. */
static size_t spelled_length(const char *name, const char *word, size_t length) {
    size_t at = 0;
    for (const char *end = word + length; word < end; word++) {
        at += strspn(name + at, separators);
        if (!strchr(separators, *word) && tolower((unsigned char)name[at++]) != *word) {
            return 0;
        }
    }
    return at;
}

/* The same for any of the words, which must not end inside one of the name. */
static size_t leading_word(const char *name, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " "), spelled = spelled_length(name, words, length);
        if (spelled && !isalnum((unsigned char)name[spelled])) {
            return spelled;
        }
        words += length + (words[length] == ' ');
    }
    return 0;
}

static bool names_architecture(const char *name, const Device *device) {
    const char *digits = device->architecture + strlen("sm_");
    name += spelled_length(name, "sm", strlen("sm")) + spelled_length(name, "compute", strlen("compute"));
    const char *rest = name + spelled_length(name, digits, strlen(digits));
    return rest > name && (!*rest || strcasecmp(rest, "a") == 0 || strcasecmp(rest, "f") == 0);
}

const Device *device_find(const char *name) {
    for (size_t brand; (brand = leading_word(name, "nvidia geforce tesla jetson agx dgx"));) {
        name += brand;
    }
    for (const Device *device = devices; device < devices + DEVICE_COUNT; device++) {
        if (names_architecture(name, device) || leading_word(name, device->aliases)) {
            return device;
        }
    }
    return NULL;
}

static bool is_tegra(unsigned number) {
    for (const Device *device = devices; device < devices + DEVICE_COUNT; device++) {
        if (device->number == number) {
            return device->tegra;
        }
    }
    return false;
}

static bool is_later_in_family(const Device *device, Target target) {
    return device->number / 10 == target.number / 10 && device->number >= target.number;
}

/* Cubins are compatible among desktop GPUs only: neither among Tegras, nor between the two kinds. */
bool device_runs_cubin(const Device *device, Target target) {
    if (target.suffix == 'a' || device->tegra || is_tegra(target.number)) {
        return device->number == target.number;
    }
    return is_later_in_family(device, target);
}

bool device_runs_ptx(const Device *device, Target target) {
    if (target.suffix == 'a') {
        return device->number == target.number;
    }
    return target.suffix == 'f' ? is_later_in_family(device, target) : device->number >= target.number;
}
