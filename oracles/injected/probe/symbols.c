/* Maps the module's file and scans its symbols. That is slow, and is done only for a call that failed. */
#include "symbols.h"

#include "../facts/elf_file.h"
#include "files.h"
#include "modules.h"

#include <stdlib.h>

typedef struct FoundSymbol {
    char *name;
    uint64_t size; /* if the address is a variable's first */
} FoundSymbol;

static FoundSymbol find(Bytes file, uint64_t offset) {
    ElfSymbols symbols = elf_symbols(file);
    for (size_t index = 0; index < symbols.count; index++) {
        ElfSymbol symbol = elf_symbol_at(&symbols, index);
        if ((symbol.type == STT_FUNC || symbol.type == STT_OBJECT) && offset - symbol.value < symbol.size) {
            return (FoundSymbol){strndup(symbol.name.data, symbol.name.size),
                                 symbol.type == STT_OBJECT && offset == symbol.value ? symbol.size : 0};
        }
    }
    return (FoundSymbol){0};
}

static FoundSymbol look_up(const void *address) {
    const struct link_map *module = address ? module_at(address) : NULL;
    if (!module) {
        return (FoundSymbol){0};
    }
    Bytes file = map_file(module_file(module));
    FoundSymbol found = find(file, (uintptr_t)address - module->l_addr);
    unmap_file(file);
    return found;
}

char *symbol_at(const void *address) {
    return look_up(address).name;
}

uint64_t symbol_size_at(const void *address) {
    FoundSymbol found = look_up(address);
    free(found.name);
    return found.size;
}
