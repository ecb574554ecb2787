/* Fat binaries, and the cubins, objects and archives around them. */
#include "fuzz.h"

#include "oracles/injected/facts/elf_file.h"
#include "oracles/injected/facts/fatbin.h"
#include "oracles/injected/facts/ptx_header.h"

/* A damaged header may claim up to IMAGE_SIZE_LIMIT, and ASan takes long to hand out that much. */
enum { LARGEST_UNPACKED = 1 << 20 };

static void require_inside(Bytes whole, Bytes part) {
    require(part.size == 0 || (part.data >= whole.data && part.size <= whole.size &&
                               (size_t)(part.data - whole.data) <= whole.size - part.size));
}

static void read_elf(Bytes file) {
    for (size_t index = 0; index < elf_section_count(file); index++) {
        ElfSection section = elf_section_at(file, index);
        require_inside(file, section.name);
        require_inside(file, section.contents);
    }
    ElfSymbols symbols = elf_symbols(file);
    for (size_t index = 0; index < symbols.count; index++) {
        require_inside(file, elf_symbol_at(&symbols, index).name);
    }
}

static void read_image(void *context, const Image *image) {
    const Bytes *file = context;
    require_inside(*file, image->stored);
    require_inside(*file, image->member);
    require(strchr(image_name(image).text, ' '));
    require(image->kind != IMAGE_LTO || !image_runs_on(image, device_find("sm_90")));
    image_runs_on(image, device_find("orin"));
    if (image->unpacked_size > LARGEST_UNPACKED && image->unpacked_size <= IMAGE_SIZE_LIMIT) {
        return;
    }
    size_t size = 0;
    char *contents = image_unpack(image, &size);
    if (contents) {
        require(size == image->unpacked_size && contents[size] == 0);
        read_elf((Bytes){contents, size});
        ptx_header_read((Bytes){contents, size}, &(PtxHeader){0});
    }
    free(contents);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes file = {(const char *)data, size};
    images_visit(file, read_image, &file);
    read_elf(file);
    return 0;
}
