/* Only modules on the calling thread's stack are searched: these are relocated, and stay loaded meanwhile. */
#include "interpreter.h"

#include "../modules.h"

#include <stdatomic.h>

enum { ADDRESSES_KEPT = 4093, MODULES_KEPT = 509 };

typedef struct FoundInterpreter {
    Interpreter interpreter;
    bool is_executable;
    uintptr_t start, end; /* around the code of a library */
} FoundInterpreter;

static FoundInterpreter found;
static atomic_bool is_found;

/* Forgetting costs only time. */
static bool is_new(_Atomic uintptr_t *seen, size_t size, uintptr_t key) {
    _Atomic uintptr_t *slot = &seen[key % size];
    return *slot != key && atomic_exchange(slot, key) != key;
}

/* The loader adds the module's base to these, except where they are read-only. */
static const void *dynamic_entry(const struct link_map *module, int64_t tag) {
    for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            uintptr_t address = entry->d_un.d_ptr;
            return (const void *)(address < module->l_addr ? module->l_addr + address : address);
        }
    }
    return NULL;
}

/* By the module's GNU hash table, in memory; 0 if it does not define the name with that type. A program that
 * loads Python itself may have a variable by the name of each function. */
static uintptr_t exported(const struct link_map *module, const char *name, int type) {
    const uint32_t *table = dynamic_entry(module, DT_GNU_HASH);
    const Elf64_Sym *symbols = dynamic_entry(module, DT_SYMTAB);
    const char *names = dynamic_entry(module, DT_STRTAB);
    if (!table || !symbols || !names || table[0] == 0) {
        return 0;
    }
    uint32_t hash = 5381, bucket_count = table[0], first = table[1];
    for (const char *at = name; *at; at++) {
        hash = hash * 33 + (unsigned char)*at;
    }
    const uint32_t *buckets = table + 4 + (size_t)2 * table[2], *chains = buckets + bucket_count;
    for (uint32_t index = buckets[hash % bucket_count]; index != 0;
         index = chains[index - first] & 1 ? 0 : index + 1) {
        const Elf64_Sym *symbol = &symbols[index];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == type &&
            strcmp(names + symbol->st_name, name) == 0) {
            return module->l_addr + symbol->st_value;
        }
    }
    return 0;
}

static uintptr_t thread_function(const struct link_map *module) {
    return exported(module, "PyGILState_GetThisThreadState", STT_FUNC);
}

static void search(const struct link_map *module) {
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    const char *(*version)(void) = (const char *(*)(void))exported(module, "Py_GetVersion", STT_FUNC);
    if (!version) {
        return;
    }
    Interpreter own = {NULL, exported(module, "PyCode_Type", STT_OBJECT),
                       (int (*)(void))exported(module, "Py_IsInitialized", STT_FUNC),
                       (void *(*)(void))thread_function(module)};
    own.layout = own.code_type && own.is_initialized && own.this_thread ? python_layout(version()) : NULL;
    if (own.layout && !atomic_flag_test_and_set(&is_taken)) {
        found = (FoundInterpreter){own, !module->l_name[0], module->l_addr, (uintptr_t)module->l_ld};
        is_found = true;
    }
}

/* It may have been unloaded, and another library may lie in its place. */
static bool library_is_among(void *const *addresses, int count) {
    for (int index = 0; index < count; index++) {
        if ((uintptr_t)addresses[index] >= found.start && (uintptr_t)addresses[index] < found.end) {
            const struct link_map *module = module_at((const char *)addresses[index] - 1);
            return module && thread_function(module) == (uintptr_t)found.interpreter.this_thread;
        }
    }
    return false;
}

const Interpreter *interpreter_behind(void *const *addresses, int count) {
    static _Atomic uintptr_t seen_addresses[ADDRESSES_KEPT], seen_modules[MODULES_KEPT];
    for (int index = 0; index < count && !is_found; index++) {
        const struct link_map *module = is_new(seen_addresses, ADDRESSES_KEPT, (uintptr_t)addresses[index])
                                            ? module_at((const char *)addresses[index] - 1)
                                            : NULL;
        if (module && is_new(seen_modules, MODULES_KEPT, (uintptr_t)module->l_ld)) {
            search(module);
        }
    }
    return is_found && (found.is_executable || library_is_among(addresses, count)) ? &found.interpreter
                                                                                   : NULL;
}
