/* An offer is what one or more passes propose for one Program, less what the guard forbids. */
#pragma once

#include "search/batch.h"

typedef struct Choice {
    const Pass *pass;
    const Proposal *proposal;
    HashName key;  /* the same for the same change to the same text, wherever that has moved */
    size_t weight; /* the bytes that it touches, and one */
} Choice;

typedef Array(Choice) Choices;

typedef struct Offer {
    Base *base; /* outlives the offer */
    Choices choices;
    Array(Proposals *) proposals;
    bool leaves_crumbs; /* see crumbs.h */
} Offer;

/* Runs the pass and adds its proposals; those that were refused before only if `again`. */
void offer_add(Search *search, Offer *offer, const Pass *pass, bool again);
void offer_free(Offer *offer);

/* A batch without candidates yet, for those that are made of this offer. */
Batch offer_batch(const Offer *offer, CheckLevel checking);

/* Whether the choice can be applied together with all of the others. */
bool choice_fits(const Choice *choice, const Choices *others);
/* The base with these choices applied. NULL if they conflict, if the result is no smaller than `rival` and no
 * pass excuses that, or if the search has been there. The caller releases the result. */
const Program *offer_apply(const Search *search, const Offer *offer, const Choice *choices, size_t count,
                           const Program *rival);
void choice_refuse(Search *search, const Choice *choice);
