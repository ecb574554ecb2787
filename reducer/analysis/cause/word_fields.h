/* A snapshot knows a structure only by its bytes. */
#pragma once

#include "analysis/graph/graph.h"

/* One of a Failure's `variable_words`, `memory_words` or `parameter_words`. It borrows from that text. */
typedef struct NeededWord {
    unsigned long long offset, bits;
    unsigned size;
    bool is_blamed;
    const char *owner;
} NeededWord;

NeededWord needed_word_from(const char *text);

typedef enum WordReading { READ_AS_SIGNED, READ_AS_UNSIGNED, READ_AS_REAL } WordReading;

/* NULL if it is no finite number when it is read so. */
const char *needed_word_number(NeededWord word, WordReading reading, Arena *arena);

/* The signed integer of its size. */
const char *needed_word_type(NeededWord word);

/* Where some bytes lie in an object. */
typedef struct WordPlace {
    const char
        *path; /* "config.sizes[1]"; by their offset, if no field that can be set is just those bytes */
    const Decl *field; /* NULL then */
} WordPlace;

WordPlace word_place(const DeclGraph *graph, NeededWord word, const char *object, const Decl *class,
                     Arena *arena);
/* The same for the pointer at that offset. */
WordPlace pointer_place(const DeclGraph *graph, uint64_t offset, const char *object, const Decl *class,
                        Arena *arena);
/* Whether it is a pointer, and lies where a process has its heap and its stack. */
bool word_points_to_host(NeededWord word, WordPlace place);
/* The statement that puts the word there. */
const char *needed_word_statement(NeededWord word, WordPlace place, Arena *arena);

/* Whether its function takes another object of its class. A field is traced by its name alone. */
bool parameter_has_twin(const DeclGraph *graph, const Decl *parameter);
