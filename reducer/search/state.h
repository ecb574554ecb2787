/* The inside of a Search, for the files of this folder. */
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "search/journal.h"
#include "search/options.h"

/* A Program to cut from, with its analysis. */
typedef struct Base {
    const Program *program;
    Analysis *analysis;
} Base;

/* Checkpoints hold these numbers. */
enum { PHASE_OF_OPENING, PHASE_OF_MAIN, PHASE_OF_POLISH, PHASE_OF_LAYOUT, PHASE_OF_SWEEP, PHASE_OF_END };

/* A Program that grows by more than this factor has taken in a library. */
enum { MOST_GROWTH = 4 };

/* Where in its schedule the search stands. */
typedef struct Position {
    unsigned phase;  /* an index into the schedule */
    unsigned pass;   /* an index into the table of passes */
    bool gained;     /* in this phase */
    unsigned stalls; /* phases in a row that changed the Program and left it no smaller than ever */
    size_t fewest_tokens;
} Position;

/* Where the search stood before a step; all but the Position are counts. */
typedef struct Bookmark {
    Position position;
    size_t history, refused, visited, reduced, accepted;
} Bookmark;

/* See hope.h. */
typedef struct Hope {
    bool is_open; /* the best Program has not been judged */
    bool is_dashed;
    bool is_barred;   /* for this step */
    Bookmark step;    /* the present one */
    Bookmark start;   /* the step that raised it */
    const char *pass; /* of that */
} Hope;

/* A verdict that may be the machine's doing. */
typedef struct Suspect {
    Hash key; /* in the journal */
    bool broken;
} Suspect;

typedef struct EarlyCheck EarlyCheck;
typedef struct SideAudit SideAudit;
typedef struct Search Search;

struct Search {
    SearchOptions options;
    const Cancel *cancel;
    Error trouble;
    Base best;
    Size best_size;
    Array(const Program *) history; /* every Program that was the best, the original first */
    Position position;
    Hope hope;
    Map refused; /* keys of proposals that failed alone: not tried again before the closing sweep */
    Map visited; /* names of Programs that were the best: passes that may grow must not go in circles */
    Map reduced; /* the contents of private items that are cut to what the failure needs */
    Journal *journal;
    const char *pass; /* that is running */
    bool presenting;  /* that pass lays out or renames */
    bool finishing;
    bool only_shrinks; /* no pass may grow the Program any more */
    bool distrustful;  /* the fast check has misled the search, so candidates must pass the plain check too */
    bool careful;      /* an audit has failed, so candidates must pass one too */
    size_t audited;    /* the index in the history of the last Program that has passed an audit */
    size_t held; /* the history up to this count ends in a Program that has passed the plain check; or 0 */
    SideAudit *side_audit;   /* NULL unless one is running */
    EarlyCheck *early;       /* NULL unless one is running */
    size_t checked_tokens;   /* of the Program that the last early check got; 0 before the first */
    Array(Suspect) suspects; /* the verdicts since the machine last showed that it builds and runs */
    const Program *last_suspect;
    size_t health_checks;
    char *untried;        /* why a cut of this phase could not be tried, or NULL */
    Map given_up;         /* by the name of a pass that took too long, the Program's tokens then */
    Strings switched_off; /* the names of passes; see ablation.h */
    atomic_bool left_work_running;
    size_t batches;
    pthread_mutex_t lock; /* over the counts, the journal, the suspects and reports, while a batch runs */
    Counts counts;
};

Base base_new(const Search *search, const Program *program);
void base_free(Base *base);

/* From now on, `cancel` ends all work. */
void search_watch(Search *search, const Cancel *cancel);
bool search_is_over(const Search *search);
/* Whether work that may turn out to be wasted costs less than a wait. */
bool search_has_spare_cores(const Search *search);
/* How many candidates take about as long as one. */
size_t search_width(const Search *search);
/* The best Program that has been judged. */
const Program *search_judged_best(const Search *search);
/* Makes the Program the best, without counting that as a gain. */
void search_start_from(Search *search, const Program *program);
/* Makes the Program, which the fast check has accepted, the best. */
void search_accept(Search *search, const Program *program);
/* Makes the Program at that index of the history the best again. */
void search_back_up(Search *search, size_t index);
/* After backing up: begins the schedule anew, and forgets what was refused or visited since. */
void search_restart(Search *search);
/* A search that has just taken in a library's headers has had far smaller Programs. The index in the history
 * of the latest of those, or else of the best. */
size_t search_before_growth(const Search *search);
void search_report(Search *search, bool improved);
__attribute__((format(printf, 2, 3))) void search_warn(const Search *search, const char *format, ...);
/* What the journal says of the Program, or NULL. */
const Verdict *search_verdict(const Search *search, const Program *program);
/* The name under which the journal knows it. */
Hash search_journal_key(const Search *search, const Program *program);
