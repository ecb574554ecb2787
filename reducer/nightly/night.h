/* One night: what its tests did, and what that means for the bugs that are known. Plain facts, which the
 * history stores and the summaries show. Every string lives in the Night's arena. */
#pragma once

#include "base/map.h"
#include "nightly/identity.h"
#include "reduction/test_result.h"

typedef enum BugStatus {
    BUG_NEW,
    BUG_RETURNED,
    BUG_STILL_FAILING,
    BUG_UNCONFIRMED, /* it did not show, but neither did its tests pass */
    BUG_FIXED,
    BUG_STATUSES,
} BugStatus;

typedef enum BlameKind {
    BLAME_UNKNOWN,     /* the note says why */
    BLAME_COMMIT,      /* the one suspect */
    BLAME_RANGE,       /* one of the suspects; the others could not be tested */
    BLAME_UNFINISHED,  /* the time ran out */
    BLAME_UNCOMMITTED, /* the work tree fails, and its commit does not */
    BLAME_OUTSIDE,     /* the commit that passed fails now too */
    BLAME_KINDS,
} BlameKind;

/* As they are stored, and spelt in summary.json. */
extern const char *const test_result_names[TEST_RESULTS], *const bug_status_names[BUG_STATUSES],
                                                              *const blame_kind_names[BLAME_KINDS];
/* For people: "still failing". */
extern const char *const bug_status_labels[BUG_STATUSES];

typedef struct Commit {
    const char *id, *subject, *author, *date; /* an anonymous one has no subject and no author */
} Commit;

typedef struct Blame {
    BlameKind kind;
    Array(Commit) suspects; /* the newest first */
    const char *note;       /* may be NULL */
} Blame;

/* What names a night. */
typedef struct Stamp {
    long number;         /* from 1 */
    const char *started; /* "2026-03-01T02:00:00Z" */
    const char *commit;  /* NULL outside git */
    bool dirty;          /* the work tree differed from that commit */
    const char *gpu_kind, *gpu_architecture, *toolkit;
} Stamp;

/* A bug on one night. The sizes are in tokens, and 0 where unknown. */
typedef struct Record {
    long night;
    BugStatus status;
    size_t program_tokens, reproducer_tokens;
} Record;

typedef struct Point {
    double x, y;
} Point;

typedef Array(Point) Points;

typedef struct Reproducer {
    const Program *files; /* as they may be sent; NULL if there is none */
    bool minimal, incomplete;
    Size before, after;
    double seconds;
} Reproducer;

typedef struct Bug {
    const char *id;
    Identity identity;
    const char *title, *cause;
    unsigned repeats; /* runs needed to see it, if it is flaky */
    Strings tests;    /* that failed with it when it last showed */
    Blame blame;
    Points curve;          /* of its reduction: tokens by seconds */
    Array(Record) records; /* the oldest first, up to tonight or the night that it was fixed */

    /* Of tonight alone. */
    Reproducer reproducer;
    bool reduced;
    const char *note; /* why it is unconfirmed, or has no reproducer; may be NULL */
} Bug;

typedef struct TestRun {
    const char *name, *command;
    TestResult result;
    const char *detail; /* may be NULL */
    double seconds;
    const Bug *bug; /* NULL unless it failed with one */
} TestRun;

/* The tests that failed tonight with one fingerprint. */
typedef struct Group {
    Identity identity;
    const char *title, *cause;
    size_t tokens;
    Strings tests;
    Bug *bug; /* set by night_settle */
} Group;

/* A zeroed Night is empty. */
typedef struct Night {
    Arena arena;
    const char *project; /* its name */
    Stamp stamp;
    Array(Stamp) earlier; /* the oldest first */
    Array(Bug *) bugs;    /* all that were ever seen */
    Array(TestRun) tests;
    Array(Group) groups;
    Map labels, withheld; /* see labels.h: by a test's name; and a set of words */
    bool anonymized;
    const char *trouble; /* why it could not build or run; else NULL */
    double seconds;
} Night;

/* Frees the string, and gives its copy in the arena. */
const char *night_keep(Night *night, char *string);
Bug *night_add_bug(Night *night, const char *id);
/* The index of the group with this fingerprint, which is made if there is none. */
size_t night_group(Night *night, const Identity *identity);
/* Once the tests have run: finds each group's bug, gives each open bug tonight's record, and sorts the bugs,
 * the most urgent first. */
void night_settle(Night *night);
/* Drops the bugs and the earlier nights. */
void night_forget(Night *night);
void night_free(Night *night);

/* What the summaries call a test. */
const char *night_label(const Night *night, const char *test);
/* Tonight's or an earlier one; NULL if there is none. */
const Stamp *night_stamp(const Night *night, long number);
size_t night_count_tests(const Night *night, TestResult result);
/* Of those that have this status by tonight's record. */
size_t night_count_bugs(const Night *night, BugStatus status);
/* Whether a bug is new or has returned. */
bool night_has_news(const Night *night);
/* Whether the summaries list it: a fixed bug drops out after a while. */
bool night_shows(const Night *night, const Bug *bug);

BugStatus bug_status(const Bug *bug);
/* The last night on which it failed. */
long bug_last_seen(const Bug *bug);
