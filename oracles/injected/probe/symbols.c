/* Maps the module's file and scans its symbols. That is slow, and is done only for a call that failed. */
#include "symbols.h"

#include "../facts/elf_file.h"
#include "files.h"

#include <dlfcn.h>
#include <link.h>

static char *find(Bytes file, uint64_t offset) {
    ElfSymbols symbols = elf_symbols(file);
    for (size_t index = 0; index < symbols.count; index++) {
        ElfSymbol symbol = elf_symbol_at(&symbols, index);
        if ((symbol.type == STT_FUNC || symbol.type == STT_OBJECT) && offset - symbol.value < symbol.size) {
            return strndup(symbol.name.data, symbol.name.size);
        }
    }
    return NULL;
}

char *symbol_at(const void *address) {
    Dl_info info;
    struct link_map *module = NULL;
    if (!address || !dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP)) {
        return NULL;
    }
    Bytes file = map_file(module->l_name[0] ? module->l_name : "/proc/self/exe");
    char *name = find(file, (uintptr_t)address - module->l_addr);
    unmap_file(file);
    return name;
}
