/* Finds the device code in a fat binary, a cubin, an object, an executable, a shared library or an archive.
 * Any bytes are safe to pass. */
#pragma once

#include "bytes.h"
#include "devices.h"

typedef enum ImageKind { IMAGE_CUBIN, IMAGE_PTX, IMAGE_LTO } ImageKind;
typedef enum Packing { PACKING_NONE, PACKING_LZ4, PACKING_ZSTD } Packing;

/* Points into the bytes in which it was found. */
typedef struct Image {
    ImageKind kind;
    Target target;
    Bytes member;  /* the name of the archive's member that holds it; else empty */
    size_t fatbin; /* images of one fat binary, which is one unit's code, have the same number */
    Bytes stored;
    Packing packing;
    uint64_t unpacked_size;
} Image;

typedef void ImageVisitor(void *context, const Image *image);

/* Visits the images in the order in which they are stored. */
void images_visit(Bytes file, ImageVisitor *visit, void *context);
/* The size that a fat binary's first 16 bytes give for the whole of it; 0 if they start none. */
size_t fatbin_size(Bytes start);

/* The ELF file or the PTX text, with a 0 byte after it. The caller frees it. NULL if it is damaged, or
 * larger than IMAGE_SIZE_LIMIT. */
#define IMAGE_SIZE_LIMIT ((uint64_t)1 << 30)
char *image_unpack(const Image *image, size_t *size);

bool image_runs_on(const Image *image, const Device *device);

typedef struct ImageName {
    char text[32];
} ImageName;

/* "sm_87 cubin", "compute_90a PTX", "lto_90 IR". */
ImageName image_name(const Image *image);
