#include "intake/project/ctest_call.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "program/variables.h"

#define LEADING_CD "\\A\\s*cd\\s+([^;&|]+?)\\s*(?:&&|;)\\s*(.+)\\z"
/* The one use of the shell that is common here. Tests run one after another anyway. */
#define JOBS_BY_CORES "\\s(?:-j|--parallel)\\s*\"?(?:\\$\\(nproc\\)|`nproc`)\"?"

/* If the word at `*index` is the option, takes its value, from that word or the next. */
static bool take_option(const Strings *words, size_t *index, const char *option, char **value) {
    const char *word = words->items[*index],
               *rest = string_starts(word, option) ? word + strlen(option) : NULL;
    bool is_short = option[1] != '-';
    if (rest && !*rest && *index + 1 < words->count) {
        string_set(value, string_copy(words->items[++*index]));
    } else if (rest && *rest && (*rest == '=' || is_short)) {
        string_set(value, string_copy(rest + (*rest == '=')));
    } else {
        return false;
    }
    return true;
}

static void read_arguments(const Strings *words, size_t first, CtestCall *call) {
    char *folder = NULL, *until_fail = NULL;
    const struct {
        const char *name;
        char **value;
    } options[] = {{"--test-dir", &folder},
                   {"--preset", &call->preset},
                   {"-C", &call->configuration},
                   {"--build-config", &call->configuration},
                   {"--timeout", &call->timeout},
                   {"--repeat", &call->repeat},
                   {"--repeat-until-fail", &until_fail},
                   {"--resource-spec-file", &call->resource_file}};
    for (size_t index = first; index < words->count; index++) {
        bool is_taken = string_among(words->items[index], (const char *const[]){"-Q", "--quiet", NULL});
        for (size_t i = 0; !is_taken && i < COUNT_OF(options); i++) {
            is_taken = take_option(words, &index, options[i].name, options[i].value);
        }
        if (!is_taken) {
            strings_add(&call->others, words->items[index]);
        }
    }
    if (folder) {
        string_set(&call->folder, path_join(call->folder ? call->folder : ".", folder));
    }
    if (until_fail) {
        string_set(&call->repeat, string_format("until-fail:%s", until_fail));
    }
    free(until_fail);
    free(folder);
}

bool ctest_call_parse(const char *command, CtestCall *call) {
    *call = (CtestCall){0};
    Strings groups = {0}, folder = {0}, words = {0};
    char *rest = pattern_replace(JOBS_BY_CORES, command ? command : "", "");
    if (pattern_search(LEADING_CD, rest, &groups) && shell_split(groups.items[1], &folder) &&
        folder.count == 1) {
        call->folder = string_copy(folder.items[0]);
        string_set(&rest, string_copy(groups.items[2]));
    }
    shell_split(rest, &words);
    size_t program = 0;
    while (program < words.count && variable_is_valid(words.items[program]) &&
           variable_value(words.items[program])) {
        strings_add(&call->environment, words.items[program++]);
    }
    bool is_ctest = program < words.count && string_equal(path_name(words.items[program]), "ctest");
    if (is_ctest) {
        read_arguments(&words, program + 1, call);
    } else {
        ctest_call_free(call);
    }
    strings_free(&words);
    strings_free(&folder);
    strings_free(&groups);
    free(rest);
    return is_ctest;
}

void ctest_call_free(CtestCall *call) {
    free(call->folder);
    free(call->preset);
    free(call->configuration);
    free(call->timeout);
    free(call->repeat);
    free(call->resource_file);
    strings_free(&call->environment);
    strings_free(&call->others);
    *call = (CtestCall){0};
}
