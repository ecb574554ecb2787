#include "runner/build/dependencies.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"

#define GCC_LIST "gcc-reads"
#define CLANG_LIST "clang-reads"

void dependencies_request(Strings *environment, const char *folder, const char *temporary) {
    /* To gcc a space ends the path, and the way from the folder has none. Unlike DEPENDENCIES_OUTPUT, which
     * would take its place, this variable also lists what -isystem finds. */
    char *way = path_relative(folder, temporary);
    strings_add(environment, "DEPENDENCIES_OUTPUT");
    strings_take(environment, string_format("SUNPRO_DEPENDENCIES=%s/" GCC_LIST " reads", way));
    strings_add(environment, "CC_PRINT_HEADERS=1");
    strings_take(environment, string_format("CC_PRINT_HEADERS_FILE=%s/" CLANG_LIST, way));
    free(way);
}

/* Rules for make, in which a space and # have a backslash, and $ is doubled. */
static Strings split_rules(const char *text) {
    Strings words = {0};
    Text word = {0};
    for (const char *at = text; *at; at++) {
        if ((at[0] == '\\' && at[1] && strchr(" \t#", at[1])) || (at[0] == '$' && at[1] == '$')) {
            text_char(&word, *++at);
        } else if (!strchr(" \n", *at)) {
            text_char(&word, *at);
        } else if (word.size) {
            strings_take(&words, text_take(&word));
        }
    }
    text_free(&word);
    return words;
}

/* A path on each line, escaped as in a string literal. */
static Strings split_lines(const char *text) {
    Strings lines = strings_split(text, "\n");
    array_each (line, &lines) {
        string_set(line, string_replace(*line, "\\\"", "\""));
        string_set(line, string_replace(*line, "\\\\", "\\"));
    }
    return lines;
}

static void add_path(Map *reads, const Program *program, const char *folder, const char *listed) {
    char *file = path_join(folder, listed);
    const char *path = path_below(folder, file);
    if (path && program_source(program, path)) {
        map_put(reads, path, NULL);
    }
    free(file);
}

Strings dependencies_read(const Program *program, const Step *step, const char *folder,
                          const char *temporary) {
    static const struct {
        const char *name;
        Strings (*split)(const char *text);
    } lists[] = {{GCC_LIST, split_rules}, {CLANG_LIST, split_lines}};
    Map reads = {0};
    bool is_known = step_is_ptxas(step) || string_ends(step_unit(step), ".ptx");
    add_path(&reads, program, folder, step_unit(step));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        char *file = path_join(temporary, lists[i].name);
        Text text = {0};
        is_known |= file_read(file, &text, NULL);
        Strings paths = lists[i].split(text_string(&text));
        array_each (path, &paths) {
            add_path(&reads, program, folder, *path);
        }
        strings_free(&paths);
        text_free(&text);
        free(file);
    }
    Strings paths = {0};
    for (size_t i = 0; is_known && i < reads.entries.count; i++) {
        strings_add(&paths, reads.entries.items[i].key);
    }
    map_free(&reads, NULL);
    return paths;
}
