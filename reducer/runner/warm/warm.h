/* The driver makes one context at a time, which takes far longer than a small program runs. So a few warm
 * hosts (protocol.h) keep theirs, and a spoilt one is replaced while the next candidates are built. */
#pragma once

#include "runner/stacks.h"

/* Those of one GPU. Threads may use them at once. */
typedef struct WarmHosts WarmHosts;

WarmHosts *warm_hosts_new(void);
void warm_hosts_delete(WarmHosts *hosts);
/* Ends those that are idle, which gives their memory back. */
void warm_hosts_end_idle(WarmHosts *hosts);

/* Runs the built candidate. False, with the observation untouched, if it must have a process of its own.
 * Where that turns out only later, it is `was_warm` but has not reached its run, and its files may have
 * changed. `device` is for CUDA_VISIBLE_DEVICES, and may be NULL. */
bool warm_run(WarmHosts *hosts, Resolver *resolver, const CandidateFolder *candidate, const char *device,
              Observation *observation);
