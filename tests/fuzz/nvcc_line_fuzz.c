/* nvcc's command lines. The input has one word a line. What follows a form feed is the options file "rsp". */
#include "fuzz.h"

#include "program/nvcc/nvcc_flags.h"

/* Merging compares each argument with each, and an options file that names itself gives thousands. */
enum { MOST_ARGUMENTS_MERGED = 40 };

static void require_escaping_is_undone(ArgumentRole role, const char *meaning) {
    char *escaped = nvcc_escape(role, meaning);
    Argument argument = argument_new(role, "", escaped, false, NULL);
    char *again = argument_meaning(&argument);
    require(string_equal(again, meaning));
    free(again);
    argument_free(&argument);
    free(escaped);
}

static void use_arguments(const NvccLine *line) {
    Step step = {.kind = line->kind, .output = string_copy("out")};
    step_add_arguments(&step, &line->arguments);
    step_add_arguments(&step, &line->arguments);
    array_each (argument, &line->arguments) {
        require(step_has(&step, argument));
        free(argument_meaning(argument));
    }
    Strings words = step_words(&step);
    Arguments again = nvcc_arguments(&words);
    nvcc_arguments_free(&again);
    strings_free(&words);
    step_free(&step);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = string_slice((const char *)data, size);
    char *feed = strchr(text, '\f');
    Map files = {0};
    if (feed) {
        *feed = '\0';
        map_put(&files, "rsp", feed + 1);
    }
    Strings words = strings_split(text, "\n");
    array_each (word, &words) {
        require_escaping_is_undone(ARGUMENT_DEFINE, *word);
        require_escaping_is_undone(ARGUMENT_HOST_COMPILER, *word);
    }
    NvccLine line = nvcc_parse(&words, &files);
    if (line.arguments.count <= MOST_ARGUMENTS_MERGED) {
        use_arguments(&line);
    }
    nvcc_line_free(&line);
    strings_free(&words);
    map_free(&files, NULL);
    free(text);
    return 0;
}
