/* What to run, what to watch for, and what was seen. */
#pragma once

#include "analysis/emulation/machine/birth.h"
#include "analysis/emulation/machine/fault_kind.h"
#include "analysis/emulation/machine/global_memory.h"
#include "analysis/emulation/machine/trace.h"
#include "base/cancel.h"

#define EVERY_THREAD UINT32_MAX

/* A fault, or a store that was watched for. */
typedef struct DeviceIncident {
    const PtxInstruction *instruction; /* NULL if there is none */
    uint64_t block;
    uint32_t thread;
    FaultKind kind;
    PtxSpace space;
    bool is_write;
    bool has_nan;    /* an assertion fails after its thread got one; `bits` then also tell the way there */
    bool is_certain; /* else it is an overrun that hardware may miss */
    uint32_t size;
    uint64_t address;
    uint64_t pointer;  /* that the address was computed from, or 0 */
    uint64_t distance; /* of an overrun, from valid memory; of a hang, how many threads hang by other paths */
    uint64_t bits; /* stored; of a NaN, its birth; of a hang, the path; of an assertion, what it compared */
    uint32_t step; /* in the trace */
} DeviceIncident;

typedef enum WatchKind {
    WATCH_NOTHING,
    WATCH_ERROR, /* a fault that gives the error */
    WATCH_FAULT, /* this instruction's, at this address, or if certain, within `size` of it */
    WATCH_HANG,  /* a thread that does not end */
    WATCH_PATH,  /* this thread of this block takes the path of these bits */
    WATCH_NAN,   /* a store of one that the launch has made; unless `bits` is 0, to this address and of a like
                    birth, or with an instruction, of that very one */
    WATCH_STORE, /* of these bits to this address */
    WATCH_NEIGHBOUR, /* a store beside this address, through this pointer */
    WATCH_ANY_STORE, /* to this address */
} WatchKind;

typedef struct DeviceWatch {
    WatchKind kind;
    int error; /* the driver's code; 0 for an overrun that only compute-sanitizer saw */
    const PtxInstruction *instruction;
    uint64_t address, pointer, bits;
    uint32_t size;
    uint32_t line; /* unless it is 0, the small overruns of other lines do not count */
    uint64_t block;
    uint32_t thread;
} DeviceWatch;

/* The valid addresses that were reached through a pointer. */
typedef struct PointerReach {
    uint64_t pointer, start, end;
} PointerReach;

typedef struct Reaches {
    Array(PointerReach) list;
    NumberTable by_pointer;
} Reaches;

typedef struct Emulation {
    const DecodedModule *module;
    LaunchShape shape;
    const ParameterBytes *parameters;
    const DeviceRegions *regions;
    DeviceWatch watch;
    bool goes_on; /* after what is watched for */
    const Cancel *cancel;
    Reaches *reaches;     /* or NULL */
    TraceReads *pointers; /* or NULL; receives the pointers that are read from global memory */
    const bool *noted;    /* NULL, or by instruction: whatever these read from there counts as such */
} Emulation;

/* Of all blocks so far. A zeroed one is of none. */
typedef struct EmulationResult {
    DeviceIncident incident; /* the first that is certain, or else the farthest overrun */
    DeviceIncident other; /* the first certain fault that is not watched for, or not of the same statement */
    uint64_t instructions;
    bool is_partial;       /* a thread was given up, or an address was unknown */
    bool is_unfinished;    /* for lack of budget */
    bool has_ended_thread; /* under WATCH_HANG: one has left a loop, and ended */
    bool hands_on_nan;     /* under WATCH_NAN: it stores one that it was given */
} EmulationResult;
