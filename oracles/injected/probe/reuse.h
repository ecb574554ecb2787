/* For a process that runs one program after another, which looks these up by name. Each program is recorded
 * as if it had the process to itself. */
#pragma once

#include "api.h"

#include <stdbool.h>
#include <stdint.h>

#define REUSE_TABLE "cured_reuse"

/* Frees an allocation; false if it cannot. */
typedef bool ReuseRelease(uint64_t address);

typedef struct Reuse {
    /* Takes the probe back to what it knew at the first call of this, which comes before CUDA starts. */
    void (*begin)(void);
    /* On the program's thread, when that exits or returns from main. */
    void (*note_exit)(int status);
    /* Whether it has relied on a driver that something else had started. */
    bool (*was_helped)(void);
    /* Whether it has changed the context in a way that a later program could notice. */
    bool (*has_left_traces)(void);
    /* Releases what it left allocated. False if any of that stays. */
    bool (*end)(ReuseRelease *release);
} Reuse;

/* With the recorder's lock. */
void reuse_note_call(Api api, const char *name);
