/* A Failure is what is known about one way of failing: plain facts, which an oracle finds and
 * passes and reports read. Its files and lines are those of the original project. */
#pragma once

#include "base/formats/json.h"
#include "program/source.h"
#include "program/test_rules.h"

typedef struct Frame {
    char *function; /* qualified, without parameters or template arguments; NULL if unknown */
    char *file;     /* NULL outside the project */
    uint32_t line;
    char *module; /* the name of the executable or library; of a diagnostic, the file outside the project */
} Frame;

typedef Array(Frame) Frames;

typedef struct Launch {
    bool known;
    uint32_t grid[3], block[3];
    uint64_t shared_bytes;
} Launch;

/* What follows from the kind of a failure, so that nobody need match the names of errors. */
typedef enum Traits {
    TRAIT_GEOMETRY_MATTERS = 1 << 0, /* a launch's grid, block or shared memory can cause it */
    TRAIT_REGISTERS_MATTER = 1 << 1, /* so can the kernel's body, though it never runs */
    TRAIT_NEVER_ENDS = 1 << 2,
    TRAIT_KILLS_HOST = 1 << 3,
    /* Whose result code `error` names. */
    TRAIT_RUNTIME_RESULT = 1 << 4,
    TRAIT_DRIVER_RESULT = 1 << 5,
    TRAIT_NVRTC_RESULT = 1 << 6,
    TRAIT_NVJITLINK_RESULT = 1 << 7,
    TRAIT_LIBRARY_RESULT = 1 << 8, /* cuBLAS, cuFFT and their like */
    TRAIT_ERRATIC = 1 << 9,        /* two cuts that each lose it may keep it together */
    TRAIT_EXHAUSTS = 1 << 10,      /* earlier calls may have used up what it asks for */
    TRAIT_OVERRUNS = 1 << 11,      /* a bad access that hardware may miss */
    TRAIT_RACES = 1 << 12,         /* between `fault` and `partner` */
    TRAIT_REPEATS = 1 << 13,       /* an earlier call has done the same, and nothing has undone that */
    TRAIT_MISALIGNED = 1 << 14,
} Traits;

/* When the failure is decided, which says what it can depend on. */
typedef enum Phase {
    PHASE_BUILD,
    PHASE_HOST,    /* before any kernel's result matters: loading, registration, limits, a host crash */
    PHASE_KERNEL,  /* a kernel must execute */
    PHASE_UNKNOWN, /* only the user's script knows */
} Phase;

/* What a reduction must leave alone, or it would make a new bug that looks like the old one. */
typedef enum Guard {
    GUARD_NONE,
    GUARD_STATEMENT, /* the statement at `fault` stays; the oracle watches its inputs */
    GUARD_KERNEL, /* the check at `reported`, the kernel, its callees, its launch and its inputs stay whole */
    GUARD_ARGUMENTS, /* the failing call's pointers and handles stay, and the memory spaces of what they name
                      */
    GUARD_CAUSE, /* of a build error: its statement, and the aliases and constants behind it; see cause.h */
    GUARD_WAITS, /* of a hang: where its threads wait, and all that decides whether they go on */
} Guard;

/* Which values of the failing statement are the bad ones. The cause is traced back from these, and a
 * candidate must keep them. None are for a failure that no value decides, such as a missing image. */
typedef enum Operands {
    OPERAND_GRID = 1 << 0,
    OPERAND_BLOCK = 1 << 1,
    OPERAND_SHARED = 1 << 2,
    OPERAND_STREAM = 1 << 3,
    OPERANDS_OF_CALL = 1 << 4,      /* the arguments of `call`, which is no launch */
    OPERANDS_OF_STATEMENT = 1 << 5, /* what the statement reads; of a throw, abort or check, its condition */
} Operands;

/* Where an address of a launch lies, in a user's terms. */
typedef struct ArgumentPlace {
    int parameter;       /* from 0: the one whose pointer it was computed from; -1 if none */
    int64_t offset;      /* bytes from that pointer */
    uint64_t allocation; /* the size of the region that the pointer lies in; 0 if none */
    size_t member;       /* the pointer's offset in the parameter, which may be a structure */
} ArgumentPlace;

/* A pointer among a launch's arguments for which any zeroed memory of that size will do. */
typedef struct BlankBuffer {
    size_t parameter;
    uint64_t size;
    char *type;     /* "float const*"; empty if the kernel's symbol does not tell */
    bool is_member; /* the parameter is a structure, which has the pointer at this offset */
    uint64_t offset;
    bool is_overrun; /* then its size may be the mistake */
} BlankBuffer;

typedef Array(BlankBuffer) BlankBuffers;

/* The offset, the size and the bits of a word; whether it is to blame, or only steers the thread; the
 * variable, or the index of the parameter. In memory, that index is followed by the pointer's offset in the
 * parameter. */
#define VARIABLE_WORD "%llu %u %llu %d "

typedef enum PrecursorKind {
    PRECURSOR_ALLOCATION, /* or the creation of a stream, an event, a capture or the like */
    PRECURSOR_RELEASE,
    PRECURSOR_WRITE, /* the copy or launch that last wrote what was read */
    PRECURSOR_ERROR, /* an earlier call that failed, and was never checked or cleared */
} PrecursorKind;

/* An earlier call that led to the failure, as the run showed. */
typedef struct Precursor {
    PrecursorKind kind;
    char *call;        /* "cudaMalloc" */
    uint64_t size;     /* in bytes, where it has one */
    unsigned operands; /* of an error: its own bad Operands */
    Frames stack, python;
} Precursor;

typedef Array(Precursor) Precursors;

typedef struct Failure {
    /* The fingerprint, with the first frame of `stack` that lies in the project. Any but `error` may be NULL.
     */
    char *error;  /* "cudaErrorInvalidValue", "CUDA_ERROR_INVALID_PTX", or a kind such as "hang" */
    char *call;   /* "cudaLaunchKernel" */
    char *kernel; /* without namespaces, parameters or template arguments */
    char *reason; /* the limit that was broken, a message without its numbers, a kind of bad handle */

    char *oracle;   /* the name of the oracle that found it */
    char *instance; /* the kernel with its namespaces and template arguments, "ns::transpose<16>"; may be NULL
                     */
    unsigned traits; /* Traits; they are not stored, but follow from `oracle` and `error` */
    Phase phase;
    Guard guard;
    char *message; /* the error's own text, or the compiler's or the JIT's */
    Frames stack;  /* of the origin, innermost first, inlined calls included; of a build error, its place and
                      its instantiation chain */
    Frames reported;       /* of the later call or the check that told of it; empty if that is the origin */
    Frame fault;           /* the statement in device code, where known */
    Frame partner;         /* the other access of a race */
    char *access;          /* what memcheck says of that statement: "Invalid __shared__ write, misaligned" */
    char *finding;         /* all that compute-sanitizer prints of it */
    char *statement;       /* the text of the failing statement */
    unsigned operands;     /* Operands */
    Strings bad_numbers;   /* of a broken limit, in decimal: the value that breaks it, and the limit */
    Precursors precursors; /* in the order of the run */
    /* Python's frames at `stack` and at `reported`, innermost first: the user's, after at most one of an
     * installed package, whose name is its `module`. If the user has none, all the packages'. They are only
     * shown, and are no part of the fingerprint. */
    Frames python, python_reported;
    bool before_main;
    bool without_cuda; /* the run made no CUDA call, so no GPU had a part in it */
    Launch launch;
    Strings values;           /* "parameter=value" for the origin's arguments that are plain numbers */
    char *step;               /* the output of the step that failed to build */
    char *template_arguments; /* of the instantiation that the compiler rejects: "T=int, N=4" */
    char *excerpt;            /* the line that it rejects */
    char *valid_under;        /* another compiler that accepts that step's unit, and every candidate's */

    /* What the failing call was given, where it was text: PTX, or source for NVRTC with its options. */
    char *payload;
    Strings payload_options;
    Strings payload_headers; /* NVRTC's headers, or a linker's further inputs: name, text, name, text... */

    char *cause;    /* the diagnosis and the fix, in a sentence or two */
    Strings images; /* what the guilty object holds: "sm_87 cubin", "compute_90 PTX" */
    char *holder;   /* the object or library that holds them */

    /* Of a wrong result on a real GPU. */
    Strings experiments; /* a line for each: "racecheck: finds nothing" */
    char *explanation;   /* what follows from them */

    /* Of a hang in a kernel. */
    Frames waits;  /* the loops and barriers that its threads are in */
    char *waiting; /* how many are in each, as a sentence */

    /* Of a kernel's fault on a real GPU. */
    uint64_t launch_count;    /* how many launches its process had made when it was seen, or at least */
    char *story;              /* what a snapshot showed: the thread, the address, the bad values */
    char *bad_value;          /* the likeliest of those, as the probe's CURED_SOUGHT; or NULL */
    bool is_replay;           /* the Program is no cut of the original, but replays that snapshot */
    bool is_marked;           /* of a replay: its marks are all of its cause, as of a bad value or a race */
    bool is_given_misaligned; /* by a snapshot, the kernel adds only whole accesses to its bad pointer */
    bool needs_no_data; /* by a snapshot, the kernel faults in the same way if all memory holds zeros... */
    Strings variable_words; /* ...but for these, in variables of its module; see VARIABLE_WORD */
    Strings
        memory_words; /* ...and these, which the host put behind its pointers; the likeliest culprit first */
    /* The numbers that it needs in its parameters. Those that are blamed count the elements of what it
     * overruns. */
    Strings parameter_words;
    BlankBuffers blank_buffers; /* if so */
    Frames slice;               /* by a snapshot, the lines of device code that the fault depends on */
    Frames skipped; /* of a kernel that left the bad value as it was: its store to other elements, then the
                       lines that this depends on */
    Frames original_stack; /* of a replay: `stack` as the original had it */
    Strings python_lines;  /* "serve.py:15: text" for the kernel's statements that a replay keeps */

    /* The invariants that held on the result. Each completes "It was checked that". */
    Strings checked;

    /* What a reproducer needs in order to show it. */
    Strings wrapper;    /* words before the run command: compute-sanitizer and its options */
    TestRules rules;    /* of a test that they alone fail: its patterns and `will_fail` */
    double time_limit;  /* of a hang, in seconds */
    unsigned repeats;   /* runs needed to see a flaky failure; 0 or 1 otherwise */
    double rate;        /* the share of runs that failed */
    unsigned rate_runs; /* how many runs measured that */
} Failure;

/* A wild address is reported as illegal, or as of another address space, by where it happens to land in that
 * run. Gives the other of these two error codes, and any other code as it is. */
int error_code_twin(int code);
bool error_codes_agree(int one, int other);

/* Copies the strings. */
Frame frame_copy(const Frame *frame);
void frame_free(Frame *frame);
void frames_free(Frames *frames);
void precursor_free(Precursor *precursor);
void precursors_free(Precursors *precursors);

/* The caller frees the result. */
Frames frames_from_json(const json_t *json);

/* The innermost of these Python frames that is the user's, or NULL. */
const Frame *frames_users_python(const Frames *python);

/* Its kernel as a launch names it. The caller frees the result. */
char *failure_kernel_spelling(const Failure *failure);
/* As memcheck tells of it: "Invalid __global__ write, out of bounds". Never NULL. */
const char *failure_access(const Failure *failure);
bool failure_meets_null(const Failure *failure);
/* The innermost frame of the origin that lies in the project, or NULL. */
const Frame *failure_site(const Failure *failure);
/* The same for the reader: of a replay, the one that the original had. */
const Frame *failure_original_site(const Failure *failure);
/* Moves over what only the program that the user named could show: its Python frames, a snapshot's facts, and
 * what experiments found. */
void failure_take_origin(Failure *failure, Failure *from);
Failure failure_copy(const Failure *failure);
json_t *failure_to_json(const Failure *failure);
Failure failure_from_json(const json_t *json);
/* Whether a launch of a known kernel ends well, and only compute-sanitizer objects to it. */
bool failure_is_overrun_or_race(const Failure *failure);
bool failure_races_by_writes(const Failure *failure);
/* Whether both variants end well, and only their outputs tell them apart. */
bool failure_differs_from_control(const Failure *failure);
/* Leaves it zeroed. */
void failure_free(Failure *failure);

typedef bool (*FailureTest)(const void *context, const Failure *failure);
