#include "tests/emulated_gpu/tools/dump.h"

#include "base/demangle.h"
#include "tests/emulated_gpu/tools/places.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const uint64_t code_start = 0x7e0000000000;

static uint64_t address_of(const PtxInstruction *instruction) {
    return code_start + (uint64_t)instruction->id * INSTRUCTION_BYTES;
}

/* One at a barrier is past it, as on hardware. NULL for one that has ended. */
static const PtxInstruction *position_of(const DeviceThread *thread) {
    if (thread->state == THREAD_ENDED || thread->state == THREAD_AT_WARP) {
        return thread->state == THREAD_ENDED ? NULL : thread->waits_at;
    }
    return &array_last(&thread->frames)->function->code.items[array_last(&thread->frames)->next];
}

static void write_threads(Text *out, const ResidentBlock *block, uint32_t first, uint32_t count) {
    const Emulation *emulation = &block->grid->emulation;
    const DeviceThread *thread = &block->state.threads[first];
    Text in_grid = {0}, from = {0}, to = {0};
    place_write_coordinates(&in_grid, block->state.index, emulation->shape.grid);
    place_write_coordinates(&from, first, emulation->shape.block);
    place_write_coordinates(&to, first + count - 1, emulation->shape.block);
    uint64_t address = address_of(position_of(thread));
    text_format(out, "info cuda threads\t   %s %s %s %s %u 0x%016" PRIx64 "\n", in_grid.bytes, from.bytes,
                in_grid.bytes, to.bytes, count, address);
    CodePlaces places = places_of(emulation->module, thread, position_of(thread));
    array_each (place, &places) {
        char *name = demangle_instance(place->function->symbol->name);
        text_format(out, "backtrace block %s thread %s\t#%td  0x%016" PRIx64 " in %s ()", in_grid.bytes,
                    from.bytes, place - places.items, address, name);
        if (place->file) {
            text_format(out, " at %s:%u", place->file, place->line);
        }
        text_char(out, '\n');
        free(name);
    }
    array_free(&places);
    text_free(&in_grid);
    text_free(&from);
    text_free(&to);
}

static void write_block(Text *out, const ResidentBlock *block) {
    const DeviceThread *threads = block->state.threads;
    for (uint32_t first = 0, end = 0; first < block->state.thread_count; first = end) {
        while (end < block->state.thread_count &&
               position_of(threads + end) == position_of(threads + first)) {
            end++;
        }
        if (position_of(threads + first)) {
            write_threads(out, block, first, end - first);
        }
    }
}

static void write_instruction(Text *out, const DecodedModule *module, const PtxFunction *function,
                              const PtxInstruction *instruction) {
    static const char *const names[OP_DEC + 1] = {
        [OP_LD] = "LD",     [OP_ST] = "ST",   [OP_ATOM] = "ATOM", [OP_BRA] = "BRA",     [OP_BRX] = "BRX",
        [OP_CALL] = "CALL", [OP_RET] = "RET", [OP_EXIT] = "EXIT", [OP_BAR] = "BAR.SYNC"};
    CodePlaces places = places_of(module, NULL, instruction);
    const char *name = instruction->space == PTX_PARAM ? NULL : names[instruction->operation];
    text_format(out, "disassemble\t   0x%016" PRIx64 " <+%u>:\t%s", address_of(instruction),
                places.items->offset, name ? name : "NOP");
    if (instruction->operation == OP_BRA) {
        text_format(out, " 0x%" PRIx64, address_of(&function->code.items[instruction->target]));
    }
    text_char(out, '\n');
    if (places.items->file) {
        text_format(out, "info line *0x%" PRIx64 "\tLine %u of \"%s\" starts at address 0x%" PRIx64 ".\n",
                    address_of(instruction), places.items->line, places.items->file, address_of(instruction));
    }
    array_free(&places);
}

static void write_dump(const Grid *grid, const char *path) {
    Text text = {0};
    array_each (block, &grid->blocks) {
        write_block(&text, *block);
    }
    array_each (function, &grid->emulation.module->functions) {
        array_each (instruction, &(*function)->code) {
            write_instruction(&text, grid->emulation.module, *function, instruction);
        }
    }
    FILE *file = fopen(path, "we");
    if (file) {
        fputs(text_string(&text), file);
        fclose(file);
    }
    text_free(&text);
}

static int request_pipe = -1;

__attribute__((constructor)) static void open_pipe(void) {
    const char *pattern = getenv("CUDA_COREDUMP_PIPE");
    if (pattern) {
        char *process = string_format("%d", getpid()), *path = string_replace(pattern, "%p", process);
        mkfifo(path, S_IRUSR | S_IWUSR);
        request_pipe = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        free(path);
        free(process);
    }
}

void dump_if_asked(const Grid *grid) {
    char request[16];
    const char *path = request_pipe >= 0 ? getenv("CUDA_COREDUMP_FILE") : NULL;
    if (path && read(request_pipe, request, sizeof request) > 0) {
        write_dump(grid, path);
    }
}
