/* Turns calls into events. The probe and the model tell it the same facts about the call that a thread is in,
 * and it alone decides what is written and which reason is given, so the two cannot drift apart.
 * All but recorder_lock is called with the lock held. */
#pragma once

#include "../facts/limits.h"
#include "api.h"
#include "launches.h"
#include "structures.h"

typedef enum HandleKind { HANDLE_STREAM, HANDLE_EVENT, HANDLE_KINDS } HandleKind;

/* A thread may take it more than once. */
void recorder_lock(void);
void recorder_unlock(void);

/* Writes the start event. `device` and `architecture` may be NULL. */
void recorder_start(const char *gpu, const char *device, const char *architecture,
                    unsigned registers_per_block);
/* Writes the exit event, as it does by itself when the process ends. */
void recorder_note_exit(int status, void *unused);
Ledger *recorder_allocations(void);
/* Counts one more launch of a kernel or a graph by the real driver, and gives its number. */
uint64_t recorder_count_launch(bool is_graph);
/* The byte that fresh memory is to be filled with, or -1. */
int recorder_fill(void);
/* An entry's owner holds its flags, and `written` says that an event was recorded. */
Ledger *recorder_handles(HandleKind kind);

/* Calls nest; facts go to the outermost, and only its result counts. The name must outlive the call. */
void call_enter(Api api, const char *name);
void call_leave(int error);
/* All its arguments have been told, and it is about to run. */
void call_is_due(void);
/* 1 inside the outermost call. */
unsigned call_depth(void);
/* Says that the outermost call was made by a call of the runtime which was not seen. Its numbers get the
 * runtime's names. */
void call_rename(Api api, const char *name);
/* The length of a call's name without _v2, _ptsz and the like. */
size_t call_name_length(const char *name);

void call_number(const char *name, int64_t value);
/* A structure that an argument points to; it may be NULL, and must outlive the call. */
void call_structure(StructureKind kind, const void *data);
/* If the call fails, the writer adds members to its event. */
typedef void DetailWriter(Event *event, const void *data);
void call_details(DetailWriter *writer, const void *data);
/* The call as a later one refers to it. */
PastCall call_as_past(void);
/* The device's name for it, which is copied, or the host's address of it; either may be NULL. */
void call_kernel(const char *name, const void *host_function);
void call_symbol(const void *host_variable);
/* Both are copied. */
void call_payload(Bytes image);
void call_log(const char *log);
/* The call completes the work of this linker, whose inputs were kept as inputs.h says. */
void call_links(uint64_t linker);

/* The call has made this entry of a ledger, or is about to release it; the latter may be NULL. */
void call_made(Allocation *allocation);
void call_released(Allocation *allocation);
/* The call touches memory, as far as `size`, which is 0 if that is not known. If the call succeeds, it counts
 * as a writer of its destination. */
void call_given(GivenRole role, uint64_t address, uint64_t size);
/* For a call that has several destinations, and has not failed. */
void call_has_written(uint64_t address);

/* Each returns false, and keeps the reason, if the argument is known to be bad. */
bool call_frees(uint64_t address);
bool call_accesses(GivenRole role, uint64_t address, uint64_t size, bool must_be_allocated);
bool call_uses_handle(HandleKind kind, uint64_t handle);
bool call_times_event(uint64_t handle);

void call_geometry(const Geometry *geometry);
void call_kernel_limits(const KernelLimits *limits);
/* The kernel is about to run; follows call_geometry. `parameters` is NULL if they are not known. */
void call_launches(const void *function, const Parameters *parameters);

/* An event with the call's name and stack: "retrieved" or "described". */
typedef enum Mention { MENTION_RETRIEVED, MENTION_DESCRIBED } Mention;
void recorder_mention(Mention mention, Api api, const char *name, int error);
/* The model's events, about the current call. */
void call_unmodelled(const char *why);
void call_stale(const char *kernel);
