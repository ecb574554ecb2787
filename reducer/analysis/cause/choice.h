/* Which of a term's definitions gave it the value that it had at one time. */
#pragma once

#include "analysis/cause/definitions.h"
#include "analysis/cause/recording.h"

/* One reading of a term. */
typedef struct TermRead {
    const Code *term;
    const char *number; /* NULL if it is not known */
    uint64_t time;
    const Code *call;    /* of the function that holds the term; NULL if that is not known */
    const Frames *slice; /* as in a Failure */
} TermRead;

typedef struct ChosenDefinition {
    const Definition *definition; /* NULL if none can be told */
    const Sample *sample;         /* may be NULL */
} ChosenDefinition;

/* The result points into the list. */
ChosenDefinition choose_definition(const Recording *recording, const TermDefinitions *definitions,
                                   TermRead read);
/* Where constructors or lists gave several objects the same number, their other fields tell which one was
 * read. */
ChosenDefinition choose_object(const DeclGraph *graph, const Recording *recording,
                               const TermDefinitions *definitions, ChosenDefinition chosen, TermRead read);
/* The last that gave just this number, for whichever object. No turn of a maximum or a minimum counts. */
ChosenDefinition choose_by_number(const Recording *recording, const TermDefinitions *definitions,
                                  TermRead read);
