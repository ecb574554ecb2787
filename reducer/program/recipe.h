/* A Recipe says how a Program is built and run. A step is one call, as a rule of nvcc, in the Program's
 * folder: capture restates host compiles, archives and links in nvcc's words. Every path of the project is
 * relative to that folder, so a candidate can never reach the captured copy. */
#pragma once

#include "base/formats/json.h"
#include "base/hash.h"

typedef enum ArgumentRole {
    ARGUMENT_INPUT,          /* a source, object or library, by its path */
    ARGUMENT_INCLUDE_FOLDER, /* -I, -isystem; through nvcc's host flags also -iquote and -idirafter */
    ARGUMENT_FORCED_INCLUDE, /* -include; in the same way -imacros */
    ARGUMENT_DEFINE,         /* -D, -U */
    ARGUMENT_ARCHITECTURE,   /* -arch, -code, -gencode */
    ARGUMENT_STANDARD,       /* -std */
    ARGUMENT_LANGUAGE,       /* -x */
    ARGUMENT_RELOCATABLE,    /* -rdc=true, -dlto */
    ARGUMENT_OPTIMIZATION,   /* -O, -g, -G, -lineinfo */
    ARGUMENT_LIBRARY,        /* -l */
    ARGUMENT_LIBRARY_FOLDER, /* -L */
    ARGUMENT_HOST_COMPILER,  /* -Xcompiler, with one host flag */
    ARGUMENT_LINKER,         /* -Xlinker, with one linker flag and its value */
    ARGUMENT_OTHER,
} ArgumentRole;

/* One flag with its value: the unit in which flags are kept or dropped. */
typedef struct Argument {
    ArgumentRole role;
    char *option;  /* "-I", "-arch=", "-gencode"; "" for an input */
    char *value;   /* "" if it has none */
    bool separate; /* two words, not one */
    char *reads; /* the Source or earlier output that it makes the step read (an input, -lshapes), or NULL */
} Argument;

typedef Array(Argument) Arguments;

/* The kind implies nvcc's mode flag, which is not among the arguments. */
typedef enum StepKind {
    STEP_COMPILE,     /* -c, of exactly one unit */
    STEP_PTX,         /* -ptx */
    STEP_CUBIN,       /* -cubin */
    STEP_FATBIN,      /* -fatbin */
    STEP_DEVICE_LINK, /* -dlink */
    STEP_ARCHIVE,     /* -lib */
    STEP_SHARED,      /* -shared, of objects and libraries only */
    STEP_LINK,        /* an executable, of objects and libraries only */
} StepKind;

typedef struct Step {
    StepKind kind;
    char *output;   /* unique in the recipe, so it names the step */
    char *compiler; /* NULL for nvcc; else a clang that compiles CUDA, or ptxas, with its own flags */
    Arguments arguments;
} Step;

typedef struct Recipe {
    Array(Step) steps;   /* a step comes after those whose outputs it reads */
    char *run;           /* a shell command; NULL if the build itself fails, or a test script owns both */
    char *run_folder;    /* NULL: the Program's folder */
    Strings environment; /* "NAME=value" to set and "NAME" to unset, for the run */
    /* A sealed run has only what the Program states, and the variables that locate things (variables.h).
     * Any other run has cured's own environment and standard input, as it would if it were started by hand.
     */
    bool is_sealed;
    Strings inherited; /* the names of further variables that a sealed run takes from cured's environment */
    bool fits_one_gpu; /* so runs may be spread over the GPUs; else each gets them all */
} Recipe;

/* A Program's file of this name is its run's standard input. */
#define RECIPE_INPUT "repro.stdin"

/* The strings are copied; `reads` may be NULL. */
Argument argument_new(ArgumentRole role, const char *option, const char *value, bool separate,
                      const char *reads);
Argument argument_input(const char *path);
Argument argument_copy(const Argument *argument);
bool argument_equal(const Argument *left, const Argument *right);
void argument_words(const Argument *argument, Strings *out);
void argument_free(Argument *argument);

/* `command` may be NULL. */
bool command_runs_python(const char *command);
/* A C, C++ or CUDA file that is compiled by itself. */
bool name_is_unit(const char *path);

Step step_copy(const Step *step);
/* What follows the compiler's name on the command line. The caller frees the list. */
Strings step_words(const Step *step);
/* The source that the step compiles, or NULL if it compiles none. */
const char *step_unit(const Step *step);
/* Whether the unit is compiled as CUDA, by its extension or by -x. */
bool step_is_cuda(const Step *step);
bool step_is_ptxas(const Step *step);
bool step_reads(const Step *step, const char *path);
bool step_has(const Step *step, const Argument *argument);
/* Removes the argument at that index. */
void step_drop(Step *step, size_t index);
void step_free(Step *step);

/* A zeroed Recipe is empty. Copies are deep, and the caller's to change and free. */
Recipe recipe_copy(const Recipe *recipe);
/* Whether any step compiles device code, to an object, a cubin or PTX. */
bool recipe_compiles_cuda(const Recipe *recipe);
/* NULL if no step has that output. */
Step *recipe_step(const Recipe *recipe, const char *output);
/* Removes the step, each argument that reads its output, and in turn each step left without an input. */
void recipe_remove_step(Recipe *recipe, const char *output);
Hash recipe_hash(const Recipe *recipe);
json_t *recipe_to_json(const Recipe *recipe);
bool recipe_from_json(const json_t *json, Recipe *out, Error *error);
void recipe_free(Recipe *recipe);

/* Beside an object that capture leaves for the cache lies a file with its name and this ending. It has the
 * paths in the Program that the compile read, each ended by a NUL. */
#define RECIPE_READS_ENDING ".cured-reads"

/* Host compiler flags that let a call stack be traced to source lines. Capture and replay both add them
 * to each compile; they are in no Recipe and no reproducer. */
#define RECIPE_TRACE_FLAGS "-g1", "-fno-optimize-sibling-calls"
