/* Reads TOML into a tree that remembers lines. Bytes that are not UTF-8 pass through unchanged. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum TomlKind { TOML_TABLE, TOML_ARRAY, TOML_STRING, TOML_BOOLEAN, TOML_NUMBER, TOML_DATE } TomlKind;

typedef struct Toml {
    TomlKind kind;
    unsigned line;
    const char *key;                  /* NULL for the root and within an array */
    const char *text;                 /* of a scalar; a number is in decimal */
    struct Toml *first, *last, *next; /* the members or items, in the order written */
} Toml;

/* The tree lives in the arena. NULL if the text is not TOML; the message then starts with "NAME:LINE: ". */
const Toml *toml_parse(Arena *arena, const char *name, const char *bytes, size_t size, Error *error);
