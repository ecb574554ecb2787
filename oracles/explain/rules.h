/* What the rules of a diagnosis know, and the phrases that they share. A rule states facts that the run or
 * the sources showed, and advises only what follows from them. */
#pragma once

#include "oracles/evidence/precursors.h"

typedef struct DiagnosisFacts {
    const Evidence *evidence;
    const ObservedFailure *observed;
    Failure *failure;
    EarlierCalls earlier;
    int code;
    const char *subject;      /* the kernel, else the call */
    const char *architecture; /* of the GPU; NULL if unknown */
    const char *gpu;          /* "this GPU" */
} DiagnosisFacts;

/* A rule that does not apply writes nothing. */
typedef void DiagnosisRule(const DiagnosisFacts *facts, Text *out);

/* device_code.c: what was built, registered and loaded */
DiagnosisRule explain_missing_image, explain_static_initializer, explain_unknown_kernel,
    explain_unknown_symbol, explain_mangled_name, explain_rejected_ptx, explain_rejected_source;
/* limits.c */
DiagnosisRule explain_limit, explain_opt_in, explain_pitch, explain_allocation, explain_symbol_size;
/* pointers.c */
DiagnosisRule explain_pointers;
/* running.c: what goes wrong in a kernel or on the host */
DiagnosisRule explain_kernel_fault, explain_finding, explain_hang, explain_crash, explain_wrong_result;

/* earlier.c; each adds whole sentences, after a space, or nothing. */
/* What became of a failed call's error. */
DiagnosisRule add_fate_of_error;
/* The download behind a failed check, and its writers. */
DiagnosisRule add_writers;
/* The earlier errors that are part of the failure. */
DiagnosisRule add_earlier_errors;
/* The malloc or new that the failing statement's null pointer came from. */
DiagnosisRule add_null_allocation;

/* circumstances.c; these too. */
/* The descriptors and odd pointers that a library was given, and the error inside its call. */
DiagnosisRule add_library_arguments;
DiagnosisRule add_capture, add_after_main;

/* phrases.c */
/* " at pool.cu:12"; nothing for NULL, or outside the project. */
void add_place(Text *out, const Frame *frame);
/* The same for an event's stack, with the caller where the first place is a helper's. The event may be NULL.
 */
void add_event_place(const DiagnosisFacts *facts, const json_t *event, Text *out);
/* "cudaMalloc at pool.cu:12", or "the launch of scale at main.cu:9". */
void add_earlier_call(const DiagnosisFacts *facts, const EarlierCall *call, Text *out);
/* The same for a PAST of the failure's own event. */
void add_past_call(const DiagnosisFacts *facts, const json_t *past, Text *out);
/* "an allocation of 4,096 bytes from cudaMalloc at pool.cu:12", and who freed it, for a pointer in `event`.
 */
void add_allocation(const DiagnosisFacts *facts, const json_t *event, const json_t *pointer, Text *out);
/* "16,384 bytes". */
void add_bytes(Text *out, uint64_t count);
/* "4096 is over the limit of 1024 for threads per block", from an event that has a "limit". */
void add_excess(Text *out, const json_t *event);
