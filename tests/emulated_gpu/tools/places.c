#include "tests/emulated_gpu/tools/places.h"

#include "analysis/emulation/machine/machine.h"
#include "base/demangle.h"

static const PtxFunction *function_of(const DecodedModule *module, const PtxInstruction *instruction) {
    array_each (function, &module->functions) {
        if (instruction->id - (*function)->code.items[0].id < (*function)->code.count) {
            return *function;
        }
    }
    return module->kernel;
}

static void add_places(CodePlaces *places, const DecodedModule *module, const PtxInstruction *instruction) {
    CodePlace place = {.function = function_of(module, instruction)};
    place.offset = (uint32_t)(instruction - place.function->code.items) * INSTRUCTION_BYTES;
    if (!instruction->location) {
        array_push(places, place);
    }
    for (uint32_t at = instruction->location; at; at = module->locations.items[at - 1].caller) {
        char *number = string_format("%u", module->locations.items[at - 1].file);
        place.file = map_get(&module->files, number);
        place.line = module->locations.items[at - 1].line;
        array_push(places, place);
        free(number);
    }
}

CodePlaces places_of(const DecodedModule *module, const DeviceThread *thread,
                     const PtxInstruction *instruction) {
    CodePlaces places = {0};
    add_places(&places, module, instruction);
    for (size_t depth = thread ? thread->frames.count - 1 : 0; depth-- > 0;) {
        const CallFrame *caller = &thread->frames.items[depth];
        add_places(&places, module, &caller->function->code.items[caller->next - 1]);
    }
    return places;
}

void place_write(Text *out, const CodePlace *place) {
    const char *symbol = place->function->symbol->name;
    char *name = demangle_instance(symbol);
    Strings types = demangle_parameters(symbol);
    char *parameters = strings_join(&types, ", ");
    text_format(out, string_starts(symbol, "_Z") ? "%s(%s)" : "%s%s", name, parameters);
    text_format(out, "+0x%x", place->offset);
    if (place->file) {
        const char *slash = strrchr(place->file, '/');
        text_format(out, " in %s:%u", slash ? slash + 1 : place->file, place->line);
    }
    free(parameters);
    strings_free(&types);
    free(name);
}

void place_write_coordinates(Text *out, uint64_t index, const uint32_t sizes[3]) {
    uint32_t coordinates[3];
    machine_coordinates(index, sizes, coordinates);
    text_format(out, "(%u,%u,%u)", coordinates[0], coordinates[1], coordinates[2]);
}
