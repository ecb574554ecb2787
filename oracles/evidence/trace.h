/* Reads the events of a run (see probe/events.h) into the terms of a Failure. Events are borrowed from the
 * Evidence, and a NULL event is one that says nothing. */
#pragma once

#include "oracles/evidence/evidence.h"
#include "oracles/evidence/python_frames.h"

/* Comes after every event. */
#define TRACE_END SIZE_MAX

size_t trace_count(const Evidence *evidence);
const json_t *trace_at(const Evidence *evidence, size_t index);
/* The index of the first event of a kind, or TRACE_END. */
size_t trace_find(const Evidence *evidence, const char *kind);
const json_t *trace_first(const Evidence *evidence, const char *kind);
/* The "launch" event that a member of another event, "site" or "last_site", refers to. */
const json_t *trace_launch(const Evidence *evidence, const json_t *event, const char *member);

bool event_is(const json_t *event, const char *kind);
int event_code(const json_t *event);
/* Of the launch calls that returned, in all processes; in milliseconds. */
double trace_longest_launch(const Evidence *evidence);
/* Of a "latest" event: how long its process had run by then. */
double event_seconds(const json_t *event);
/* Without the frames that nvcc generates for a launch, so that the first in the project is the launch. */
Frames event_stack(const Evidence *evidence, const json_t *event);
/* The bare name of the kernel that it launches, or NULL. The caller frees it. */
char *event_kernel(const json_t *event);
/* Tells the allocation behind one of its pointers from all others of the run; NULL if there is none. The
 * caller frees it. */
char *event_allocation_name(const json_t *event, const json_t *pointer);
/* Sets the failure's stacks, kernel, geometry and values, and whether it comes before main. */
void event_describe(const Evidence *evidence, const json_t *event, Failure *failure);
/* Not known unless it tells of a launch. */
Launch event_geometry(const json_t *event);
/* Sets the place that told of the failure. */
void event_describe_report(const Evidence *evidence, const json_t *event, Failure *failure);
/* A cut can make a loop endless. How long a candidate's launch may take, if the project's took that long;
 * both in milliseconds. */
unsigned launch_patience(double longest);
