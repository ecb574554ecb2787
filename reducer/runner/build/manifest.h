/* What a compile's result depends on is known only afterwards, from the compiler's own list of what it read.
 * A manifest keeps that list, with the files that were there and went unread, and so makes a key of any later
 * Program. The key changes with the bytes of a file that was read; with the presence of one that an #if
 * names, as __has_include does; and with any new file, which might be found before the header that was read.
 */
#pragma once

#include "program/program.h"

/* Threads share it. */
typedef struct Manifests Manifests;

Manifests *manifests_new(void);
void manifests_delete(Manifests *manifests);

typedef Array(Hash) Keys;

/* The keys that the step's result for this Program may have, the likeliest first; at least one. `command`
 * names all about the step but its files. The caller frees the array. */
Keys manifests_keys(Manifests *manifests, Hash command, const Program *program);
/* The key for a result that was made from the files `reads`. With none, as where the compiler gave no list,
 * it covers every file. */
Hash manifests_add(Manifests *manifests, Hash command, const Program *program, const Step *step,
                   const Strings *reads);
