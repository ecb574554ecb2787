#include "report/warnings.h"

#include "base/pattern.h"

/* The first line of a warning, and those that may follow it. */
static const struct {
    const char *headline, *sequel;
} forms[] = {
    /* nvcc's front end quotes the source, and ends with an empty line. */
    {"^\\S.*\\(\\d+\\): warning(?: #\\d+-D)?: ", "^ "},
    /* gcc and clang */
    {"^\\S+:\\d+:\\d+: warning: ", "^ +\\d* \\||^\\S+:\\d+:\\d+: note: "},
    {"^(?:nvcc|ptxas|nvlink) warning *: ", NULL},
};

static const char asides[] =
    "^Remark: The warnings can be suppressed|^\\S+\\.(?:c|cc|cpp|cu|cuh|h|hpp): In .*:$";

char *warnings_take_out(const char *output, Strings *headlines) {
    Text rest = {0};
    const char *sequel = NULL;
    bool follows_warning = false;
    for (const char *at = output; *at;) {
        size_t length = strcspn(at, "\n");
        char *line = string_format("%.*s", (int)length, at);
        at += length + (at[length] == '\n');
        size_t form = 0;
        while (form < COUNT_OF(forms) && !pattern_search(forms[form].headline, line, NULL)) {
            form++;
        }
        if (form < COUNT_OF(forms)) {
            strings_add_new(headlines, line);
            sequel = forms[form].sequel;
            follows_warning = true;
        } else if (!sequel || !pattern_search(sequel, line, NULL)) {
            sequel = NULL;
            follows_warning = pattern_search(asides, line, NULL) || (follows_warning && !*line);
            if (!follows_warning) {
                text_format(&rest, "%s\n", line);
            }
        }
        free(line);
    }
    return text_take(&rest);
}
