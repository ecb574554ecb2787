/* nvcc's command line, read into the Arguments of a Recipe. Each flag gets one spelling, the one that a
 * person would type, and a comma list becomes one Argument for each item. Any bytes may be given.
 *
 * nvcc passes values through a shell of its own, so an Argument's value keeps nvcc's escapes: it is what
 * goes on the command line. argument_meaning() gives what the compiler sees in the end. */
#pragma once

#include "program/nvcc/nvcc_line.h"
#include "program/nvcc/nvcc_quoting.h"

/* `words` follow the compiler's name. `files` maps the names of options files and @files to their text;
 * it may be NULL, and a file that it lacks is left out. */
NvccLine nvcc_parse(const Strings *words, const Map *files);

/* The Arguments of loose flags. The caller frees the result. */
Arguments nvcc_arguments(const Strings *words);
/* Adds copies of the Arguments, and removes those of the step that they contradict: -O0 replaces -O3,
 * -DN=2 replaces -DN=1, and -arch replaces every -gencode. */
void step_add_arguments(Step *step, const Arguments *more);

/* Whether a word of gcc or clang is a flag that takes the next word as its value. */
bool host_flag_takes_value(const char *word);
/* Adds a copy of the Argument as the last, and removes the earlier ones that the compiler would then ignore.
 */
void step_append_flag(Step *step, const Argument *added);
