/* nvcc's command line, read into the Arguments of a Recipe. Each flag gets one spelling, the one that a
 * person would type, and a comma list becomes one Argument for each item. Any bytes may be given.
 *
 * nvcc passes values through a shell of its own, so an Argument's value keeps nvcc's escapes: it is what
 * goes on the command line. argument_meaning() gives what the compiler sees in the end. */
#pragma once

#include "base/map.h"
#include "program/recipe.h"

typedef struct NvccLine {
    bool builds; /* false if it makes nothing that a Step can: -E, -M, --version, --dryrun */
    StepKind kind;
    char *output, *output_folder; /* -o and -odir, or NULL */
    /* Without the mode, and without flags that do not change the output, such as -MD, -v and --threads.
     * A flag that nvcc does not know goes to the host compiler where the line asks for that. */
    Arguments arguments;
} NvccLine;

/* `words` follow the compiler's name. `files` maps the names of options files and @files to their text;
 * it may be NULL, and a file that it lacks is left out. */
NvccLine nvcc_parse(const Strings *words, const Map *files);
void nvcc_line_free(NvccLine *line);

/* The Arguments of loose flags. The caller frees the result. */
Arguments nvcc_arguments(const Strings *words);
void nvcc_arguments_free(Arguments *arguments);
/* Adds copies of the Arguments, and removes those of the step that they contradict: -O0 replaces -O3,
 * -DN=2 replaces -DN=1, and -arch replaces every -gencode. */
void step_add_arguments(Step *step, const Arguments *more);

/* The value as the compiler or linker gets it: `A=1\,2` gives `A=1,2`. The caller frees the result. */
char *argument_meaning(const Argument *argument);
/* The reverse: how to write `meaning` as the value of a flag with this role. The caller frees the result. */
char *nvcc_escape(ArgumentRole role, const char *meaning);

/* The option as gcc and clang spell it: "-iquote" for "-Xcompiler=-iquote,". */
const char *argument_host_option(const Argument *argument);
/* An include folder or a forced include, from the host's option for it and the plain path. */
Argument nvcc_path_argument(ArgumentRole role, const char *host_option, const char *path, const char *reads);
/* Whether a word of gcc or clang is a flag that takes the next word as its value. */
bool host_flag_takes_value(const char *word);
/* Adds a copy of the Argument as the last, and removes the earlier ones that the compiler would then ignore.
 */
void step_append_flag(Step *step, const Argument *added);

/* The words, with each `@file` replaced by the words in that file. The caller frees the list. */
Strings nvcc_expand_files(const Strings *words, const Map *files);
