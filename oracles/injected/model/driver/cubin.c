/* Reads a cubin's kernels, with what limits their launch, and its variables. The attributes are records in
 * .nv.info sections: a format, an attribute, and two bytes that are a value or the size of what follows. */
#include "../../facts/elf_file.h"
#include "state.h"

#include <elf.h>
#include <stdlib.h>

enum { FORMAT_SIZED = 4, RECORD_HEADER_SIZE = 4 };
enum {
    INFO_MAX_THREADS = 0x05,
    INFO_REQUIRED_THREADS = 0x10,
    INFO_FRAME_SIZE = 0x11,
    INFO_PARAMETER = 0x17,
    INFO_REGISTERS = 0x2f,
    INFO_CLUSTER = 0x3d,
    INFO_NEEDS_CLUSTER = 0x3e,
    INFO_MAX_CLUSTER = 0x3f,
    INFO_LARGE_PARAMETER = 0x45,
};
enum { SYMBOL_ENTRY = 0x10, SYMBOL_MANAGED = 0x04, SYMBOL_DEVICE_OBJECT = 13 };
enum { RESERVED_SHARED = 1024, MOST_PARAMETERS = 32768 };

typedef struct CubinRecord {
    unsigned attribute;
    Bytes value;
} CubinRecord;

static bool next_record(Bytes *records, CubinRecord *record) {
    uint64_t size = bytes_number(*records, 0, 1) == FORMAT_SIZED ? bytes_number(*records, 2, 2) : 0;
    *record = (CubinRecord){(unsigned)bytes_number(*records, 1, 1),
                            bytes_slice(*records, RECORD_HEADER_SIZE, size)};
    bool present = records->size >= RECORD_HEADER_SIZE;
    *records = bytes_from(*records, RECORD_HEADER_SIZE + size);
    return present;
}

static void read_parameter(Kernel *kernel, const CubinRecord *record) {
    size_t ordinal = bytes_number(record->value, 4, 2) % MOST_PARAMETERS;
    if (ordinal >= kernel->parameter_count) {
        uint32_t *sizes = gpu_new((ordinal + 1) * sizeof *sizes);
        if (kernel->parameter_sizes) {
            memcpy(sizes, kernel->parameter_sizes, kernel->parameter_count * sizeof *sizes);
        }
        free(kernel->parameter_sizes);
        kernel->parameter_sizes = sizes;
        kernel->parameter_count = ordinal + 1;
    }
    uint32_t word = (uint32_t)bytes_number(record->value, 8, 4);
    kernel->parameter_sizes[ordinal] = record->attribute == INFO_PARAMETER ? word >> 18 : word & 0xffff;
}

static void read_own_attributes(Kernel *kernel, Bytes records) {
    for (CubinRecord record; next_record(&records, &record);) {
        uint32_t size[3];
        for (size_t axis = 0; axis < 3; axis++) {
            size[axis] = (uint32_t)bytes_number(record.value, axis * 4, 4);
        }
        if (record.attribute == INFO_PARAMETER || record.attribute == INFO_LARGE_PARAMETER) {
            read_parameter(kernel, &record);
        } else if (record.attribute == INFO_MAX_THREADS) {
            kernel->bounds = (int)(size[0] * size[1] * size[2]);
        } else if (record.attribute == INFO_REQUIRED_THREADS) {
            memcpy(kernel->required, size, sizeof size);
        } else if (record.attribute == INFO_CLUSTER) {
            memcpy(kernel->cluster, size, sizeof size);
        } else if (record.attribute == INFO_NEEDS_CLUSTER) {
            kernel->needs_cluster = true;
        } else if (record.attribute == INFO_MAX_CLUSTER) {
            kernel->cluster_bound = size[0];
        }
    }
}

/* These records name their kernel by its symbol's index. */
static void read_common_attributes(Kernel *const *by_symbol, size_t count, Bytes records) {
    for (CubinRecord record; next_record(&records, &record);) {
        uint64_t symbol = bytes_number(record.value, 0, 4);
        Kernel *kernel = symbol < count ? by_symbol[symbol] : NULL;
        if (kernel && record.attribute == INFO_REGISTERS) {
            kernel->registers = (int)bytes_number(record.value, 4, 4);
        } else if (kernel && record.attribute == INFO_FRAME_SIZE) {
            kernel->local_size = (int)bytes_number(record.value, 4, 4);
        }
    }
}

/* A kernel's own sections link to its code's section. From sm_90, a linked kernel's shared memory includes
 * what the system reserves. */
static void read_sections(Bytes cubin, Kernel *const *by_section, unsigned architecture) {
    bool linked = bytes_number(cubin, offsetof(Elf64_Ehdr, e_type), 2) == ET_EXEC;
    for (size_t index = 0, count = elf_section_count(cubin); index < count; index++) {
        ElfSection section = elf_section_at(cubin, index);
        Kernel *kernel = section.info < count ? by_section[section.info] : NULL;
        if (kernel && bytes_start_with(section.name, ".nv.info.")) {
            read_own_attributes(kernel, section.contents);
        } else if (kernel && bytes_start_with(section.name, ".nv.shared.")) {
            bool reserved = linked && architecture >= 90 && section.size >= RESERVED_SHARED;
            uint64_t size = section.size - (reserved ? RESERVED_SHARED : 0);
            kernel->static_shared = size < INT32_MAX ? (int)size : INT32_MAX;
            kernel->max_dynamic_shared =
                size < LIMIT_SHARED_WITHOUT_OPT_IN ? LIMIT_SHARED_WITHOUT_OPT_IN - (int)size : 0;
        }
    }
}

/* The architecture of the PTX from which it was compiled: in a note, or before there were notes, in the
 * flags. */
static int virtual_architecture(Bytes cubin) {
    enum { IN_NOTE = 26 };
    Bytes note = elf_section_named(cubin, ".note.nv.cuinfo").contents;
    note = note.size ? note : elf_section_named(cubin, ".note.nv.cuver").contents;
    return (int)(note.size ? bytes_number(note, IN_NOTE, 2)
                           : bytes_number(cubin, offsetof(Elf64_Ehdr, e_flags) + 2, 1));
}

static Status define_variable(Module *module, Bytes cubin, const ElfSymbol *symbol) {
    ElfSection section = elf_section_at(cubin, symbol->section);
    bool constant = bytes_start_with(section.name, ".nv.constant");
    if (!constant && !bytes_start_with(section.name, ".nv.global")) {
        return 0;
    }
    Memory kind = constant                         ? MEMORY_CONSTANT
                  : symbol->other & SYMBOL_MANAGED ? MEMORY_MANAGED
                                                   : MEMORY_DEVICE;
    Bytes initial = bytes_equal(section.name, ".nv.global")
                        ? bytes_of("")
                        : bytes_slice(section.contents, symbol->value, symbol->size);
    uint64_t address = 0;
    Status status = memory_define(&address, symbol->size, kind, initial);
    if (status == 0) {
        Variable *variable = gpu_new(sizeof *variable);
        *variable = (Variable){gpu_copy_text(symbol->name), module->variables, address, symbol->size};
        module->variables = variable;
    }
    return status;
}

Status cubin_load(Module *module, Bytes cubin, unsigned architecture) {
    ElfSymbols symbols = elf_symbols(cubin);
    size_t section_count = elf_section_count(cubin);
    Kernel **by_symbol = (Kernel **)gpu_new(symbols.count * sizeof(Kernel *));
    Kernel **by_section = (Kernel **)gpu_new(section_count * sizeof(Kernel *));
    int ptx_version = virtual_architecture(cubin);
    Status status = section_count > 0 ? 0 : CUDA_ERROR_INVALID_IMAGE;
    for (size_t index = 0; status == 0 && index < symbols.count; index++) {
        ElfSymbol symbol = elf_symbol_at(&symbols, index);
        if (symbol.section == SHN_UNDEF || symbol.section >= section_count) {
            continue;
        }
        if (symbol.type == STT_FUNC && symbol.other & SYMBOL_ENTRY) {
            Kernel *kernel = by_symbol[index] = by_section[symbol.section] = kernel_new(module, symbol.name);
            kernel->binary_version = (int)architecture;
            kernel->ptx_version = ptx_version;
        } else if (symbol.type == STT_OBJECT || symbol.type == SYMBOL_DEVICE_OBJECT) {
            status = define_variable(module, cubin, &symbol);
        }
    }
    read_common_attributes(by_symbol, symbols.count, elf_section_named(cubin, ".nv.info").contents);
    read_sections(cubin, by_section, architecture);
    free((void *)by_symbol);
    free((void *)by_section);
    return status;
}
