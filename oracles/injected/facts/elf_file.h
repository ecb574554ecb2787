/* Sections and symbols of a little-endian 64-bit ELF file, for the host or for the device. Any bytes are safe
 * to pass. It stands in for libelf, which a user's program or a remote board may not have. */
#pragma once

#include "bytes.h"

typedef struct ElfSection {
    Bytes name;
    Bytes contents; /* empty where it takes no room in the file */
    uint64_t size;
    uint32_t type, link, info;
} ElfSection;

typedef struct ElfSymbol {
    Bytes name;
    uint64_t value, size;
    unsigned type, other, section;
} ElfSymbol;

typedef struct ElfSymbols {
    Bytes table, names;
    size_t count;
} ElfSymbols;

bool elf_file_is(Bytes file);
bool elf_file_is_cubin(Bytes file);
/* The size of the whole file, given its first ELF_HEADER_SIZE bytes, if it ends with its tables. */
enum { ELF_HEADER_SIZE = 64 };
uint64_t elf_file_size(Bytes header);

size_t elf_section_count(Bytes file);
ElfSection elf_section_at(Bytes file, size_t index);
/* Zeroed if there is none. */
ElfSection elf_section_named(Bytes file, const char *name);

/* The full symbol table; of a stripped file, the dynamic one. */
ElfSymbols elf_symbols(Bytes file);
ElfSymbol elf_symbol_at(const ElfSymbols *symbols, size_t index);
