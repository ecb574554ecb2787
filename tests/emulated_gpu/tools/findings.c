#include "tests/emulated_gpu/tools/findings.h"

#include "tests/emulated_gpu/tools/places.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_PRINTED = 100 };

static struct {
    SanitizerTool tool;
    uint64_t launches, most_launches, printed;
} findings;

__attribute__((constructor)) static void read_variables(void) {
    static const char *const names[] = {
        [TOOL_MEMCHECK] = "memcheck", [TOOL_INITCHECK] = "initcheck", [TOOL_RACECHECK] = "racecheck"};
    const char *launches = getenv("EMULATED_GPU_LAUNCHES");
    for (SanitizerTool tool = TOOL_MEMCHECK; tool < COUNT_OF(names); tool++) {
        findings.tool = string_equal(getenv("EMULATED_GPU_TOOL"), names[tool]) ? tool : findings.tool;
    }
    findings.most_launches = launches ? strtoull(launches, NULL, 10) : 0;
}

SanitizerTool findings_tool(void) {
    return findings.tool;
}

bool findings_count_launch(void) {
    return findings.tool != TOOL_NONE &&
           (!findings.most_launches || ++findings.launches <= findings.most_launches);
}

bool findings_are_enough(void) {
    return findings.printed >= MOST_PRINTED;
}

void findings_print(const char *text, bool is_error) {
    if (findings_are_enough()) {
        return;
    }
    findings.printed++;
    Strings lines = strings_split(text, "\n");
    strings_add(&lines, "");
    array_each (line, &lines) {
        dprintf(STDOUT_FILENO, "========= %s\n", *line);
    }
    strings_free(&lines);
    const char *path = getenv("EMULATED_GPU_TALLY");
    FILE *tally = path ? fopen(path, "ae") : NULL;
    if (tally) {
        fputs(is_error ? "error\n" : "warning\n", tally);
        fclose(tally);
    }
}

void findings_print_at(const ResidentBlock *block, const DeviceThread *thread,
                       const PtxInstruction *instruction, const char *headline, const char *details) {
    const Emulation *emulation = &block->grid->emulation;
    CodePlaces places = places_of(emulation->module, thread, instruction);
    Text text = {0};
    text_format(&text, "%s\n    at ", headline);
    place_write(&text, places.items);
    text_add(&text, "\n    by thread ");
    place_write_coordinates(&text, thread->index, emulation->shape.block);
    text_add(&text, " in block ");
    place_write_coordinates(&text, block->state.index, emulation->shape.grid);
    text_format(&text, "\n%s", details);
    for (size_t i = 1; i < places.count; i++) {
        text_add(&text, "        Device Frame: ");
        place_write(&text, &places.items[i]);
        text_char(&text, '\n');
    }
    findings_print(text_string(&text), true);
    text_free(&text);
    array_free(&places);
}
