/* Builds and runs candidates on long-lived workers, across one Slurm allocation. */
#pragma once

#include "runner/scratch.h"

typedef struct Cluster Cluster;

/* Waits for the allocation. The scratch outlives it; its cache is the one that the workers share. */
Cluster *cluster_new(Scratch *scratch, Error *error);
/* Ends the workers and releases the allocation. */
void cluster_delete(Cluster *cluster);
Observation cluster_observe(Cluster *cluster, const Request *request, bool alone);

/* The GPUs of a node that the options would get, as gpu-query lists them. The caller frees it; NULL on
 * failure. */
char *cluster_describe(const char *options, const Cancel *cancel, Error *error);
