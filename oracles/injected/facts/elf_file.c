/* Reads ELF structures field by field, so that neither alignment nor size is taken on trust. */
#include "elf_file.h"

#include <elf.h>

#define FIELD(bytes, Type, member) bytes_number(bytes, offsetof(Type, member), sizeof((Type *)0)->member)

enum { MACHINE_CUDA = 190, LONGEST_NAME = 1 << 16 };

bool elf_file_is(Bytes file) {
    return file.size >= ELF_HEADER_SIZE && bytes_start_with(file, ELFMAG "\2\1");
}

bool elf_file_is_cubin(Bytes file) {
    return elf_file_is(file) && FIELD(file, Elf64_Ehdr, e_machine) == MACHINE_CUDA;
}

uint64_t elf_file_size(Bytes header) {
    uint64_t sections =
        FIELD(header, Elf64_Ehdr, e_shoff) + FIELD(header, Elf64_Ehdr, e_shnum) * sizeof(Elf64_Shdr);
    uint64_t segments =
        FIELD(header, Elf64_Ehdr, e_phoff) + FIELD(header, Elf64_Ehdr, e_phnum) * sizeof(Elf64_Phdr);
    return sections > segments ? sections : segments;
}

static Bytes section_table(Bytes file) {
    uint64_t offset = elf_file_is(file) ? FIELD(file, Elf64_Ehdr, e_shoff) : 0;
    return bytes_from(file, offset ? offset : file.size);
}

static Bytes section_header(Bytes file, uint64_t index) {
    return bytes_slice(section_table(file), index * sizeof(Elf64_Shdr), sizeof(Elf64_Shdr));
}

static Bytes section_contents(Bytes file, Bytes header) {
    bool stored = FIELD(header, Elf64_Shdr, sh_type) != SHT_NOBITS;
    return bytes_slice(file, FIELD(header, Elf64_Shdr, sh_offset),
                       stored ? FIELD(header, Elf64_Shdr, sh_size) : 0);
}

static Bytes name_at(Bytes names, uint64_t offset) {
    Bytes rest = bytes_from(names, offset);
    return bytes_until(rest.size > LONGEST_NAME ? bytes_slice(rest, 0, LONGEST_NAME) : rest, 0);
}

/* Numbers too large for the file's header are kept in that of section 0. */
size_t elf_section_count(Bytes file) {
    uint64_t count = FIELD(file, Elf64_Ehdr, e_shnum);
    uint64_t room = section_table(file).size / sizeof(Elf64_Shdr);
    count = count ? count : FIELD(section_header(file, 0), Elf64_Shdr, sh_size);
    return count < room ? count : room;
}

ElfSection elf_section_at(Bytes file, size_t index) {
    uint64_t names = FIELD(file, Elf64_Ehdr, e_shstrndx);
    names = names == SHN_XINDEX ? FIELD(section_header(file, 0), Elf64_Shdr, sh_link) : names;
    Bytes header = section_header(file, index);
    return (ElfSection){
        .name =
            name_at(section_contents(file, section_header(file, names)), FIELD(header, Elf64_Shdr, sh_name)),
        .contents = section_contents(file, header),
        .size = FIELD(header, Elf64_Shdr, sh_size),
        .type = (uint32_t)FIELD(header, Elf64_Shdr, sh_type),
        .link = (uint32_t)FIELD(header, Elf64_Shdr, sh_link),
        .info = (uint32_t)FIELD(header, Elf64_Shdr, sh_info),
    };
}

ElfSection elf_section_named(Bytes file, const char *name) {
    for (size_t index = 0, count = elf_section_count(file); index < count; index++) {
        ElfSection section = elf_section_at(file, index);
        if (bytes_equal(section.name, name)) {
            return section;
        }
    }
    return (ElfSection){0};
}

ElfSymbols elf_symbols(Bytes file) {
    ElfSection table = elf_section_named(file, ".symtab");
    table = table.contents.size ? table : elf_section_named(file, ".dynsym");
    return (ElfSymbols){table.contents, elf_section_at(file, table.link).contents,
                        table.contents.size / sizeof(Elf64_Sym)};
}

ElfSymbol elf_symbol_at(const ElfSymbols *symbols, size_t index) {
    Bytes entry = bytes_slice(symbols->table, index * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
    return (ElfSymbol){
        .name = name_at(symbols->names, FIELD(entry, Elf64_Sym, st_name)),
        .value = FIELD(entry, Elf64_Sym, st_value),
        .size = FIELD(entry, Elf64_Sym, st_size),
        .type = ELF64_ST_TYPE(FIELD(entry, Elf64_Sym, st_info)),
        .other = (unsigned)FIELD(entry, Elf64_Sym, st_other),
        .section = (unsigned)FIELD(entry, Elf64_Sym, st_shndx),
    };
}
