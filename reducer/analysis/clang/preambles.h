/* Which preamble a unit may start from. A precompiled header declares everything before the unit's first
 * line, and so would hide an #include that is missing or comes too late. It is therefore used only for a list
 * of #includes, and of the #defines that they read, that has already been seen to work as text. Threads may
 * share the collection. */
#pragma once

#include "analysis/clang/parse.h"

typedef struct PreambleCache PreambleCache;

/* That precompiling changes nothing. TRUST_DOUBTED: the text had errors, so only a parse both ways can show
 * that precompiling hides none. */
typedef enum Trust { TRUST_NONE, TRUST_DOUBTED, TRUST_UNTRIED, TRUST_PROVEN } Trust;

typedef struct CachedPreamble {
    HashName name;
    Trust trust;
    Preamble preamble; /* empty for TRUST_NONE; it lives as long as the PreambleCache */
} CachedPreamble;

PreambleCache *preambles_new(void);
void preambles_delete(PreambleCache *preambles);

/* Counts as a parse. `flags` is a hash of all but the files that can change what the headers declare. */
CachedPreamble preambles_look_up(PreambleCache *preambles, Hash flags, const Sources *files);
/* From a parse without a preamble. The first one stays. */
void preambles_record(PreambleCache *preambles, const CachedPreamble *consulted, const Parse *parse);
void preambles_set_trust(PreambleCache *preambles, const CachedPreamble *consulted, Trust trust);
