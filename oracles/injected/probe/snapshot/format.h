/* How cured asks the probe for a snapshot, and the folder that it gets. Only a real GPU has one.
 *
 * ASKING, beside the variables of events.h
 *   CURED_SNAPSHOT=FOLDER     absolute and empty
 *   CURED_SNAPSHOT_AT=N       the launch that is expected to fault, as "launches" in an error event counts
 *                             them. N.K is the Kth kernel of a graph. 0 takes nothing, and only finds N.
 * From a few launches before that one, the probe copies what each launch can reach, lets it run, and waits
 * for it. The expected graph is run node by node. The first process in which one of them faults writes
 * snapshot.json, and ends.
 *
 * snapshot.json
 *   "version": SNAPSHOT_VERSION, "arch": "sm_90", "error": the driver's code
 *   "at": where it did fault, as in the variable; "0" if that was before the probe began to wait
 *   "launches": at most SNAPSHOT_LAUNCHES, in the order of the run; the last one faulted. Empty if that one
 * was not taken; then ask again with "at". "kernel": mangled, "grid", "block", ("cluster"): [x, y, z],
 * "shared": dynamic bytes
 *     ("cooperative": true), ("in_graph": true), ("python"): as in events.h
 *     "parameters": the bytes of each, in hexadecimal
 *     "regions": [{"address", "size", ("file"), ("variable": mangled)}]   one without a file is freed
 *     "code": {("cubin"), ("ptx"), ("nvrtc")}   each names a file
 *     "obstacles": [phrase]   what it uses that a snapshot cannot hold
 * Files lie beside it, and are named by their content. Zeros are holes in them. An "nvrtc" file is a JSON
 * object with the "name", "source", "headers" and "options" of that event.
 */
#pragma once

#define SNAPSHOT_VERSION 1
#define SNAPSHOT_INDEX "snapshot.json"

#define SNAPSHOT_FOLDER_VARIABLE "CURED_SNAPSHOT"
#define SNAPSHOT_AT_VARIABLE "CURED_SNAPSHOT_AT"

#define SNAPSHOT_LAUNCHES 8
/* The most memory of the launch that is expected to fault, of any other, and of all others. */
#define SNAPSHOT_MOST_BYTES (32ULL << 30)
#define SNAPSHOT_MOST_EARLIER_BYTES (512ULL << 20)
#define SNAPSHOT_MOST_OTHER_BYTES (4ULL << 30)
