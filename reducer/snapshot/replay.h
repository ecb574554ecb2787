/* A Replay is what is left of a Snapshot: the launches and the few elements that its fault needs. A `main` is
 * written from it. Its addresses are still the snapshot's, and a `main` moves them to its own allocations. */
#pragma once

#include "snapshot/snapshot.h"

/* A whole region, or the part of one that a pointer reaches. It holds zeros, but for the Replay's data. */
typedef struct ReplayBuffer {
    uint64_t address, size;
    bool is_freed;  /* allocated, and freed before the first launch */
    char *variable; /* of the module, mangled; NULL for an allocation */
} ReplayBuffer;

/* An element of 8 bytes whose bits lie in a buffer is a pointer. */
typedef struct ReplayElement {
    uint64_t address, bits;
    uint8_t size; /* 1, 2, 4 or 8 */
    ElementKind kind;
} ReplayElement;

typedef Array(ReplayElement) ReplayElements;

/* A line of the kernel's source, with the file as the PTX names it. */
typedef struct KernelLine {
    char *file;
    uint32_t line;
    bool only_computes; /* in a slice, it neither faults nor calls, stores nothing, and loads only the
                           thread's own */
} KernelLine;

typedef Array(KernelLine) KernelLines;

void kernel_lines_free(KernelLines *lines);

typedef struct ReplayLaunch {
    const SnapshotLaunch *original;
    LaunchShape shape;
    /* As many as the original's, and as large. An aligned word of 8 bytes that lies in a buffer is a pointer.
     * What the fault does not need is zero, but a pointer that the whole kernel uses keeps a buffer. */
    ParameterBytes parameters;
    /* These are empty unless the launch was emulated. */
    char *ptx; /* a module with only the instructions that led to the fault, and no line information */
    KernelLines cause;    /* the lines of those instructions, in the order of the text, each once */
    bool needs_turns;     /* it matters which turn of a loop reads or skips an element */
    bool has_exact_place; /* it skips or reads a stale element; any other would be stale for another reason */
    bool races_by_writes; /* both sides of its race write, which shows only where their values differ */
} ReplayLaunch;

/* A zeroed Replay is empty. It borrows from its Snapshot. */
typedef struct Replay {
    Array(ReplayLaunch) launches; /* the writers of the bad values, then the launch that faults */
    Array(ReplayBuffer) buffers;  /* by address; they do not overlap */
    ReplayElements elements;      /* by address; none is zero. They are set before the first launch. */
    ReplayElement result; /* where the last launch stores a NaN, for the `main` to show; else its size is 0 */
    /* What the last launch finds in the place of the likeliest bad value; 0 if another thread faults. */
    uint64_t bad_bits;
    bool is_exact; /* any change to its arithmetic or data could fail in the same way, as it could give a NaN
                    */
    bool hangs;
    bool is_race;           /* its memory is blank, and nothing may go that orders its threads */
    bool has_idle_threads;  /* of the original grids, which only the kernels' own tests keep in bounds */
    bool needs_allocations; /* its buffers cannot be `__device__` arrays */
} Replay;

typedef Array(Replay) Replays;

/* The buffer that holds the address, or else that ends at it, or NULL. */
const ReplayBuffer *replay_buffer_at(const Replay *replay, uint64_t address);
/* Whether its data must stay at just these elements. */
bool replay_has_exact_places(const Replay *replay);
void replay_free(Replay *replay);
void replays_free(Replays *replays);
