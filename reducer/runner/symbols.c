/* Reads the module's own DWARF with libdw, and its symbol table where it has none. Separate debug files
 * are never looked for: that is slow, may use the network, and no project's code is in them. */
#include "runner/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

typedef struct SizedSymbol {
    GElf_Addr start, size;
    const char *name;
    int rank, index; /* of several names for one address, the least is shown */
} SizedSymbol;

struct Symbols {
    Dwfl_Callbacks callbacks;
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr bias;
    Array(SizedSymbol) table; /* by address */
};

typedef Array(Dwarf_Die) Scopes;

typedef struct SourcePosition {
    const char *file;
    int line;
} SourcePosition;

static int no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                         const char *file, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

static int compare_symbols(const void *one, const void *other) {
    const SizedSymbol *left = one, *right = other;
    return left->start != right->start ? (left->start > right->start) - (left->start < right->start)
           : left->rank != right->rank ? right->rank - left->rank
                                       : right->index - left->index;
}

/* libdw reads the whole table for each address, and a framework's library has half a million names. */
static void sort_symbols(Symbols *symbols) {
    int count = dwfl_module_getsymtab(symbols->module);
    for (int index = 1; index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(symbols->module, index, &symbol, &start, NULL, NULL, NULL);
        if (name && *name && symbol.st_size && symbol.st_shndx != SHN_UNDEF &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS) {
            int binding = GELF_ST_BIND(symbol.st_info);
            array_push(&symbols->table, {start, symbol.st_size, name,
                                         (binding != STB_GLOBAL) + (binding == STB_LOCAL), index});
        }
    }
    if (symbols->table.count) {
        qsort(symbols->table.items, symbols->table.count, sizeof(SizedSymbol), compare_symbols);
    }
}

Symbols *symbols_open(const char *path) {
    Symbols *symbols = memory_new(sizeof *symbols);
    symbols->callbacks.find_debuginfo = no_debug_file;
    symbols->session = dwfl_begin(&symbols->callbacks);
    if (symbols->session) {
        symbols->module = dwfl_report_elf(symbols->session, path, path, -1, 0, true);
        dwfl_report_end(symbols->session, NULL, NULL);
    }
    if (!symbols->module || !dwfl_module_getelf(symbols->module, &symbols->bias)) {
        symbols_close(symbols);
        return NULL;
    }
    sort_symbols(symbols);
    return symbols;
}

void symbols_close(Symbols *symbols) {
    if (symbols) {
        dwfl_end(symbols->session);
        array_free(&symbols->table);
        free(symbols);
    }
}

/* Not by .debug_aranges, which clang does not write. */
static Dwarf_Die *unit_at(Symbols *symbols, Dwarf_Addr address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = NULL;
    while ((unit = dwfl_module_nextcu(symbols->module, unit, bias)) &&
           dwarf_haspc(unit, address - *bias) != 1) {
    }
    return unit;
}

/* Adds the functions that hold the address, innermost first. The code of a local class lies outside
 * the range of the function that declares it, so every scope is searched. */
static bool find_scopes(Dwarf_Die *parent, Dwarf_Addr address, Scopes *scopes) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                     dwarf_haspc(&child, address) == 1;
        if (find_scopes(&child, address, scopes) || holds) {
            if (holds) {
                array_push(scopes, child);
            }
            return true;
        }
    }
    return false;
}

static const char *attribute_text(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *scope_name(Dwarf_Die *scope) {
    const char *name = attribute_text(scope, DW_AT_linkage_name);
    return name ? name : attribute_text(scope, DW_AT_name);
}

static SourcePosition line_at(Dwarf_Die *unit, Dwarf_Addr address) {
    SourcePosition position = {0};
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    if (line) {
        position.file = dwarf_linesrc(line, NULL, NULL);
        dwarf_lineno(line, &position.line);
    }
    return position;
}

static SourcePosition inlined_at(Dwarf_Die *unit, Dwarf_Die *scope) {
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0) {
        return (SourcePosition){0};
    }
    return (SourcePosition){dwarf_filesrc(files, file, NULL, NULL), (int)line};
}

static void add_frame(json_t *frames, const char *symbol, SourcePosition position, Dwarf_Die *unit) {
    json_array_append_new(frames, json_pack("{s:o, s:o, s:i, s:o}", "symbol", json_text(symbol), "file",
                                            json_exact(position.file), "line", position.line, "folder",
                                            json_exact(unit ? attribute_text(unit, DW_AT_comp_dir) : NULL)));
}

/* In a stripped library the nearest exported name is some other function's. */
static const char *symbol_at(Symbols *symbols, Dwarf_Addr address) {
    size_t low = 0;
    for (size_t high = symbols->table.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (symbols->table.items[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const SizedSymbol *last = low ? &symbols->table.items[low - 1] : NULL;
    return last && address - last->start < last->size ? last->name : NULL;
}

json_t *symbols_at(Symbols *symbols, uint64_t offset) {
    Dwarf_Addr address = offset + symbols->bias, bias = 0;
    Dwarf_Die *unit = unit_at(symbols, address, &bias);
    Scopes scopes = {0};
    SourcePosition position = {0};
    if (unit) {
        find_scopes(unit, address - bias, &scopes);
        position = line_at(unit, address - bias);
    }
    json_t *frames = json_array();
    for (size_t i = 0; i + 1 < scopes.count; i++) {
        add_frame(frames, scope_name(&scopes.items[i]), position, unit);
        position = inlined_at(unit, &scopes.items[i]);
    }
    /* Brief debug information leaves out the namespace of a static function; its symbol has it. */
    const char *outermost = symbol_at(symbols, address);
    add_frame(frames, outermost || !scopes.count ? outermost : scope_name(array_last(&scopes)), position,
              unit);
    array_free(&scopes);
    return frames;
}
