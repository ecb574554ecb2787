/* Maps the module's file and scans its symbols. That is slow, and is done only for a call that failed. */
#include "symbols.h"

#include "../facts/elf_file.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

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
    int file = open(module->l_name[0] ? module->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return NULL;
    }
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (contents == MAP_FAILED) {
        return NULL;
    }
    char *name = find((Bytes){contents, size}, (uintptr_t)address - module->l_addr);
    munmap(contents, size);
    return name;
}
