/* The first look at a Program: how does it fail? */
#pragma once

#include "oracles/judge.h"
#include "oracles/oracle.h"

/* It points into itself, so it stays where examination_run filled it. */
typedef struct Examination {
    Finding finding;
    Evidence evidence;
    Sightings sightings;
    Sighting *chosen;           /* among them; NULL unless a failure was found */
    Strings flags, environment; /* of the Evidence's Request */
} Examination;

/* The Request that runs a Program for an oracle, which may be NULL. It borrows `script` for a test script. */
Request request_for(const Oracle *oracle, const Program *program, const char *script, const Cancel *cancel);

/* Where no failure is found, or the right one but for --match, `why` explains. */
void examination_run(Examination *examination, const Court *court, Request request, Error *why);
void examination_free(Examination *examination);
