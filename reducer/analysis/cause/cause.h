/* The cause of a failure: the failing statement, and the code behind its bad operands, as it ran.
 *
 * From each root, every term is followed to the definition that gave it its value, through locals, fields,
 * parameters and results, for three steps of arithmetic. What lies beyond is known only by its recorded
 * value. Where nothing was recorded, as in device code, the text alone decides, and a term with several
 * definitions may end the tracing. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/cause/absurdity.h"
#include "analysis/cause/definitions.h"
#include "analysis/cause/recording.h"
#include "analysis/cause/uploads.h"
#include "analysis/text/regions.h"

/* The second is for what a test of state or a bound reads. The third is added for steps that only hand an
 * absurd number on. */
enum { STEPS_OF_ARITHMETIC = 3, STEPS_OF_STATE = 1, SPARE_STEPS = 3 };

typedef struct TracedValue TracedValue;

/* One call of a function. */
typedef struct Activation {
    const Code *call; /* NULL if it is not written, as that of a destructor */
    const struct Activation *caller;
} Activation;

/* One execution of a root or a definition. */
typedef struct Evaluation {
    Definition definition; /* of a root, only the text */
    const CauseRoot *root; /* NULL for a definition */
    Codes terms;
    Array(TracedValue *) values;     /* of each term */
    const Activation *activation;    /* of its function; NULL for main, or if that is not known */
    const struct Evaluation *choice; /* of an update: the test that let it run; may be NULL */
    uint64_t time;
    bool is_bystander; /* it must run, but its numbers are no part of the bug */
    bool is_history;   /* what matters is that it ran, and so the calls that led to it */
    bool is_test;      /* of state, or a bound: see state_tests.h and bounds.h */
    bool is_pinned;    /* it is one term, whose number will do for all its runs */
    bool was_false;    /* of a bound */
} Evaluation;

typedef Array(Evaluation *) Evaluations;

/* What a term read. */
struct TracedValue {
    size_t index;            /* in Cause.values */
    const Code *term;        /* the first that read it */
    const Decl *variable;    /* or the function that returned it; may be NULL */
    const char *number;      /* as in a Sample; may be NULL */
    const char *number_type; /* the same */
    const char *instance;    /* the same, of its first term */
    const TracedValue
        *base;       /* of a pointer at which the tracing ends: the allocation that it lies in; may be NULL */
    uint64_t offset; /* from that, in bytes */
    Evaluation *definition; /* may be NULL */
    Evaluations updates;    /* after that, in order */
    bool is_beyond;         /* the tracing ends here */
    bool is_bystander;
};

/* Where a number arises, as far as the traced text tells. */
typedef enum NumberOrigin {
    ORIGIN_MADE,    /* by its arithmetic, or in an input that it reads */
    ORIGIN_MARKER,  /* it is a constant, such as -1 for "none", and so was meant to be there */
    ORIGIN_FURTHER, /* the text only hands it on */
} NumberOrigin;

/* How the host made a number that the kernel found in memory. */
typedef struct TracedUpload {
    UploadedWord upload;
    TracedValue *value; /* NULL if no statement is known to have stored it */
    NumberOrigin origin;
    bool is_real; /* it is a floating-point number */
} TracedUpload;

typedef struct Cause {
    const DeclGraph *graph;
    const Failure *failure;
    Absurdity absurdity; /* of the failure */
    CauseRoots roots;
    Evaluations starts; /* of each root */
    Evaluations evaluations;
    Evaluations bounds; /* those among them that are no `choice`, the nearest to the failure first */
    Array(TracedValue *) values;
    Array(TracedUpload) uploads; /* the likeliest culprit first */
    Decls
        given_sizes; /* parameters of the kernel, and their fields, that tell the size of what it overruns */
    Regions context; /* further text, which shows why the run took its way */
    size_t upload_context;  /* how many of those texts, and of the tests around them, only fill variables of
                               the device */
    const Code *width_test; /* of the host, which chose a kernel with wide accesses; may be NULL */
    size_t width_context;   /* how many of the texts and tests are only for that */
    bool has_history; /* its statements in a row would not show it: it lies in what ran when, or on the device
                       */
    bool has_owner_of_null; /* an object turns into the null pointer that fails */
    bool is_unexplained;    /* a check rejects a result whose making could not be traced */
    unsigned steps;         /* of arithmetic: fewer than the most, where that would be too much to read */
    Recording recording;
    Arena arena;
} Cause;

/* `recorded` is as in recording.h, and may be NULL. The Cause borrows all three. */
Cause cause_trace(Analysis *analysis, const Failure *failure, const json_t *recorded);
/* Traces a test in device code as well, which lies on the way to the first root. */
const Evaluation *cause_trace_test(Cause *cause, const Code *condition);
/* Of the number in memory that the kernel's fault comes of. */
NumberOrigin cause_origin_of_upload(const Cause *cause);
/* False for a test in device code if the host has made that number, and the test has not seen it. */
bool cause_may_lie_in_test(const Cause *cause, const Code *condition);
/* Traces the values of `width_test` as well. NULL if there is none. */
const Evaluation *cause_trace_width_test(Cause *cause);
/* Traces the number that was last copied to a variable of the device as well. NULL if no such copy was seen.
 */
const Evaluation *cause_trace_upload(Cause *cause, const Decl *symbol);
/* Whether the tracing follows the definition when it has no step left. Device code records no values, so
 * where an emulation has shown a fault to depend on a thread's own arithmetic, a cut could put any number
 * there. */
bool cause_goes_on_through(const Failure *failure, const Definition *definition);
/* Adds the numbers of the elements at which it ends only because too many were stored after them. */
void cause_add_forgotten(const Cause *cause, Strings *numbers);
/* Of the first root in that role; may be NULL. */
const Evaluation *cause_start_in_role(const Cause *cause, RootRole role);
/* Whether a library may have refused the pointer for where it starts. The address may be NULL. */
bool cause_suspects_alignment(const Cause *cause, const char *address);
void cause_free(Cause *cause);
