/* A unit registers each of its kernels under the name that the device knows, which is thus among its
 * constants. One that only launches the kernel has that name as a symbol. */
#include "intake/project/kernel_objects.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/path.h"
#include "oracles/injected/facts/elf_file.h"

Strings kernel_objects_all(const char *folder) {
    Strings files = folder_walk(folder), objects = {0};
    array_each (file, &files) {
        if (string_ends(*file, ".o") && !strstr(*file, "/CompilerId")) {
            strings_take(&objects, path_join(folder, *file));
        }
    }
    strings_free(&files);
    return objects;
}

static bool names_kernel(Bytes constants, const char *instance) {
    bool names = false;
    while (constants.size && !names) {
        Bytes text = bytes_until(constants, '\0');
        char *symbol = string_slice(text.data, text.size), *name = demangle_instance(symbol);
        names = string_equal(name, instance);
        constants = bytes_from(constants, text.size + 1);
        free(name);
        free(symbol);
    }
    return names;
}

static bool registers_kernel(Bytes file, const char *instance) {
    bool registers = false, has_device_code = elf_section_named(file, ".nvFatBinSegment").size > 0;
    for (size_t i = 0; has_device_code && !registers && i < elf_section_count(file); i++) {
        ElfSection section = elf_section_at(file, i);
        registers = bytes_start_with(section.name, ".rodata") && names_kernel(section.contents, instance);
    }
    return registers;
}

Strings kernel_objects_of(const Strings *objects, const char *instance) {
    Strings found = {0};
    array_each (path, objects) {
        Text bytes = {0};
        if (file_read(*path, &bytes, NULL) &&
            registers_kernel((Bytes){text_string(&bytes), bytes.size}, instance)) {
            strings_add(&found, *path);
        }
        text_free(&bytes);
    }
    return found;
}
