/* A batch is candidates that are judged at once. Each goes through the journal, the gate and the checker,
 * and stops at the first that knows. */
#pragma once

#include "search/state.h"

typedef struct Candidate {
    const Program *program; /* NULL for one that is refused unseen */
    bool is_glance;         /* it will be judged again if it is kept */
    bool kept;
    Ruling ruling;    /* RULED_NOTHING if it was not built, or was ruled on by chance */
    bool judged;      /* false if it was cancelled, or the machine was in trouble */
    Verdict verdict;  /* only where the batch has a checker of its own */
    char *trouble;    /* which */
    bool passed_over; /* the trouble came back when it ran alone */
    Cancel cancel;
} Candidate;

typedef enum CheckLevel {
    CHECK_LEVEL_FULL,
    CHECK_LEVEL_GATE, /* nothing is built: a candidate is kept if the gate admits it */
} CheckLevel;

typedef struct Batch {
    Array(Candidate) candidates;
    Analysis *gate;            /* of the Program that they were cut from; NULL for no gate */
    bool lacks_only_dead_code; /* of that Program */
    CheckLevel checking;
    /* Once one of the first `rivals` is kept, all after it are moot, and are cancelled. */
    size_t rivals;
    /* In place of the search's own. Its verdicts are not journalled. */
    const Checker *checker;
    /* The Program that they were cut from, if that has not been judged. It is judged beside them, and they
     * are cancelled if it is refused. A best Program that is only hoped for need not be named. */
    const Program *premise;
    bool premise_holds;
} Batch;

/* Takes the Program. */
void batch_add(Batch *batch, const Program *program);
void batch_run(Search *search, Batch *batch);
/* The index of the first that was kept; their count if none was. */
size_t batch_first_kept(const Batch *batch);
void batch_free(Batch *batch);
/* Writes a line of --trace. */
void batch_trace(const Search *search, const char *pass, const Program *program, const Verdict *verdict,
                 double seconds);
