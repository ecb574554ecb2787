/* The options, as one table: the command line, cured.toml, --help and the state of a reduction all use it. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/process/process.h"
#include "intake/project/capture.h"
#include "program/goal.h"

/* Each is a bit, so that an option can name the commands that take it. */
typedef enum Verb {
    VERB_REDUCE = 1,
    VERB_CHECK = 2,
    VERB_VERIFY = 4,
    VERB_RESUME = 8,
    VERB_NIGHTLY = 16,
} Verb;

/* Zeroed is the defaults, but for those that options_complete sets. Paths are absolute. */
typedef struct Options {
    Verb verb;
    char *target;    /* PROJECT or OUT, as it was typed */
    Strings command; /* what follows -- */
    Goal goal;
    char *build, *run, *gpu, *output, *remote, *slurm, *trace, *state, *config;
    Strings libraries;
    size_t jobs, cache_bytes;
    double max_time;
    Limits limits;
    bool deep, anonymize, unconfined, json, stats, quiet, help, version;
    Strings settings; /* "name=value" for each option that was set and that shapes the result, in order */
    Strings typed;    /* the names of those on the command line */
    RunChoices tests; /* listed in the file that `config` then names */
} Options;

typedef enum OptionType {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_OPTIONAL_TEXT, /* only as --name=value; "" without one */
    OPTION_PATH,
    OPTION_PROGRAM,   /* a path to an executable, or its name in PATH */
    OPTION_SCRIPT,    /* a path to an executable */
    OPTION_FOLDERS,   /* a path to a folder; repeats add up */
    OPTION_FILE_TEXT, /* the value names a file, whose text is kept */
    OPTION_WORDS,     /* shell words; repeats add up */
    OPTION_VARIABLE,  /* NAME=value; repeats add up */
    OPTION_COUNT,
    OPTION_DURATION,
    OPTION_BYTES,
} OptionType;

typedef struct Option {
    const char *name;
    char letter; /* 0 for none */
    OptionType type;
    size_t offset; /* in Options */
    unsigned verbs;
    bool lasting; /* `cured resume` takes it over */
    const char *placeholder, *help;
} Option;

/* Ends with a NULL name. */
extern const Option option_table[];

/* NULL, with the nearest name as a suggestion, if there is none. `prefix` is how names are spelt there: "--"
 * or "". */
const Option *option_find(const char *name, const char *prefix, Error *error);
/* `value` is NULL for a bare flag. Relative paths start at `folder`. */
bool options_set(Options *options, const Option *option, const char *value, const char *folder, Error *error);
/* Finds the verb, its target and the options. */
bool options_parse(Options *options, int count, char **arguments, Error *error);
/* Fills in the defaults, and refuses options that contradict each other. */
bool options_complete(Options *options, Error *error);
void options_free(Options *options);

void options_print_help(FILE *out);
