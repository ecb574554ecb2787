/* What a Program holds besides code, and so may be a secret: data, settings files, scripts, -D values and the
 * run's arguments. None of these is sent before the search has cut it to what the failure needs. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

#define PRIVATE_ARGUMENTS_NAME "the run's arguments"
/* Stands in a command for a value that is left out. */
#define PRIVATE_WITHHELD "WITHHELD"

typedef enum PrivateKind { PRIVATE_FILE, PRIVATE_DEFINE, PRIVATE_ARGUMENTS } PrivateKind;

typedef struct PrivateItem {
    PrivateKind kind;
    char *name;         /* the file's path, "-DNAME", or PRIVATE_ARGUMENTS_NAME */
    HashName content;   /* the same under any name */
    const Source *file; /* borrowed; NULL for the other kinds */
} PrivateItem;

typedef Array(PrivateItem) PrivateItems;

PrivateItems private_items(const Program *program);
void private_items_free(PrivateItems *items);

/* The value of a -D flag, within `argument`; NULL for any other argument, and if it is empty, 0 or 1. */
const char *private_define_value(const Argument *argument);
/* "-DNAME", for such a flag. The caller frees it. */
char *private_define_name(const Argument *argument);

/* The runs of text that may each be a value: words, numbers, paths and addresses of two bytes or more. The
 * caller frees these arrays. */
Spans private_words(const char *text, Span within);
/* Those of a command, without its program, its long options, the shell's own words and short numbers. */
Spans private_command_words(const char *command);
/* Those of the run command, with its short numbers, that are none of the Program's files either. */
Spans private_run_words(const Program *program);
bool private_word_is_number(const char *text, Span word);
/* A size or a count, rather than an account or a key. */
bool private_word_is_short_number(const char *text, Span word);

typedef enum DataForm {
    DATA_SHELL, /* a shell script or a makefile */
    DATA_SCRIPT,
    DATA_SETTINGS, /* most lines give a name its value */
    DATA_TABLE,    /* any other text */
    DATA_BINARY,
    DATA_LARGE,   /* its bytes stay on disk */
    DATA_PRODUCT, /* a prebuilt program, object or library */
} DataForm;

DataForm private_data_form(const Source *file);
/* Whether the file may only go as a whole. A kernel that is fed half its input has a new bug. */
bool private_stays_whole(const Source *file, const Failure *failure);

/* The Program without these items: files are left out, and values read PRIVATE_WITHHELD. The caller releases
 * it. */
const Program *private_withhold(const Program *program, const PrivateItems *items);
/* The text with PRIVATE_WITHHELD for each of the words. The caller frees these two results. */
char *private_withhold_words(const char *text, const Spans *words);
/* A regular expression with PRIVATE_WITHHELD for each word that the Program's code does not spell. */
char *private_withhold_in_pattern(const char *pattern, const Program *program);
/* Where the failure's message is what the program printed, hides the words in it that come from the Program's
 * data or flags, or from a variable, and not from its code. */
void private_hide_in_failure(Failure *failure, const Program *program);
