/* One pattern for each way of printing an error. */
#include "oracles/diagnostics.h"

#include "oracles/anchors.h"
#include "oracles/wording.h"

/* The groups are the file, the line and the message. The first form that fits a line counts. */
static const char *const forms[] = {
    "^(.+?)\\((\\d+)\\): (?:catastrophic )?error(?: #[\\w-]+)?: (.*)",
    "^(.+?):(\\d+):(?:\\d+:)? (?:fatal )?error: (.*)",
    "()()((?:undefined reference to|multiple definition of) [`'][^']*')",
    "\\bld(?:\\.\\w+)?: ()()(cannot find .*|.*relocation .*)",
    "^()()(?:.*[\\s;])?(?:[Ee]rror|fatal)\\s*: (.*)",
};

static const char summary_pattern[] = "ld returned \\d+ exit|aborted due to errors|merge_elf failed|"
                                      "linker command failed|: (warning|note|remark)\\b";

static void describe(const Evidence *evidence, const Strings *groups, Failure *failure) {
    const char *file = groups->items[1], *message = groups->items[3];
    const Source *source = *file ? source_named(evidence->request.program, file) : NULL;
    failure->message = string_trim(message);
    failure->reason = wording_shape(message);
    char *kernel = wording_extract("[Ee]ntry function '([^']+)'", message, 1);
    failure->kernel = wording_bare_name(kernel);
    free(kernel);
    if (source) {
        uint32_t number = (uint32_t)strtoul(groups->items[2], NULL, 10);
        array_push(&failure->stack, (Frame){.file = string_copy(source->path), .line = number});
    }
}

size_t diagnostics_find(const Evidence *evidence, const char *log, const Oracle *oracle, const char *error,
                        Sightings *out) {
    size_t first = out->count;
    char *plain = pattern_replace("\x1b\\[[0-9;]*[mK]", log, "");
    Strings lines = strings_split(plain, "\r\n");
    array_each (line, &lines) {
        /* Source text that is quoted under an error is indented. */
        bool counts = **line != ' ' && !pattern_search(summary_pattern, *line, NULL);
        Strings groups = {0};
        for (size_t form = 0; counts && !groups.count && form < COUNT_OF(forms); form++) {
            if (pattern_search(forms[form], *line, &groups)) {
                Sighting *sighting = sightings_add(out, oracle, error, PHASE_BUILD);
                describe(evidence, &groups, &sighting->failure);
            }
        }
        strings_free(&groups);
    }
    strings_free(&lines);
    free(plain);
    return out->count - first;
}
