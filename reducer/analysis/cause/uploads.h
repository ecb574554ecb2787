/* The numbers that a kernel needs to find in memory in order to fault, and where the host's code may have set
 * them. Names do not lead from the kernel to that code, but the offset of a number tells its field, and the
 * copy that brought it tells its container. */
#pragma once

#include "analysis/cause/roots.h"
#include "analysis/cause/word_fields.h"

typedef struct UploadedWord {
    NeededWord word;          /* its offset counts from the pointer */
    size_t parameter, member; /* of that pointer, as in an ArgumentPlace */
    const Decl *class;        /* of the elements there; NULL for numbers, or if it is not known */
    const Code *field;        /* names the field that the word is; or NULL */
    const Code *holder;       /* else, names the array or container that it is an element of; or NULL */
    const CauseRoot *copy;    /* that brought it; may be NULL */
    const Code *source;       /* the holder that this copied from */
} UploadedWord;

typedef Array(UploadedWord) UploadedWords;

/* The likeliest culprit first. They borrow from all three; the caller frees the array. */
UploadedWords uploads_find(const DeclGraph *graph, const Failure *failure, const CauseRoots *roots);
/* Adds what the likeliest culprit may have been as a number. */
void uploads_add_numbers(const Failure *failure, Strings *numbers);
/* Of a word with a class: where it lies in the object of that name. */
WordPlace upload_place(const DeclGraph *graph, const UploadedWord *upload, const char *object, Arena *arena);
