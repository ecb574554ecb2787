/* A Snapshot is the launch that faulted and a few before it, each taken just before it ran: its code, its
 * parameters, and the memory that it can reach. oracles/injected/probe/snapshot/format.h describes its
 * folder. It never changes, so threads share it freely. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "program/failure.h"

/* An allocation, or a variable of a module. */
typedef struct SnapshotRegion {
    uint64_t address, size;
    const uint8_t *bytes; /* NULL if it is freed */
    const char *variable; /* its mangled name; NULL for an allocation */
} SnapshotRegion;

typedef Array(SnapshotRegion) SnapshotRegions;

/* What is known of the module that holds a kernel. Any member may be empty. */
typedef struct SnapshotCode {
    Text cubin;
    char *ptx;
    Text fatbins;               /* of the executable, in the place of that */
    char *source, *source_name; /* what NVRTC was given */
    Strings options;
    Strings headers; /* name, text, name, text... */
} SnapshotCode;

typedef struct LaunchShape {
    uint32_t grid[3], block[3];
    uint32_t cluster[3]; /* zeros if none was asked for */
    uint32_t shared_bytes;
    bool is_cooperative;
} LaunchShape;

Launch launch_of_shape(const LaunchShape *shape);

typedef enum TextureEdge { EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER } TextureEdge;

/* How a kernel read an element, or what a texture's channels hold. */
typedef enum ElementKind { ELEMENT_UNSIGNED, ELEMENT_SIGNED, ELEMENT_FLOAT } ElementKind;

/* A view of a region. That of an array has a region of its own. */
typedef struct SnapshotTexture {
    uint64_t handle, address, pitch;
    uint32_t size[3];  /* in texels; 0 for an axis that it lacks */
    uint32_t edges[3]; /* TextureEdge */
    ElementKind kind;
    uint32_t channels, channel_bytes;
    bool is_array, is_filtered;
    bool scales_values, scales_coordinates; /* integers are read as fractions; an axis runs from 0 to 1 */
} SnapshotTexture;

typedef Array(Text) ParameterBytes;

typedef struct SnapshotLaunch {
    char *kernel; /* mangled */
    const SnapshotCode *code;
    LaunchShape shape;
    ParameterBytes parameters;
    SnapshotRegions regions; /* by address; they do not overlap */
    Array(SnapshotTexture) textures;
    bool is_in_graph;
    Strings obstacles; /* what it uses that a snapshot cannot hold, each as a phrase: "a surface object" */
    Frames python;     /* innermost first */
} SnapshotLaunch;

typedef struct Snapshot {
    char *architecture;             /* "sm_90" */
    int error;                      /* the driver's code for the fault; 0 if the launch was only named */
    Array(SnapshotLaunch) launches; /* in the order of the run; the last one faulted */
    struct SnapshotFiles *files;    /* owns the code and the regions' bytes */
} Snapshot;

/* Whether its last launch does not end. */
bool snapshot_hangs(const Snapshot *snapshot);
/* NULL on failure. The folder must outlive the result. */
Snapshot *snapshot_read(const char *folder, Error *error);
void snapshot_delete(Snapshot *snapshot);

/* The region that holds the address, freed or not, or NULL. */
const SnapshotRegion *snapshot_region_at(const SnapshotLaunch *launch, uint64_t address);

/* NULL if the launch has none with that handle. */
const SnapshotTexture *snapshot_texture(const SnapshotLaunch *launch, uint64_t handle);
uint64_t snapshot_texture_bytes(const SnapshotTexture *texture);

typedef struct SnapshotPointer {
    uint64_t address, target;
} SnapshotPointer;

typedef Array(SnapshotPointer) SnapshotPointers;

/* The aligned words in the launch's memory that point into its regions, by address. The caller frees them. */
SnapshotPointers snapshot_pointers(const SnapshotLaunch *launch);

/* The parameter, from 0, that has the highest pointer into the region up to `most`; -1 if none has one. */
int snapshot_parameter_into(const SnapshotLaunch *launch, const SnapshotRegion *region, uint64_t most,
                            uint64_t *pointer);
/* Of an address that was computed from the pointer, which is 0 if there is none. */
ArgumentPlace snapshot_place_of(const SnapshotLaunch *launch, uint64_t pointer, uint64_t address);
