#include "structures.h"

#include "../facts/textures.h"

#include <stdio.h>

/* Members of one width that lie side by side, with their names between spaces. */
typedef struct MemberRun {
    StructureKind kind;
    int resource_type; /* the variant of a resource that has them, or 0 */
    const char *prefix;
    size_t offset, width;
    const char *names;
} MemberRun;

static const MemberRun runs[] = {
    {STRUCTURE_RESOURCE, 0, "pResDesc.", 0, 4, "resType"},
    {STRUCTURE_RESOURCE, RESOURCE_LINEAR, "pResDesc.res.linear.desc.", 16, 4, "x y z w f"},
    {STRUCTURE_RESOURCE, RESOURCE_LINEAR, "pResDesc.res.linear.", 40, 8, "sizeInBytes"},
    {STRUCTURE_RESOURCE, RESOURCE_PITCHED, "pResDesc.res.pitch2D.desc.", 16, 4, "x y z w f"},
    {STRUCTURE_RESOURCE, RESOURCE_PITCHED, "pResDesc.res.pitch2D.", 40, 8, "width height pitchInBytes"},
    {STRUCTURE_SAMPLING, 0, "pTexDesc.", 0, 4,
     "addressMode[0] addressMode[1] addressMode[2] filterMode readMode sRGB"},
    {STRUCTURE_SAMPLING, 0, "pTexDesc.", 40, 4, "normalizedCoords"},
    {STRUCTURE_CHANNELS, 0, "desc.", 0, 4, "x y z w f"},
    {STRUCTURE_COPY_3D, 0, "p.srcPos.", 8, 8, "x y z"},
    {STRUCTURE_COPY_3D, 0, "p.srcPtr.", 40, 8, "pitch xsize ysize"},
    {STRUCTURE_COPY_3D, 0, "p.dstPos.", 72, 8, "x y z"},
    {STRUCTURE_COPY_3D, 0, "p.dstPtr.", 104, 8, "pitch xsize ysize"},
    {STRUCTURE_COPY_3D, 0, "p.extent.", 128, 8, "width height depth"},
    {STRUCTURE_COPY_3D, 0, "p.", 152, 4, "kind"},
    {STRUCTURE_DRIVER_RESOURCE, 0, "pResDesc.", 0, 4, "resType"},
    {STRUCTURE_DRIVER_RESOURCE, RESOURCE_LINEAR, "pResDesc.res.linear.", 16, 4, "format numChannels"},
    {STRUCTURE_DRIVER_RESOURCE, RESOURCE_LINEAR, "pResDesc.res.linear.", 24, 8, "sizeInBytes"},
    {STRUCTURE_DRIVER_RESOURCE, RESOURCE_PITCHED, "pResDesc.res.pitch2D.", 16, 4, "format numChannels"},
    {STRUCTURE_DRIVER_RESOURCE, RESOURCE_PITCHED, "pResDesc.res.pitch2D.", 24, 8,
     "width height pitchInBytes"},
    {STRUCTURE_DRIVER_SAMPLING, 0, "pTexDesc.", 0, 4,
     "addressMode[0] addressMode[1] addressMode[2] filterMode flags"},
    {STRUCTURE_DRIVER_COPY_2D, 0, "pCopy.", 0, 8, "srcXInBytes srcY"},
    {STRUCTURE_DRIVER_COPY_2D, 0, "pCopy.", 16, 4, "srcMemoryType"},
    {STRUCTURE_DRIVER_COPY_2D, 0, "pCopy.", 48, 8, "srcPitch dstXInBytes dstY"},
    {STRUCTURE_DRIVER_COPY_2D, 0, "pCopy.", 72, 4, "dstMemoryType"},
    {STRUCTURE_DRIVER_COPY_2D, 0, "pCopy.", 104, 8, "dstPitch WidthInBytes Height"},
    {STRUCTURE_DRIVER_COPY_3D, 0, "pCopy.", 0, 8, "srcXInBytes srcY srcZ"},
    {STRUCTURE_DRIVER_COPY_3D, 0, "pCopy.", 32, 4, "srcMemoryType"},
    {STRUCTURE_DRIVER_COPY_3D, 0, "pCopy.", 72, 8, "srcPitch srcHeight dstXInBytes dstY dstZ"},
    {STRUCTURE_DRIVER_COPY_3D, 0, "pCopy.", 120, 4, "dstMemoryType"},
    {STRUCTURE_DRIVER_COPY_3D, 0, "pCopy.", 160, 8, "dstPitch dstHeight WidthInBytes Height Depth"},
    {STRUCTURE_CLUSTER, 0, "clusterDim.", 0, 4, "x y z"},
};

static const struct {
    StructureKind kind;
    GivenRole role;
    size_t offset;
} pointers[] = {
    {STRUCTURE_COPY_3D, GIVEN_DESTINATION, 96},         {STRUCTURE_COPY_3D, GIVEN_SOURCE, 32},
    {STRUCTURE_DRIVER_COPY_2D, GIVEN_DESTINATION, 88},  {STRUCTURE_DRIVER_COPY_2D, GIVEN_SOURCE, 32},
    {STRUCTURE_DRIVER_COPY_3D, GIVEN_DESTINATION, 136}, {STRUCTURE_DRIVER_COPY_3D, GIVEN_SOURCE, 48},
};

static uint64_t number_at(const Structure *structure, size_t offset, size_t width) {
    return bytes_number((Bytes){structure->data, offset + width}, offset, width);
}

/* Zeroed for any other structure. */
static TextureResource resource_of(const Structure *structure) {
    bool of_driver = structure->kind == STRUCTURE_DRIVER_RESOURCE;
    return texture_resource_read(of_driver || structure->kind == STRUCTURE_RESOURCE ? structure->data : NULL,
                                 of_driver);
}

/* A copy leaves the pointer null where it names an array or the host's memory instead. */
void structure_give(const Structure *structure, const Ledger *allocations, GivenList *list) {
    TextureResource resource = resource_of(structure);
    if (resource.type == RESOURCE_LINEAR || resource.type == RESOURCE_PITCHED) {
        given_add(list, (GivenArgument){GIVEN_RESOURCE, allocations, resource.address,
                                        resource.pitch * resource.height, false});
    }
    for (size_t index = 0; index < sizeof pointers / sizeof *pointers; index++) {
        uint64_t address =
            pointers[index].kind == structure->kind ? number_at(structure, pointers[index].offset, 8) : 0;
        if (address) {
            given_add(list, (GivenArgument){pointers[index].role, allocations, address, 0,
                                            structure->kind == STRUCTURE_COPY_3D});
        }
    }
}

static void write_run(Event *event, const Structure *structure, const MemberRun *run) {
    size_t offset = run->offset;
    for (Bytes rest = bytes_of(run->names); rest.size > 0; offset += run->width) {
        Bytes member = bytes_until(rest, ' ');
        char name[64];
        snprintf(name, sizeof name, "%s%.*s", run->prefix, (int)member.size, member.data);
        event_number(event, name, (int64_t)number_at(structure, offset, run->width));
        rest = bytes_from(rest, member.size + 1);
    }
}

void structure_write(Event *event, const Structure *structure) {
    int type = resource_of(structure).type;
    for (const MemberRun *run = runs; run < runs + sizeof runs / sizeof *runs; run++) {
        if (run->kind == structure->kind && (!run->resource_type || run->resource_type == type)) {
            write_run(event, structure, run);
        }
    }
}

BrokenLimit structure_check(const Structure *structure) {
    TextureResource resource = resource_of(structure);
    return texture_resource_check(&resource);
}
