#include "runner/local/tracing.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "program/coverage.h"
#include "runner/build/tasks.h"
#include "runner/local/breakpoints/table.h"
#include "runner/stacks.h"

/* One address can stand for several lines, as where a call is inlined. */
typedef struct Row {
    Breakpoint breakpoint;
    const Source *source;
    uint32_t line;
} Row;

struct Tracing {
    const CandidateFolder *candidate;
    char *table;
    Array(Row) rows;
};

typedef struct TracedModule {
    uint64_t name;
    Text bytes;
    Elf *elf;
} TracedModule;

/* NULL if the address is not in the module's code. */
static char *code_at(const TracedModule *module, uint64_t address) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && address >= segment.p_vaddr &&
            offset + sizeof(Instruction) <= segment.p_filesz &&
            segment.p_offset + segment.p_filesz <= module->bytes.size) {
            return module->bytes.bytes + segment.p_offset + offset;
        }
    }
    return NULL;
}

/* The lines of a function that the linker dropped count from address 0, and may seem to lie in other code. */
static Dwarf_Addr end_of_dropped_code(Dwarf_Die *unit) {
    Dwarf_Addr base, start, end, last = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
        last = start == 0 && end > last ? end : last;
    }
    return last;
}

static const Source *source_named(const Tracing *tracing, Map *known, const char *file, const char *folder) {
    if (!map_has(known, file)) {
        const Source *source = stacks_source(tracing->candidate, file, folder);
        map_put(known, file, source && source->kind == SOURCE_CODE ? (void *)source : NULL);
    }
    return map_get(known, file);
}

static void add_unit(Tracing *tracing, const TracedModule *module, Dwarf_Die *unit) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    Dwarf_Addr lowest = end_of_dropped_code(unit);
    Dwarf_Lines *lines;
    size_t count = 0;
    Map sources = {0};
    dwarf_getsrclines(unit, &lines, &count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address = 0;
        bool ends = true;
        int number = 0;
        dwarf_lineaddr(line, &address);
        dwarf_lineendsequence(line, &ends);
        dwarf_lineno(line, &number);
        const char *file = dwarf_linesrc(line, NULL, NULL);
        const Source *source = file && !ends && number > 0 && address >= lowest
                                   ? source_named(tracing, &sources, file, folder)
                                   : NULL;
        const char *code = source ? code_at(module, address) : NULL;
        Row row = {{.module = module->name, .address = address}, source, (uint32_t)number};
        if (code) {
            memcpy(&row.breakpoint.original, code, sizeof(Instruction));
        }
        if (code && row.breakpoint.original != BREAK_INSTRUCTION) {
            array_push(&tracing->rows, row);
        }
    }
    map_free(&sources, NULL);
}

/* The file may be a link to the cache's, so a new one takes its place. */
static void patch_module(Tracing *tracing, const char *path) {
    TracedModule module = {.name = breakpoint_module(path)};
    size_t first = tracing->rows.count;
    file_read(path, &module.bytes, NULL);
    module.elf = elf_memory(module.bytes.bytes, module.bytes.size);
    Dwarf *dwarf = module.elf ? dwarf_begin_elf(module.elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        add_unit(tracing, &module, &unit);
    }
    /* libdw may have uncompressed sections in these bytes. */
    Text patched = {0};
    file_read(path, &patched, NULL);
    for (size_t i = first; i < tracing->rows.count && patched.size == module.bytes.size; i++) {
        size_t offset =
            (size_t)(code_at(&module, tracing->rows.items[i].breakpoint.address) - module.bytes.bytes);
        memcpy(patched.bytes + offset, &(Instruction){BREAK_INSTRUCTION}, sizeof(Instruction));
    }
    if (tracing->rows.count > first &&
        !(patched.size == module.bytes.size && file_replace(path, patched.bytes, patched.size, NULL) &&
          chmod(path, S_IRWXU) == 0)) {
        tracing->rows.count = first;
    }
    dwarf_end(dwarf);
    elf_end(module.elf);
    text_free(&module.bytes);
    text_free(&patched);
}

static void tracing_delete(Tracing *tracing) {
    array_free(&tracing->rows);
    free(tracing->table);
    free(tracing);
}

Tracing *tracing_start(const CandidateFolder *candidate) {
    Tracing *tracing = memory_new(sizeof *tracing);
    tracing->candidate = candidate;
    tracing->table = path_join(candidate->temporary, "cured-breakpoints");
    elf_version(EV_CURRENT);
    array_each (step, &candidate->request->program->recipe.steps) {
        if (step_is_link(step)) {
            char *path = path_join(candidate->folder, step->output);
            patch_module(tracing, path);
            free(path);
        }
    }
    array_sort(&tracing->rows, breakpoint_compare);
    Text table = {0};
    array_each (row, &tracing->rows) {
        text_append(&table, (const char *)&row->breakpoint, sizeof row->breakpoint);
    }
    bool started = table.size && file_write(tracing->table, table.bytes, table.size, NULL);
    text_free(&table);
    if (!started) {
        tracing_delete(tracing);
    }
    return started ? tracing : NULL;
}

const char *tracing_table(const Tracing *tracing) {
    return tracing->table;
}

json_t *tracing_finish(Tracing *tracing) {
    Text table = {0};
    size_t count = tracing->rows.count;
    bool whole = file_read(tracing->table, &table, NULL) && table.size == count * sizeof(Breakpoint);
    const Breakpoint *seen = (const Breakpoint *)table.bytes;
    Map lines = {0};
    for (size_t first = 0, end; whole && first < count; first = end) {
        bool hit = false;
        for (end = first; end < count && breakpoint_compare(&seen[first], &seen[end]) == 0; end++) {
            hit |= seen[end].hit;
        }
        for (size_t i = first; i < end; i++) {
            coverage_add(&lines, tracing->rows.items[i].source, tracing->rows.items[i].line, hit);
        }
    }
    text_free(&table);
    tracing_delete(tracing);
    return coverage_take(&lines);
}
