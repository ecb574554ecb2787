#include "program/nvcc/ptxas_flags.h"

#include "base/path.h"

/* The flags that take a value, by both of their names. Any other is kept as one word. */
static const struct {
    const char *name, *long_name;
} flags_with_value[] = {
    {"-o", "--output-file"},
    {"-arch", "--gpu-name"},
    {"-O", "--opt-level"},
    {"-Ofc", "--Ofast-compile"},
    {"-m", "--machine"},
    {"-e", "--entry"},
    {"-ias", "--input-as-string"},
    {"-dlcm", "--def-load-cache"},
    {"-dscm", "--def-store-cache"},
    {"-flcm", "--force-load-cache"},
    {"-fscm", "--force-store-cache"},
    {"-fmad", "--fmad"},
    {"-maxntid", "--maxntid"},
    {"-maxrregcount", "--maxrregcount"},
    {"-func-maxrregcount", "--device-function-maxrregcount"},
    {"-minnctapersm", "--minnctapersm"},
    {"-pic", "--position-independent-code"},
    {"-regUsageLevel", "--register-usage-level"},
    {"-sanitize", "--sanitize"},
    {"-split-compile", "--split-compile"},
    {"-device-stack-protector", "--device-stack-protector"},
    {"-allow-expensive-optimizations", "--allow-expensive-optimizations"},
};
static const char *const no_build_flags[] = {"-h",          "--help",         "-V", "--version",
                                             "-version-ls", "--list-version", NULL};

/* The short name of the flag with a value that the word spells, or NULL. */
static const char *flag_with_value(const char *word) {
    char *name = string_slice(word, strcspn(word, "="));
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(flags_with_value); i++) {
        if (string_equal(name, flags_with_value[i].name) ||
            string_equal(name, flags_with_value[i].long_name)) {
            found = flags_with_value[i].name;
        }
    }
    free(name);
    return found;
}

/* Moves past a separate value. */
static void add_word(NvccLine *line, const Strings *words, size_t *at) {
    const char *word = words->items[*at], *name = flag_with_value(word), *joined = strchr(word, '=');
    const char *value = name && !joined && *at + 1 < words->count ? words->items[++*at] : NULL;
    if (word[0] != '-') {
        array_push(&line->arguments, argument_input(word));
    } else if (string_equal(name, "-o")) {
        string_set(&line->output, string_copy(joined ? joined + 1 : value));
    } else {
        line->builds &= !string_among(word, no_build_flags);
        array_push(&line->arguments, argument_new(ARGUMENT_OTHER, word, value, value != NULL, NULL));
    }
}

NvccLine ptxas_parse(const Strings *words, const Map *files) {
    NvccLine line = {.builds = true, .kind = STEP_CUBIN, .output = string_copy("elf.o")};
    Strings all = nvcc_expand_files(words, files);
    for (size_t i = 0; i < all.count; i++) {
        add_word(&line, &all, &i);
    }
    strings_free(&all);
    return line;
}

/* ptxas heeds the last of a repeated flag. */
void ptxas_add_arguments(Step *step, const Arguments *more) {
    Strings words = {0};
    array_each (argument, more) {
        if (string_equal(argument->option, "-Xptxas")) {
            Strings passed = strings_split(argument->value, ", ");
            strings_extend(&words, &passed);
            strings_free(&passed);
        } else if (string_equal(argument->option, "-G")) {
            strings_add(&words, "-g");
        } else if (flag_with_value(argument->option) || string_equal(argument->option, "-lineinfo")) {
            argument_words(argument, &words);
        }
    }
    NvccLine line = ptxas_parse(&words, NULL);
    array_each (argument, &line.arguments) {
        array_push(&step->arguments, argument_copy(argument));
    }
    nvcc_line_free(&line);
    strings_free(&words);
}

char *ptxas_beside(const char *nvcc) {
    char *path = path_absolute(nvcc);
    string_set(&path, path_join(path, "../ptxas"));
    return path;
}
