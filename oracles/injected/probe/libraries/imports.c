/* Finds the places where the loader has put, or will put, the address of a library's function. That is done
 * when the probe starts, and at each dlsym, by which a program reaches what it has loaded since. */
#include "../event.h"
#include "../modules.h"
#include "hooks.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __aarch64__
enum { FOR_CALL = R_AARCH64_JUMP_SLOT };
#else
enum { FOR_CALL = R_X86_64_JUMP_SLOT };
#endif

typedef struct dl_phdr_info LoadedModule;

/* New modules come last in the loader's list. */
typedef struct ModuleCensus {
    size_t count;
    unsigned long long unloads;
} ModuleCensus;

typedef struct ModuleWalk {
    ModuleCensus ready;
    size_t visited;
} ModuleWalk;

static atomic_bool has_started;
/* Guarded by the lock that dl_iterate_phdr holds. */
static ModuleCensus hooked;

static const Elf64_Phdr *segment_of(const LoadedModule *module, unsigned type, const uintptr_t *holding) {
    for (const Elf64_Phdr *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        if (part->p_type == type && (!holding || *holding - part->p_vaddr < part->p_memsz)) {
            return part;
        }
    }
    return NULL;
}

static uintptr_t entry_of(const Elf64_Dyn *entries, Elf64_Sxword tag) {
    while (entries->d_tag != DT_NULL && entries->d_tag != tag) {
        entries++;
    }
    return entries->d_tag == tag ? entries->d_un.d_val : 0;
}

/* The loader adds the module's address to these entries only where they are writable. */
static const void *table_of(uintptr_t base, const Elf64_Dyn *entries, Elf64_Sxword tag) {
    uintptr_t address = entry_of(entries, tag);
    return (const void *)(address && address < base ? address + base : address);
}

static bool links_a_library(uintptr_t base, const Elf64_Dyn *entries) {
    const char *names = table_of(base, entries, DT_STRTAB);
    bool links = false;
    for (; names && entries->d_tag != DT_NULL; entries++) {
        links |= entries->d_tag == DT_NEEDED && library_of_file(names + entries->d_un.d_val) != LIBRARY_NONE;
    }
    return links;
}

static void hook_slot(const LoadedModule *module, const Elf64_Rela *relocation,
                      const LibraryFunction *function) {
    uintptr_t offset = relocation->r_offset, page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const Elf64_Phdr *loaded = segment_of(module, PT_LOAD, &offset);
    const Elf64_Phdr *sealed = segment_of(module, PT_GNU_RELRO, &offset);
    void **slot = (void **)(module->dlpi_addr + offset);
    if (!loaded || !(loaded->p_flags & PF_W) || offset % sizeof *slot || !*slot) {
        return;
    }
    uintptr_t page = (uintptr_t)slot / page_size * page_size;
    bool is_sealed = sealed && page + page_size <= module->dlpi_addr + sealed->p_vaddr + sealed->p_memsz;
    uintptr_t target = (uintptr_t)*slot - module->dlpi_addr;
    bool is_lazy = !is_sealed && segment_of(module, PT_LOAD, &target);
    if (!is_lazy && library_at(*slot) != function->library) {
        return;
    }
    if (!is_sealed || mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) == 0) {
        __atomic_store_n(slot, hook_for(function, *slot, is_lazy ? slot : NULL), __ATOMIC_SEQ_CST);
    }
    if (is_sealed) {
        mprotect((void *)page, page_size, PROT_READ);
    }
}

/* False if the loader has not finished with it, as when it calls a malloc that calls dlsym. */
static bool hook_module(const LoadedModule *module) {
    const Elf64_Phdr *dynamic = segment_of(module, PT_DYNAMIC, NULL);
    uintptr_t base = module->dlpi_addr;
    const Elf64_Dyn *entries = dynamic ? (const Elf64_Dyn *)(base + dynamic->p_vaddr) : NULL;
    if (!entries || library_of_file(module->dlpi_name) != LIBRARY_NONE || !links_a_library(base, entries)) {
        return true;
    }
    if (!module_at(entries)) {
        return false;
    }
    const char *names = table_of(base, entries, DT_STRTAB);
    const Elf64_Sym *symbols = table_of(base, entries, DT_SYMTAB);
    const Elf64_Rela *relocation = table_of(base, entries, DT_JMPREL);
    size_t count = relocation && symbols ? entry_of(entries, DT_PLTRELSZ) / sizeof *relocation : 0;
    for (; count-- > 0; relocation++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
        bool imports = ELF64_R_TYPE(relocation->r_info) == FOR_CALL && symbol->st_shndx == SHN_UNDEF;
        const LibraryFunction *function = imports ? library_function_named(names + symbol->st_name) : NULL;
        if (function) {
            hook_slot(module, relocation, function);
        }
    }
    return true;
}

static int count_module(LoadedModule *module, size_t size, void *data) {
    (void)size;
    ModuleCensus *census = data;
    *census = (ModuleCensus){census->count + 1, module->dlpi_subs};
    return 0;
}

static int visit_module(LoadedModule *module, size_t size, void *data) {
    (void)size;
    ModuleWalk *walk = data;
    if (module->dlpi_subs != walk->ready.unloads) {
        return true;
    }
    if (hooked.unloads != walk->ready.unloads) {
        hooked = (ModuleCensus){0, walk->ready.unloads};
    }
    if (walk->visited++ == hooked.count) {
        if (!hook_module(module)) {
            return true;
        }
        hooked.count++;
    }
    return hooked.count >= walk->ready.count;
}

/* The list also has modules that another thread is still loading. dladdr waits until that is done. */
void imports_hook_new_modules(void) {
    if (has_started) {
        ModuleWalk walk = {0};
        Dl_info unused;
        dl_iterate_phdr(count_module, &walk.ready);
        dladdr(NULL, &unused);
        dl_iterate_phdr(visit_module, &walk);
    }
}

/* A module that links a library could compare the result with the function's address. */
void *imports_hook_lookup(const LibraryFunction *function, void *found, const void *caller) {
    if (!has_started || !found || library_at(found) != function->library ||
        library_at(caller) != LIBRARY_NONE) {
        return NULL;
    }
    const struct link_map *module = module_at(caller);
    return module && links_a_library(module->l_addr, (const Elf64_Dyn *)module->l_ld)
               ? NULL
               : hook_for(function, found, NULL);
}

__attribute__((constructor)) static void start(void) {
    has_started = event_file() != NULL && sizeof(void *) == sizeof(Elf64_Addr);
    imports_hook_new_modules();
}
