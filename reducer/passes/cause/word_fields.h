/* A snapshot knows a structure only by its bytes. */
#pragma once

#include "analysis/graph/graph.h"

/* One of a Failure's `variable_words` or `parameter_words`. It borrows from that text. */
typedef struct NeededWord {
    unsigned long long offset, bits;
    unsigned size;
    bool is_blamed;
    const char *owner;
} NeededWord;

NeededWord needed_word_from(const char *text);
/* The statement that gives `object`, of that class, the word: by the name of its field, as far as the class
 * begins with plain numbers and pointers, and else by its offset. */
const char *needed_word_statement(NeededWord word, const char *object, const Decl *class, Arena *arena);
/* The pointer at that offset in `object`, named in the same way. */
const char *pointer_field_at(uint64_t offset, const char *object, const Decl *class, Arena *arena);
