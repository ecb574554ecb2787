/* A search that ends early leaves much code, whose comments and strings may be secrets. The passes of
 * STAGE_BLANK take these out: all at once, or where that loses the failure, as many as a few builds can
 * clear. A file that still has one is withheld. A proposal with a subject is that word; one without is a
 * file's comments. */
#pragma once

#include "program/private.h"
#include "search/state.h"

/* Zeroed, it blanks all that it may. */
typedef struct Blanking {
    Map left;   /* the words, and the paths of files with comments, that are not to be blanked */
    Map needed; /* those of them without which the failure goes away */
} Blanking;

/* The blanked Program, unbuilt. The caller releases it. */
const Program *private_code_blank(Search *search, const Blanking *blanking, const Program *program);
/* After that has lost the failure: blanks the best Program step by step, until `seconds` have passed, if that
 * is not 0. False if there was nothing to blank. */
bool private_code_bisect(Search *search, Blanking *blanking, double seconds);
/* Adds the files of the best Program that must not be sent: those with a comment or a word left, unless the
 * failure is known by a message with that word. */
void private_code_withhold(Search *search, const Blanking *blanking, PrivateItems *withheld);
void blanking_free(Blanking *blanking);
