/* A fat binary is a 16-byte header and a row of entries, each a header and an image. Host files keep them,
 * one after another, in two sections. NVIDIA does not document the layout; the offsets below are those
 * that nvcc 12.0 and 13.0 write. */
#include "fatbin.h"

#include "elf_file.h"

#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#define FATBIN_MAGIC 0xba55ed50U
enum { FATBIN_HEADER_SIZE = 16, FATBIN_ALIGNMENT = 8 };
enum {
    ENTRY_KIND = 0,
    ENTRY_HEADER_SIZE = 4,
    ENTRY_SIZE = 8,
    ENTRY_PACKED_SIZE = 16,
    ENTRY_ARCHITECTURE = 28
};
enum { ENTRY_FLAGS = 40, ENTRY_UNPACKED_SIZE = 56, ENTRY_LEAST_HEADER_SIZE = 48 };
enum { KIND_PTX = 1, KIND_CUBIN = 2, KIND_LTO = 8 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ARCHITECTURE = 0x100000, FLAG_FAMILY = 0x200000 };
enum { MEMBER_HEADER_SIZE = 60, MEMBER_NAME_SIZE = 16, MEMBER_SIZE = 48, MEMBER_SIZE_DIGITS = 10 };

typedef struct FatbinWalk {
    ImageVisitor *visit;
    void *context;
    Bytes member;
    size_t fatbin;
} FatbinWalk;

size_t fatbin_size(Bytes start) {
    uint64_t entries = bytes_number(start, 8, 8);
    bool valid = start.size >= FATBIN_HEADER_SIZE && bytes_number(start, 0, 4) == FATBIN_MAGIC &&
                 bytes_number(start, 6, 2) == FATBIN_HEADER_SIZE && entries < SIZE_MAX / 2;
    return valid ? FATBIN_HEADER_SIZE + entries : 0;
}

static void visit_entry(const FatbinWalk *walk, Bytes header, Bytes stored) {
    uint64_t kind = bytes_number(header, ENTRY_KIND, 2);
    uint64_t flags = bytes_number(header, ENTRY_FLAGS, 8);
    Image image = {
        .kind = kind == KIND_PTX     ? IMAGE_PTX
                : kind == KIND_CUBIN ? IMAGE_CUBIN
                                     : IMAGE_LTO,
        .target = {(unsigned)bytes_number(header, ENTRY_ARCHITECTURE, 4),
                   (char)(flags & FLAG_ARCHITECTURE ? 'a'
                          : flags & FLAG_FAMILY     ? 'f'
                                                    : 0)},
        .member = walk->member,
        .fatbin = walk->fatbin,
        .stored = stored,
        .packing = flags & FLAG_ZSTD  ? PACKING_ZSTD
                   : flags & FLAG_LZ4 ? PACKING_LZ4
                                      : PACKING_NONE,
        .unpacked_size = stored.size,
    };
    if (image.packing != PACKING_NONE) {
        image.stored = bytes_slice(stored, 0, bytes_number(header, ENTRY_PACKED_SIZE, 4));
        image.unpacked_size = bytes_number(header, ENTRY_UNPACKED_SIZE, 8);
    }
    if (kind == KIND_PTX || kind == KIND_CUBIN || kind == KIND_LTO) {
        walk->visit(walk->context, &image);
    }
}

static void visit_entries(const FatbinWalk *walk, Bytes entries) {
    for (;;) {
        Bytes header = bytes_slice(entries, 0, bytes_number(entries, ENTRY_HEADER_SIZE, 4));
        uint64_t size = bytes_number(header, ENTRY_SIZE, 8);
        if (header.size < ENTRY_LEAST_HEADER_SIZE || size > entries.size - header.size) {
            return;
        }
        visit_entry(walk, header, bytes_slice(entries, header.size, size));
        entries = bytes_from(entries, header.size + size);
    }
}

/* The linker may leave padding between them. */
static void visit_fatbins(FatbinWalk *walk, Bytes row) {
    while (row.size > 0) {
        Bytes fatbin = bytes_slice(row, 0, fatbin_size(row));
        if (fatbin.size > 0) {
            visit_entries(walk, bytes_from(fatbin, FATBIN_HEADER_SIZE));
            walk->fatbin++;
        }
        row = bytes_from(row, fatbin.size > 0 ? fatbin.size : FATBIN_ALIGNMENT);
    }
}

/* Version 8 of the cubin's ABI moved the architecture up by a byte. */
static Target cubin_target(Bytes cubin) {
    enum { ABI_VERSION = 8, FLAGS = 48 };
    uint64_t flags = bytes_number(cubin, FLAGS, 4);
    bool moved = bytes_number(cubin, ABI_VERSION, 1) >= 8;
    bool specific =
        moved ? flags & 0x8 || bytes_start_with(elf_section_named(cubin, ".nv.compat").contents, "\2\11\1")
              : flags & 0x800;
    return (Target){(unsigned)(moved ? flags >> 8 : flags) & 0xff, specific ? 'a' : 0};
}

static void visit_file(FatbinWalk *walk, Bytes file) {
    if (elf_file_is_cubin(file)) {
        Image image = {IMAGE_CUBIN, cubin_target(file), walk->member, walk->fatbin++,
                       file,        PACKING_NONE,       file.size};
        walk->visit(walk->context, &image);
    } else if (elf_file_is(file)) {
        visit_fatbins(walk, elf_section_named(file, ".nv_fatbin").contents);
        visit_fatbins(walk, elf_section_named(file, "__nv_relfatbin").contents);
    } else if (fatbin_size(file) > 0) {
        visit_fatbins(walk, file);
    }
}

static uint64_t decimal(Bytes digits) {
    uint64_t number = 0;
    for (size_t at = 0; at < digits.size && digits.data[at] >= '0' && digits.data[at] <= '9'; at++) {
        number = number * 10 + (uint64_t)(digits.data[at] - '0');
    }
    return number;
}

/* A long name is "/OFFSET", into the member "//". */
static void visit_archive(FatbinWalk *walk, Bytes members) {
    Bytes long_names = {0};
    while (members.size >= MEMBER_HEADER_SIZE) {
        Bytes name = bytes_slice(members, 0, MEMBER_NAME_SIZE);
        uint64_t size = decimal(bytes_slice(members, MEMBER_SIZE, MEMBER_SIZE_DIGITS));
        Bytes contents = bytes_slice(members, MEMBER_HEADER_SIZE, size);
        if (bytes_start_with(name, "//")) {
            long_names = contents;
        } else if (bytes_start_with(name, "/")) {
            name = bytes_from(long_names, decimal(bytes_from(name, 1)));
        }
        walk->member = bytes_until(name, '/');
        visit_file(walk, contents);
        members = bytes_from(members, MEMBER_HEADER_SIZE + size + size % 2);
    }
}

void images_visit(Bytes file, ImageVisitor *visit, void *context) {
    static const char archive_magic[] = "!<arch>\n";
    FatbinWalk walk = {.visit = visit, .context = context, .member = bytes_of("")};
    if (bytes_start_with(file, archive_magic)) {
        visit_archive(&walk, bytes_from(file, strlen(archive_magic)));
    } else {
        visit_file(&walk, file);
    }
}

static bool unpack_into(const Image *image, char *room, size_t size) {
    Bytes stored = image->stored;
    switch (image->packing) {
    case PACKING_ZSTD:
        return ZSTD_decompress(room, size, stored.data, stored.size) == size;
    case PACKING_LZ4:
        return LZ4_decompress_safe(stored.data, room, (int)stored.size, (int)size) == (int)size;
    default:
        memcpy(room, stored.data, size);
        return true;
    }
}

char *image_unpack(const Image *image, size_t *size) {
    if (image->unpacked_size > IMAGE_SIZE_LIMIT || image->stored.size > IMAGE_SIZE_LIMIT) {
        return NULL;
    }
    *size = image->unpacked_size;
    char *contents = malloc(*size + 1);
    if (!contents || !unpack_into(image, contents, *size)) {
        free(contents);
        return NULL;
    }
    contents[*size] = 0;
    return contents;
}

bool image_runs_on(const Image *image, const Device *device) {
    return (image->kind == IMAGE_CUBIN && device_runs_cubin(device, image->target)) ||
           (image->kind == IMAGE_PTX && device_runs_ptx(device, image->target));
}

ImageName image_name(const Image *image) {
    static const char *const words[][2] = {
        [IMAGE_CUBIN] = {"sm", "cubin"}, [IMAGE_PTX] = {"compute", "PTX"}, [IMAGE_LTO] = {"lto", "IR"}};
    ImageName name;
    snprintf(name.text, sizeof name.text, "%s_%u%.1s %s", words[image->kind][0], image->target.number,
             &image->target.suffix, words[image->kind][1]);
    return name;
}
