/* The inside of a Search, for the files of this folder. */
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "search/journal.h"
#include "search/search.h"

/* A Program to cut from, with its analysis. */
typedef struct Base {
    const Program *program;
    Analysis *analysis;
} Base;

/* Where in its schedule the search stands. */
typedef struct Position {
    unsigned phase;  /* an index into the schedule */
    unsigned pass;   /* an index into the table of passes */
    bool gained;     /* in this phase */
    unsigned stalls; /* phases in a row that changed the Program and left it no smaller than ever */
    size_t fewest_tokens;
} Position;

struct Search {
    SearchOptions options;
    const Cancel *cancel;
    Error trouble;
    Base best;
    Size best_size;
    Array(const Program *) history; /* every Program that was the best, the original first */
    Position position;
    Map refused; /* keys of proposals that failed alone: not tried again before the closing sweep */
    Map visited; /* names of Programs that were the best: passes that may grow must not go in circles */
    Journal *journal;
    const char *pass; /* that is running */
    bool presenting;  /* that pass lays out or renames */
    size_t batches;
    pthread_mutex_t lock; /* over the counts, the journal and reports, while a batch runs */
    Counts counts;
};

Base base_new(const Search *search, const Program *program);
void base_free(Base *base);

bool search_is_over(const Search *search);
/* Makes the Program the best, without counting that as a gain. */
void search_start_from(Search *search, const Program *program);
/* Makes the Program, which the referee has accepted, the best. */
void search_accept(Search *search, const Program *program);
/* Makes the Program at that index of the history the best again. */
void search_back_up(Search *search, size_t index);
/* A search that has just taken in a library's headers has had far smaller Programs. The index in the history
 * of the latest of those, or else of the best. */
size_t search_before_growth(const Search *search);
void search_report(Search *search, bool improved);
