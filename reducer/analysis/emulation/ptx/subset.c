#include "analysis/emulation/ptx/subset.h"

#define MOST_ROUNDS 64

uint32_t ptx_next_kept(const PtxFunction *function, const bool *kept, uint32_t at) {
    uint32_t last = (uint32_t)function->code.count - 1;
    for (uint32_t steps = 0; at < last && steps <= last; steps++) {
        const PtxInstruction *instruction = &function->code.items[at];
        uint8_t operation = instruction->operation;
        if (ptx_is_fork(instruction) && !kept[instruction->id]) {
            at = instruction->join;
        } else if (operation == OP_BRA && !ptx_is_guarded(instruction)) {
            at = instruction->target;
        } else if (!ptx_is_fork(instruction) &&
                   (operation == OP_RET || (operation == OP_EXIT && !kept[instruction->id]))) {
            break;
        } else if (kept[instruction->id]) {
            return at;
        } else {
            at++;
        }
    }
    return last;
}

static bool decides(const PtxFunction *function, const bool *kept, uint32_t at) {
    const PtxInstruction *fork = &function->code.items[at];
    uint32_t target = fork->operation == OP_BRA ? fork->target : (uint32_t)function->code.count - 1;
    return fork->operation == OP_BRX ||
           ptx_next_kept(function, kept, at + 1) != ptx_next_kept(function, kept, target);
}

static bool is_access(const PtxInstruction *instruction) {
    return instruction->operation >= OP_LD && instruction->operation <= OP_COPY;
}

/* `read` has a bit for each space that kept instructions read. */
static bool may_write(const PtxInstruction *instruction, unsigned read) {
    if (instruction->operation == OP_CALL) {
        return read & 1U << PTX_LOCAL;
    }
    if (instruction->operation == OP_BAR || instruction->operation == OP_SYNCWARP) {
        return read & 1U << PTX_SHARED;
    }
    return is_access(instruction) && instruction->operation != OP_LD &&
           (instruction->space == PTX_GENERIC ? read : read & 1U << instruction->space);
}

static bool close_function(const PtxFunction *function, bool *kept, unsigned *read) {
    bool *is_read = memory_new(function->register_count), has_grown = false;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t at = (uint32_t)function->code.count - 1; at-- > 0;) {
            const PtxInstruction *instruction = &function->code.items[at];
            bool is_needed = kept[instruction->id] || may_write(instruction, *read) ||
                             (ptx_is_fork(instruction) && decides(function, kept, at));
            for (size_t i = 0; i < instruction->destination_count; i++) {
                is_needed |= is_read[instruction->destinations[i].slot];
            }
            if (!is_needed) {
                continue;
            }
            has_grown |= !kept[instruction->id];
            kept[instruction->id] = is_read[instruction->guard] = true;
            for (size_t i = 0; i < instruction->source_count; i++) {
                is_read[instruction->sources[i].slot] = true;
            }
            if (instruction->operation == OP_CALL) {
                *read |= 1U << PTX_LOCAL;
            } else if (is_access(instruction) && instruction->destination_count) {
                *read |= (instruction->space ? 1U << instruction->space : ~0U) &
                         (1U << PTX_LOCAL | 1U << PTX_SHARED);
            }
        }
    }
    free(is_read);
    return has_grown;
}

void ptx_close_subset(const DecodedModule *module, bool *kept) {
    unsigned read = 0;
    bool has_grown = true;
    for (int round = 0; has_grown && round < MOST_ROUNDS; round++) {
        has_grown = round == 0;
        array_each (function, &module->functions) {
            has_grown |= close_function(*function, kept, &read);
        }
    }
}

/* Borrows its file. */
static KernelLine line_at(const DecodedModule *module, uint32_t number) {
    const PtxLocation *location = &module->locations.items[number - 1];
    char *key = string_format("%u", location->file);
    KernelLine line = {.file = location->line ? map_get(&module->files, key) : NULL, .line = location->line};
    free(key);
    return line;
}

static bool is_users(const char *file, const Strings *own_files) {
    for (size_t i = 0; own_files && i < own_files->count; i++) {
        const char *own = own_files->items[i];
        if (string_ends(file, own) &&
            file[strlen(file) - strlen(own) - (strlen(file) > strlen(own))] == '/') {
            return true;
        }
    }
    return !strstr(file, "/include/") && !strstr(file, "-packages/");
}

KernelLine ptx_line(const DecodedModule *module, const PtxInstruction *instruction,
                    const Strings *own_files) {
    KernelLine found = {0};
    for (uint32_t at = instruction->location; at; at = module->locations.items[at - 1].caller) {
        KernelLine line = line_at(module, at);
        found = line.file ? line : found;
        if (line.file && is_users(line.file, own_files)) {
            break;
        }
    }
    return (KernelLine){.file = string_copy(found.file), .line = found.line};
}

KernelLine ptx_users_line(const DecodedModule *module, const PtxFunction *function,
                          const PtxInstruction *instruction, const Strings *own_files) {
    for (size_t at = (size_t)(instruction - function->code.items) + 1; at-- > 0;) {
        KernelLine line = ptx_line(module, &function->code.items[at], own_files);
        if (line.file && is_users(line.file, own_files)) {
            return line;
        }
        free(line.file);
    }
    return ptx_line(module, instruction, own_files);
}

static int compare_lines(const void *left, const void *right) {
    const KernelLine *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static bool only_computes(const PtxInstruction *instruction) {
    uint8_t operation = instruction->operation;
    return (operation > OP_UNKNOWN && operation < OP_TEX) || operation == OP_BRA ||
           (operation == OP_LD && (instruction->space == PTX_PARAM || instruction->space == PTX_LOCAL));
}

KernelLines ptx_lines(const DecodedModule *module, const bool *kept, const PtxInstruction *last) {
    KernelLines all = {0}, lines = {0};
    array_each (function, &module->functions) {
        array_each (instruction, &(*function)->code) {
            /* The compiler converts all pointers at the start, under the line of whatever stands first. */
            uint32_t at =
                kept[instruction->id] && instruction->operation != OP_CVTA ? instruction->location : 0;
            for (; at; at = module->locations.items[at - 1].caller) {
                KernelLine line = line_at(module, at);
                line.only_computes = instruction != last && only_computes(instruction);
                if (line.file) {
                    array_push(&all, line);
                }
            }
        }
    }
    array_sort(&all, compare_lines);
    array_each (line, &all) {
        if (line == all.items || compare_lines(line - 1, line) != 0) {
            array_push(&lines, (KernelLine){string_copy(line->file), line->line, true});
        }
        array_last(&lines)->only_computes &= line->only_computes;
    }
    array_free(&all);
    return lines;
}
