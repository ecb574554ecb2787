#include "analysis/emulation/buffers.h"

/* A buffer starts where an allocation could, so that every access keeps its alignment. */
#define WIDEST_ACCESS 32
/* Every candidate allocates and clears it. */
#define MOST_ROOM (16 << 20)

/* Marks the bytes that the kernel may load. */
static void mark_loads(const DecodedModule *module, const PtxSymbol *parameter, bool *is_loaded) {
    array_each (instruction, &module->kernel->code) {
        for (size_t i = 0; i < instruction->source_count; i++) {
            if (instruction->sources[i].symbol != parameter) {
                continue;
            }
            bool is_load = instruction->operation == OP_LD;
            uint64_t start = is_load ? instruction->sources[i].number - parameter->address : 0;
            uint64_t size =
                is_load ? instruction->destination_count * instruction->type.bits / 8U : parameter->size;
            for (uint64_t at = start; at < parameter->size && at - start < size; at++) {
                is_loaded[at] = true;
            }
        }
    }
}

static uint64_t word_at(const Text *bytes, size_t at) {
    uint64_t word = 0;
    if (at + sizeof word <= bytes->size) {
        memcpy(&word, bytes->bytes + at, sizeof word);
    }
    return word;
}

ParameterBytes buffers_parameters(const SnapshotLaunch *launch, const DecodedModule *module) {
    ParameterBytes parameters = {0};
    for (size_t i = 0; i < launch->parameters.count; i++) {
        Text bytes = {0};
        text_append(&bytes, text_string(&launch->parameters.items[i]), launch->parameters.items[i].size);
        if (module && (bytes.size > 8 || snapshot_region_at(launch, word_at(&bytes, 0)))) {
            bool *is_loaded = memory_new(bytes.size + 1);
            mark_loads(module, module->kernel->parameters.items[i], is_loaded);
            for (size_t at = 0; at < bytes.size; at++) {
                bytes.bytes[at] = (char)(is_loaded[at] ? bytes.bytes[at] : 0);
            }
            free(is_loaded);
        }
        array_push(&parameters, bytes);
    }
    return parameters;
}

static void add_pointers(const ReplayDraft *draft, Reaches *reaches) {
    array_each (launch, &draft->replay.launches) {
        array_each (parameter, &launch->parameters) {
            for (size_t at = 0; at < parameter->size; at += 8) {
                uint64_t word = word_at(parameter, at);
                reaches_add(reaches, word, word, word);
            }
        }
        array_each (texture, &launch->original->textures) {
            reaches_add(reaches, texture->address, texture->address,
                        texture->address + snapshot_texture_bytes(texture));
        }
    }
    array_each (element, &draft->elements) {
        reaches_add(reaches, element->address, element->address, element->address + element->size);
        if (element->size == 8) {
            reaches_add(reaches, element->bits, element->bits, element->bits);
        }
    }
    if (draft->fault->kind == FAULT_FREED) {
        reaches_add(reaches, draft->fault->address, draft->fault->address, draft->fault->address);
    }
}

static int compare_buffers(const void *left, const void *right) {
    const ReplayBuffer *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Whether only its module's code reaches a variable that still holds its initial value. */
static bool is_provided(const ReplayDraft *draft, const SnapshotRegion *region) {
    bool is_pristine = false;
    array_each (launch, &draft->launches) {
        array_each (variable, &launch->whole->variables) {
            is_pristine |= (*variable)->address == region->address && (*variable)->is_pristine;
        }
    }
    return is_pristine;
}

/* Once the fault is mended, the kernel goes on to the rest of each array. In a pool, that ends where the next
 * begins. */
static void leave_room(ReplayDraft *draft) {
    const SnapshotLaunch world = {.regions = draft->regions};
    array_each (buffer, &draft->replay.buffers) {
        const SnapshotRegion *region = snapshot_region_at(&world, buffer->address);
        uint64_t end = region->address + region->size;
        end =
            buffer < array_last(&draft->replay.buffers) && buffer[1].address < end ? buffer[1].address : end;
        uint64_t size = end - buffer->address < MOST_ROOM ? end - buffer->address : MOST_ROOM;
        buffer->size = size > buffer->size ? size : buffer->size;
    }
}

void buffers_choose(ReplayDraft *draft, Reaches *reaches, BufferSizes sizes) {
    const SnapshotLaunch world = {.regions = draft->regions};
    const DeviceIncident *fault = draft->fault;
    Array(ReplayBuffer) parts = {0};
    size_t reached = reaches->list.count;
    add_pointers(draft, reaches);
    array_each (reach, &reaches->list) {
        const SnapshotRegion *region = snapshot_region_at(&world, reach->pointer);
        if (!region || (reach < reaches->list.items + reached && is_provided(draft, region))) {
            continue;
        }
        bool is_overrun = !fault->is_certain && fault->pointer - region->address < region->size;
        bool is_whole = sizes == BUFFERS_AS_REGIONS || region->variable || !region->bytes || is_overrun;
        uint64_t start = reach->start & ~(uint64_t)(WIDEST_ACCESS - 1), end = region->address + region->size;
        start = is_whole || start < region->address ? region->address : start;
        uint64_t reached_end = (reach->end + 3) & ~3ULL;
        end = is_whole || sizes == BUFFERS_TO_REGION_END || end < reached_end ? end : reached_end;
        array_push(&parts, (ReplayBuffer){start, end - start, !region->bytes, (char *)region->variable});
    }
    array_sort(&parts, compare_buffers);
    array_each (part, &parts) {
        ReplayBuffer *last = draft->replay.buffers.count ? array_last(&draft->replay.buffers) : NULL;
        if (last && part->address < last->address + last->size) {
            uint64_t size = part->address + part->size - last->address;
            last->size = size > last->size ? size : last->size;
        } else {
            part->variable = string_copy(part->variable);
            array_push(&draft->replay.buffers, *part);
        }
    }
    array_free(&parts);
    leave_room(draft);
}
