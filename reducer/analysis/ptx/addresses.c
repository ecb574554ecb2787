#include "analysis/ptx/addresses.h"

#include "analysis/ptx/registers.h"

static bool is_among(const Ptx *ptx, const Map *registers, size_t token) {
    char *name = ptx_spelling_of(ptx, token);
    bool is = map_has(registers, name);
    free(name);
    return is;
}

bool ptx_sets_any(const Ptx *ptx, const Map *registers, const PtxItem *item) {
    PtxParts parts = item->kind == PTX_INSTRUCTION ? ptx_parts_of(ptx, item) : (PtxParts){0};
    bool sets = false;
    for (size_t at = parts.opcode + 1; at < parts.first_read; at++) {
        sets |= is_among(ptx, registers, at);
    }
    return sets;
}

static void add_sources(const Ptx *ptx, const PtxItem *instruction, Map *registers) {
    bool counts = ptx_sets_any(ptx, registers, instruction), is_in_brackets = false;
    for (size_t at = ptx_parts_of(ptx, instruction).first_read; at < instruction->end_token; at++) {
        char *name = ptx_spelling_of(ptx, at);
        is_in_brackets = *name == '[' || (is_in_brackets && *name != ']');
        if ((counts || is_in_brackets) && ptx_is_register(ptx, at)) {
            map_put(registers, name, NULL);
        }
        free(name);
    }
}

Map ptx_address_registers(const Ptx *ptx) {
    Map registers = {0};
    for (size_t known = SIZE_MAX; known != registers.entries.count;) {
        known = registers.entries.count;
        for (size_t index = ptx->items.count; index-- > 0;) {
            if (ptx->items.items[index].kind == PTX_INSTRUCTION) {
                add_sources(ptx, &ptx->items.items[index], &registers);
            }
        }
    }
    return registers;
}
