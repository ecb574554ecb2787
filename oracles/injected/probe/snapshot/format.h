/* How cured asks the probe for a snapshot, and the folder that it gets. Only a real GPU has one.
 *
 * ASKING, beside the variables of events.h
 *   CURED_SNAPSHOT=FOLDER     absolute and empty
 *   CURED_SNAPSHOT_AT=N       the launch that is expected to fault, as "launches" in an error event counts
 *                             them. N.K is the Kth kernel of a graph. 0 takes nothing, and only finds N.
 *   CURED_SNAPSHOT_KERNEL=NAME   optional: from the Nth on, the first launch of a kernel that has this name,
 *                             or has it within its mangled one, is taken even if it does not fault. It
 *                             ends the process, with error 0.
 *   CURED_SNAPSHOT_MOST=BYTES    optional: the memory of each launch, in place of the limits below
 *   CURED_SNAPSHOT_HEALS=NAMES   optional: mangled kernels with spaces between, or * for all. After each of
 *                             their launches outside a graph, the NaNs that it left where its parameters
 *                             point become numbers, and a "healed" event tells of it. A named kernel's
 *                             launch then ends the process only if it has left a NaN; surely, unless it is
 *                             the Nth.
 *
 * From a few launches before the Nth, the probe copies what each launch can reach, lets it run, and waits
 * for it. The expected graph is run node by node. The first process in which one of them faults writes
 * snapshot.json, and ends. With CURED_PATIENCE, to take longer than that is a fault too.
 *
 * snapshot.json
 *   "version": SNAPSHOT_VERSION, "arch": "sm_90", "error": the driver's code
 *   "at": where it did fault, as in the variable; "0" if that was before the probe began to wait
 *   "launches": at most SNAPSHOT_LAUNCHES, in the order of the run; the last one faulted.
 *               Empty if that one was not taken; then ask again with "at".
 *     "kernel": mangled, "grid", "block", ("cluster"): [x, y, z], "shared": dynamic bytes
 *     ("cooperative": true), ("in_graph": true), ("python"): as in events.h
 *     "parameters": the bytes of each, in hexadecimal
 *     "regions": [{"address", "size", ("file"), ("variable": mangled)}]   one without a file is freed
 *     ("textures"): those whose handle is an aligned word of the parameters; version 1 has none
 *       "handle", "address": in a region; an array's is a copy, at an address that no memory has
 *       "size": [x, y, z] in texels, with 0 for an axis that it lacks, "pitch": bytes, ("array": true)
 *       "format", "channels", "edges": [x, y, z], "filter", "flags": as the driver's descriptors have them
 *     "code": {("cubin"), ("ptx"), ("nvrtc"), ("fatbins")}   each names a file. The last is the executable's
 *             section of them, if no PTX is known and that is small.
 *     "obstacles": [phrase]   what it uses that a snapshot cannot hold
 * Files lie beside it, and are named by their content. Zeros are holes in them. An "nvrtc" file is a JSON
 * object with the "name", "source", "headers" and "options" of that event.
 */
#pragma once

#define SNAPSHOT_VERSION 2
#define SNAPSHOT_ERROR_OF_HANG 702 /* the driver's, for a launch that takes too long */
#define SNAPSHOT_INDEX "snapshot.json"

#define SNAPSHOT_FOLDER_VARIABLE "CURED_SNAPSHOT"
#define SNAPSHOT_AT_VARIABLE "CURED_SNAPSHOT_AT"
#define SNAPSHOT_KERNEL_VARIABLE "CURED_SNAPSHOT_KERNEL"
#define SNAPSHOT_MOST_VARIABLE "CURED_SNAPSHOT_MOST"
#define SNAPSHOT_HEALS_VARIABLE "CURED_SNAPSHOT_HEALS"
#define SNAPSHOT_HEALS_ALL "*"

#define SNAPSHOT_LAUNCHES 8
#define SNAPSHOT_MOST_FATBIN_BYTES (32U << 20)
/* The most memory of the launch that is expected to fault, of any other, and of all others. */
#define SNAPSHOT_MOST_BYTES (32ULL << 30)
#define SNAPSHOT_MOST_EARLIER_BYTES (512ULL << 20)
#define SNAPSHOT_MOST_OTHER_BYTES (4ULL << 30)

/* The bytes of one channel, by the driver's code of a format; 0 for a format that a snapshot cannot hold. */
static inline unsigned snapshot_channel_bytes(unsigned format) {
    static const unsigned char bytes[] = {
        [1] = 1, [2] = 2, [3] = 4, [8] = 1, [9] = 2, [10] = 4, [16] = 2, [32] = 4};
    return format < sizeof bytes ? bytes[format] : 0;
}
