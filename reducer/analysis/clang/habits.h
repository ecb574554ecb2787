/* Which preamble a unit may start from. A precompiled header declares everything before the unit's first
 * line, and so would hide an #include that is missing or comes too late. It is therefore used only for a list
 * of #includes, and of the #defines that they read, that has already been seen to work as text. Threads may
 * share the collection. */
#pragma once

#include "analysis/clang/parse.h"

typedef struct Habits Habits;

/* That precompiling changes nothing. TRUST_DOUBTED: the text had errors, so only a parse both ways can show
 * that precompiling hides none. */
typedef enum Trust { TRUST_NONE, TRUST_DOUBTED, TRUST_UNTRIED, TRUST_PROVEN } Trust;

typedef struct Habit {
    HashName name;
    Trust trust;
    Preamble preamble; /* empty for TRUST_NONE; it lives as long as the Habits */
} Habit;

Habits *habits_new(void);
void habits_delete(Habits *habits);

/* Counts as a parse. `flags` is a hash of all but the files that can change what the headers declare. */
Habit habits_consult(Habits *habits, Hash flags, const Sources *files);
/* From a parse without a preamble. The first one stays. */
void habits_form(Habits *habits, const Habit *consulted, const Parse *parse);
void habits_set_trust(Habits *habits, const Habit *consulted, Trust trust);
