/* dladdr waits for the loader's lock. A thread holds that while a library's constructors run, and those may
 * call CUDA, and so wait for the recorder. */
#include "modules.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#if __GLIBC_PREREQ(2, 35)
const struct link_map *module_at(const void *address) {
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}
#else
typedef struct ModuleSearch {
    uintptr_t address;
    const struct link_map *found;
} ModuleSearch;

/* The list of modules cannot change during this call. */
static int take_if_around(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    ModuleSearch *search = context;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD &&
            search->address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            search->found = _r_debug.r_map;
            while (search->found && search->found->l_name != module->dlpi_name) {
                search->found = search->found->l_next;
            }
            return 1;
        }
    }
    return 0;
}

const struct link_map *module_at(const void *address) {
    ModuleSearch search = {(uintptr_t)address, NULL};
    dl_iterate_phdr(take_if_around, &search);
    return search.found;
}
#endif

const char *module_file(const struct link_map *module) {
    return module->l_name[0] ? module->l_name : "/proc/self/exe";
}
