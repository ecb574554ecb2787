/* The search's progress in a user's words, with the cost of a candidate and a rough time to go. */
#pragma once

#include "search/search.h"

/* Zeroed is new. */
typedef struct Pace {
    double since;     /* a time of clock_now, from which `built` were counted... */
    size_t built;     /* ...which is the search's count then */
    double seconds;   /* a candidate, lately, with all cores at work; 0 if unknown */
    size_t last_gain; /* the count of candidates at the last one that was kept */
} Pace;

/* Updates the pace. `deadline` is 0 for none. The caller frees the result. */
char *progress_words(Pace *pace, const Progress *progress, double now, double deadline);

/* "2 files, 11 lines, 75 tokens". The caller frees it. */
char *size_words(Size size);
