#include "program/nvcc/nvcc_line.h"

#include "program/nvcc/nvcc_quoting.h"
#include "program/nvcc/nvcc_table.h"

/* Options files may name each other. This bounds the work, and so ends a cycle. */
enum { MOST_OPTIONS_FILES = 256 };

static void expand(const Strings *words, const Map *files, size_t *budget, Strings *out);

static void expand_file(const char *name, bool is_options_file, const Map *files, size_t *budget,
                        Strings *out) {
    const char *text = files ? map_get(files, name) : NULL;
    if (text && *budget) {
        --*budget;
        Strings words = nvcc_file_words(text, is_options_file);
        expand(&words, files, budget, out);
        strings_free(&words);
    }
}

static void expand(const Strings *words, const Map *files, size_t *budget, Strings *out) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *value = NULL;
        const NvccFlag *flag = word[0] == '-' ? nvcc_flag_find(word, &value) : NULL;
        if (word[0] == '@') {
            expand_file(word + 1, false, files, budget, out);
        } else if (flag && flag->effect == EFFECT_OPTIONS_FILE) {
            Strings names = strings_split(value ? value : ++i < words->count ? words->items[i] : "", ",");
            array_each (name, &names) {
                expand_file(*name, true, files, budget, out);
            }
            strings_free(&names);
        } else {
            strings_add(out, word);
        }
    }
}

Strings nvcc_expand_files(const Strings *words, const Map *files) {
    Strings out = {0};
    size_t budget = MOST_OPTIONS_FILES;
    expand(words, files, &budget, &out);
    return out;
}

void nvcc_arguments_free(Arguments *arguments) {
    array_each (argument, arguments) {
        argument_free(argument);
    }
    array_free(arguments);
}

void nvcc_line_free(NvccLine *line) {
    free(line->output);
    free(line->output_folder);
    nvcc_arguments_free(&line->arguments);
    *line = (NvccLine){0};
}
