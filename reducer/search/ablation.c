#include "search/ablation.h"

#define VARIABLE "CURED_WITHOUT_PASSES"

static bool is_known(const Search *search, const char *name) {
    const PassEntry *entry = search->options.passes;
    while (entry->pass && !string_equal(entry->pass->name, name)) {
        entry++;
    }
    return entry->pass != NULL;
}

bool ablation_start(Search *search, Error *error) {
    const char *names = getenv(VARIABLE);
    search->switched_off = strings_split(names ? names : "", ",");
    array_each (name, &search->switched_off) {
        if (!is_known(search, *name)) {
            return error_set(error, VARIABLE " names `%s`, which is no pass\n  docs/passes.md lists them",
                             *name);
        }
        search_warn(search, VARIABLE " switches off `%s`: the result is for a benchmark, not for sending",
                    *name);
    }
    return true;
}

bool ablation_is_off(const Search *search, const Pass *pass) {
    return strings_have(&search->switched_off, pass->name);
}

void ablation_note_use(const Search *search, const Pass *pass) {
    char *counter = string_format("used/%s", pass->name);
    stats_add(search->options.stats, counter, 0);
    free(counter);
}
