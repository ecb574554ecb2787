/* What the probe (on a real GPU) and the model (without one) tell of a run. Both use one recorder,
 * so the same failure gives the same events. This header is all that they share with cured.
 *
 * RUNNING A PROGRAM; PARTS is lib/cured, by its absolute path
 *   always  CURED_EVENTS=FILE                  absolute; made if missing; without it nothing is recorded
 *           LD_PRELOAD=PARTS/libcured-probe.so for signals and NVIDIA's libraries; harmless elsewhere.
 *                                              With ASan, set ASAN_OPTIONS=verify_asan_link_order=0
 *           CURED_FILL=165                     optional: a byte to fill fresh allocations with; on a real
 *                                              GPU, shared memory too, but not what is ordered in a stream
 *           CURED_CHECK_COPIES=1               optional: ASan, if it is there, checks a copy's host side
 *   real    CUDA_INJECTION64_PATH=PARTS/libcured-probe.so
 *           CURED_CUPTI=FOLDER:FOLDER          optional: searched for libcupti.so* before pip's packages and
 *                                              the usual places
 *           CUDA_LAUNCH_BLOCKING=1             pins a kernel's fault or hang to its launch
 *           CURED_PATIENCE=250                 optional: the milliseconds that a launch call may take
 *           CURED_MOST_LAUNCHES=500            optional: how many launches may go well
 *           CURED_SOUGHT=4,5000,1,1520         optional: a number's bytes, its least bits, how much more
 *                                              they may be, and its greatest offset; see "reaches". Two more
 *                                              may give the offset of a window, and how often it is in that.
 *           CURED_WANTED=5000,0.5              optional: at most 8 numbers; see values.c
 *           CURED_UNWAITED=5,8                 optional: see "queued". The second number may be left out.
 *           CURED_PRODUCER=NAME                optional: a kernel or a call whose stream the host waits for
 *           CURED_CONSUMER=NAME                optional: it waits before each of these, and not at once
 *   model   CURED_MODEL_GPU=sm_87              any name that device_find() knows
 *           CURED_MODEL_DRIVER=PARTS/model/libcuda.so.1
 *           LD_LIBRARY_PATH=PARTS/model:...    first; it holds libcuda.so.1, libcudart.so.11.0, .12 and .13,
 *                                              and the stand-ins for cuBLAS and the other libraries
 *           CURED_REAL_NVCC=/path/to/nvcc      PTX is checked by the ptxas beside it, else by pip's, else
 *                                              by that in PATH
 *
 * LINKING FOR THE MODEL; compiling needs nothing
 *   PARTS/model/nvcc stands for nvcc. For any other linker driver, `PARTS/model/link g++ ARGUMENTS...`.
 *   Both put the stand-ins for $CURED_REAL_NVCC's release first in the search path, and replace
 *   libcudart* and libcuda.so that are named by their paths.
 *
 * ANOTHER ARCHITECTURE
 *   In a copy of PARTS/probe-source, `sh build.sh` (which takes $CC) makes ./libcured-probe.so.
 *
 * THE FILE
 * One JSON object a line, in ASCII or valid UTF-8, appended by one write() as it happens: processes and
 * threads may share a file, and a killed one loses nothing. Skip a line that does not parse, and unknown
 * events and members. A member in (parentheses) is absent where it is not known.
 *
 * Every event has "event", "pid" and "thread".
 * A "stack" is [{"module": absolute path, "offset": N}], innermost first, with no frame of the probe or of
 * the stand-in driver; frames of the runtime remain. The offset is the address less the module's load bias,
 * as addr2line takes it, and already lies inside the call instruction.
 * Beside a "stack" stands ("python": [{"file", "line", "function"}]), innermost first, if the thread runs
 * Python. The file is as Python names it. A throw and a value have none.
 * A "kernel" or "symbol" is mangled, as the device knows it.
 * A "call" has no _v2, _ptsz or like suffix. Every launch is "cudaLaunchKernel" or "cuLaunchKernel".
 * An "order" is the rank of a call among those of its process.
 *
 * PAST is an earlier call that did not fail, unless it has an "error":
 *   "call", "order"
 *   ("place")                        the "place" event of this process that has its stack; or of a launch,
 *   ("site", "parameter"), ("error") which was given the pointer in that parameter, and may have been refused
 *   ("size"), ("start")              bytes allocated; or written, from that offset. Writes from one stack are
 *                                    one, from the lowest byte to the highest.
 *   ("relays": true)                 a copy from device memory, whose writes are listed after it
 * HISTORY is these members, for a pointer or a handle that a known call made:
 *   "into"                           bytes from the start of the allocation. More than its size for a pointer
 *                                    that lies in none, and shortly after this one.
 *   "allocated": PAST, ("released": PAST), "writes": [PAST], the latest first
 *
 * start       CUDA is in use in this process; before any other event that tells of a call
 *   "version": EVENTS_VERSION, "gpu": "real" | "model", ("device": its name), ("arch": "sm_90")
 * blind       the probe cannot watch this process, so the lack of errors means nothing
 *   "why": a sentence
 * error       a call failed, checked or not. Driver calls that the runtime makes are not told apart.
 *             Statuses such as cudaErrorNotReady, and the results of retrievals, are no errors.
 *   "api": "runtime" | "driver", "call", "error": its number, "order", "stack"
 *   ("arguments": {"size": 1024})    plain numbers, by the names in CUDA's headers
 *   ("partly_seen": true)            only the driver's part of a runtime call was seen, so some may be
 * missing
 *   ("knows_free_memory": true)      the process has asked how much of the device's memory is free
 *   ("fields": {"pResDesc.resType": 3})   the numbers in the structures that arguments point to
 *   ("given": [{"role", ("bytes"), ("null": true), HISTORY}])   its pointers and handles. The role is
 *                                    "destination", "source", "freed", "resource", "stream" or "event".
 *   ("heap": PAST)                   the call that set the size of the device's malloc heap
 *   ("kernel"), ("symbol")           where the device does not know it, the host's name for it
 *   ("symbol_size")                  the bytes of the host's variable of that name
 *   ("grid": [x, y, z], "block": [x, y, z], "shared": dynamic bytes)   of a launch
 *   ("function": {"max_threads", "registers", "static_shared", "max_dynamic_shared"})
 *   ("reason")                       words without numbers, fit for a fingerprint: a limit's name (see
 *                                    facts/limits.h), "unregistered kernel", "destroyed stream",
 *                                    "destroyed event", "null handle", "null pointer", "freed pointer",
 *                                    "not an allocation", "past the end of the allocation",
 *                                    "unknown event", "unrecorded event", "event without timing"
 *   ("accesses": [reason, reason])   of a copy: what is wrong with its destination and its source, or ""
 *                                    "wild pointer" is a host pointer to memory that is not mapped
 *   ("limit": {"value", "bound"})    the number that broke the limit, and the nearest that is allowed, or
 *                                    the alignment
 *   ("log")                          the JIT's, also if the program asked for none. Without its file name,
 *                                    line and numbers, its first message is the reason.
 *   ("payload")                      the PTX that a module, library or link call was given
 *   ("inputs": [...])                of cuLinkComplete: all the PTX that was added
 *   ("site"), ("pointers")           of a launch that got as far as its own launch event
 *   ("last_site")                    of the process's last launch before this call
 *   ("launches")                     on a real GPU: how many kernels and graphs the process has launched
 *   ("after_graph": true)            the last of those was a graph
 *   ("capture": PAST, "capturing_thread")   the call that began a stream capture which is under way
 *             A bad status from cuBLAS or another library of libraries/catalog.h is an error too, with
 *   "api": "library", "call": as programs spell it, "error": as that file numbers it, "status": as returned,
 *   ("message"): the library's own words for it, "arguments", "order", "stack"
 *   "fields"                         of each pointer and handle P: "P.null"; of an allocation,
 * "P.allocation", its size, and "P.misalignment" from 16 bytes; of a live handle, plan or descriptor,
 * "P.created" and the numbers that it was made and set with "handles": [{"parameter", HISTORY, "settings":
 * [PAST]}]   the settings are the calls with those numbers
 *   ("reason")                       "null handle" or "destroyed handle"
 * retrieved   cudaGetLastError or cudaPeekAtLastError returned an error
 *   "api", "call", "error", "stack"
 * resumed     the thread's first call after an error that allocates, copies, loads, creates or launches, and
 *             succeeds
 *   "api", "call", "stack"
 * described   cudaGetErrorString, cudaGetErrorName, cuGetErrorString or cuGetErrorName was given an error
 *   "api", "call", "error", "stack"
 * launch      a kernel is about to be launched, for the first time from this stack with these pointers.
 *             If the launch then fails, an error with the same "site" follows.
 *   "site": a number from 1, unique in the process, ("kernel"), "grid", "block", "shared", "stack"
 *   "number"  of this launch among those of the process, from 1
 *   ("pointers": [{"parameter": index, "offset": bytes into it, "state": S, HISTORY}])
 *             one for each aligned 8-byte word of the arguments that points into an allocation. S is
 *             "written" (by a copy, a memset, a kernel that was given it, or it is memory that the host can
 *             write), "unwritten" or "freed". Absent with drivers before 12.4.
 *   ("ends": [index])   the parameters that point into no allocation, but just past that of an earlier word
 * download    a copy from device memory to the host, for the first time from this stack after these writes
 *   "api", "call", "order", "given", "stack"
 * place       the stack of a PAST call, before the first event that refers to it
 *   "place": a number from 1, unique in the process, "stack"
 * latest      one line a process, changed in place: its last launch, as it stood when the process ended
 *   "site", "returned": 0 if the launch call had not returned, else 1
 *   "milliseconds"                   from the process's start (in the model, its first call) to the launch
 *   "launches"                       how many the process has made
 *   "longest"                        the milliseconds of the slowest launch call that has returned
 * stuck       a launch has taken longer than CURED_PATIENCE, or is one more than CURED_MOST_LAUNCHES; the
 *             process ends with status 1
 * queued      a call that queues work, or records or waits for it. Such calls are numbered from 1. Moment
 *             2N is just before call N, and 2N + 1 just after it. The host waits for the device at each,
 *             but for those from the first of CURED_UNWAITED up to the second. Only calls near are told.
 *   "api", "call", "number", ("kernel"), "stream": its handle, "stack"
 * healed      a kernel's first launch that left a NaN, under CURED_SNAPSHOT_HEALS; see snapshot/format.h
 *   "kernel", "number", "stack"      as of a launch
 *   "sure"                           false if its bits may be a part of a wider number. A kernel may have one
 *                                    event of each sort.
 * reaches     a kernel's first launch, outside a graph, that has the number of CURED_SOUGHT in its
 *             parameters, or in a region that a snapshot would take. The search ends after 1 GiB, or 4,096
 *             launches.
 *   "kernel"
 * nvrtc       nvrtcCompileProgram failed
 *   "call", "error": an nvrtcResult, "name", "source", "headers": [{"name", "source"}], "options": [...],
 *   "name_expressions": [...], "log", "stack"
 * nvjitlink   nvJitLinkAddData, nvJitLinkAddFile or nvJitLinkComplete failed
 *   "call", "error": an nvJitLinkResult, "options": [...], "log", "stack"
 *   ("payload"), ("inputs")          as in an error
 * signal      SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT or SIGTRAP is about to end a process that has no
 *             handler of its own. The stack starts at the faulting instruction.
 *   "signal": "SIGSEGV", "number", "address", "program": the executable's path, "stack"
 *   ("given")                        with the role "touched", if the address lies in memory of CUDA's
 *   ("out_of_memory": true)          errno was ENOMEM, as a malloc that returns null leaves it
 * throw       a C++ program throws an exception, which it may well catch
 *   "type": mangled, without _Z, ("what"): of a std::exception, "stack"
 * value       an instrumented expression had this value; values.c tells the last few before each event that
 *             may be the failure
 *   "site": its number, "time": its rank among all evaluations, ("value"): as text, ("type"), ("stack"),
 *   ("instance": the function's full name, in a template)
 * exit        a process that used CUDA called exit(), or returned from main, with a status other than 0
 *   "status", "stack"
 * unmodelled  the model met a call that it cannot decide, and returned cudaErrorNotSupported: what follows,
 *             and a clean end, is undecided
 *   "call", ("why"), "stack"
 * stale       the host got, or may now read, memory that a skipped kernel may have written: a later failure
 *             may stem from that. Only the model writes it.
 *   "call", ("kernel": the last one skipped, or the library's function), "stack"
 * overflow    the process has written EVENTS_PER_PROCESS events of one kind, and writes no more of them
 *   "kind": their name; after "error", a blind event follows
 */
#pragma once

#define EVENTS_VERSION 1

/* The same event from the same stack is written this often, and then left out. */
#define EVENTS_PER_SITE 8
#define EVENTS_PER_PROCESS 10000
/* After this many launches of one kernel, its further ones count for its last site. */
#define EVENTS_LAUNCHES_EXAMINED 2000
#define EVENTS_STACK_DEPTH 96
#define EVENTS_PYTHON_DEPTH 128
/* After this many events of one kind, Python's frames no longer tell stacks apart; a new launch has none. */
#define EVENTS_PYTHON_SITES 1000
/* Calls that allocate, write or release have no stack after this many of one name and size, or in all. */
#define EVENTS_STACKS_PER_CALL 1000
#define EVENTS_STACKS_TAKEN 50000
#define EVENTS_WRITES_KEPT 6
/* Further ones are left out without a word; the places that an error refers to never are. */
#define EVENTS_PLACES 1000
#define EVENTS_DOWNLOADS 500
/* In bytes; it starts at a multiple of them. */
#define EVENTS_SOUGHT_WINDOW 16384

#define EVENTS_FILE_VARIABLE "CURED_EVENTS"
#define EVENTS_FILL_VARIABLE "CURED_FILL"
#define EVENTS_PATTERN_BYTE "254" /* gcc's pattern for the stack */
#define EVENTS_FILL_WITH_PATTERN EVENTS_FILL_VARIABLE "=" EVENTS_PATTERN_BYTE
#define EVENTS_CHECK_COPIES_VARIABLE "CURED_CHECK_COPIES"
#define EVENTS_SOUGHT_VARIABLE "CURED_SOUGHT"
#define EVENTS_WANTED_VARIABLE "CURED_WANTED"
#define EVENTS_PATIENCE_VARIABLE "CURED_PATIENCE"
#define EVENTS_MOST_LAUNCHES_VARIABLE "CURED_MOST_LAUNCHES"
#define EVENTS_UNWAITED_VARIABLE "CURED_UNWAITED"
#define EVENTS_PRODUCER_VARIABLE "CURED_PRODUCER"
#define EVENTS_CONSUMER_VARIABLE "CURED_CONSUMER"
#define EVENTS_CUPTI_VARIABLE "CURED_CUPTI"
#define MODEL_GPU_VARIABLE "CURED_MODEL_GPU"
#define MODEL_DRIVER_VARIABLE "CURED_MODEL_DRIVER"
#define MODEL_NVCC_VARIABLE "CURED_REAL_NVCC"

/* Under lib/cured. */
#define PROBE_LIBRARY "libcured-probe.so"
#define PROBE_SOURCE_FOLDER "probe-source"
#define MODEL_FOLDER "model"
#define MODEL_DRIVER "model/libcuda.so.1"
#define MODEL_NVCC "model/nvcc"
#define MODEL_LINK "model/link"

/* How many values are told of an expression that ran too often to tell all. */
#define EVENTS_LAST_SAMPLES 16
