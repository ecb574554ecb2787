/* The GPUs that can be modelled, and which code each can run. Like all in this folder it needs nothing
 * else of cured, because it is also compiled into libraries that users' programs load. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What code was compiled for: sm_90a is {90, 'a'}. 'a' binds it to that one architecture, 'f' to its family.
 */
typedef struct Target {
    unsigned number;
    char suffix; /* 'a', 'f' or 0 */
} Target;

/* Reads "sm_90a" or "compute_90a" from the start of the text. */
bool target_parse(const char *text, size_t length, Target *target);

/* One architecture, with the figures of one product that has it. */
typedef struct Device {
    const char *architecture; /* "sm_87" */
    const char *name;         /* "Jetson AGX Orin" */
    const char *aliases;      /* lower case, separated by spaces */
    unsigned number;          /* 87 */
    bool tegra;
    unsigned multiprocessors;
    unsigned threads_per_multiprocessor;
    unsigned blocks_per_multiprocessor;
    unsigned registers_per_block;
    unsigned shared_kib_per_multiprocessor;
    unsigned shared_kib_per_block; /* with the opt-in */
    unsigned memory_gib;
} Device;

/* Ordered by architecture. */
const Device *devices_all(size_t *count);
/* By architecture or product, as people and nvidia-smi write them: "sm_87", "9.0", "sm90a", "orin",
 * "RTX 4090", "NVIDIA A100-SXM4-80GB". NULL if there is none. */
const Device *device_find(const char *name);

bool device_runs_cubin(const Device *device, Target target);
bool device_runs_ptx(const Device *device, Target target);
