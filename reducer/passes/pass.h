/* A pass proposes edits. It runs nothing and knows no oracle; the search decides what is tried and kept.
 * The same Program always gets the same proposals, in the same order. */
#pragma once

#include "analysis/analysis.h"
#include "passes/proposals.h"

typedef struct PassInput {
    const Program *program;
    Analysis *analysis; /* of that Program */
    const Failure *failure;
    const Machine *machine;
    bool deep;                     /* --deep: system headers may be taken in and reduced */
    const json_t *coverage;        /* see program/coverage.h; may be NULL */
    const json_t *recorded;        /* see analysis/cause/recording.h; may be NULL */
    const json_t *device_coverage; /* the same as `coverage`, for what device_lines_cover */
} PassInput;

typedef enum PassStyle {
    /* Proposals are independent. The search tries many at once, and bisects where that fails. */
    PASS_COMBINE,
    /* Proposals are rivals, the best first. The search keeps the first that works. */
    PASS_CHOOSE,
    /* Proposals are independent and hardly ever change what a program does. The search chains those of all
     * such passes, asking only the gate, and builds once at the end of the chain. */
    PASS_TIDY,
    /* Proposals are rivals on a scale, the boldest first: if one works, all later ones do.
     * Those with the same `subject` form one scale, and the search bisects each for its threshold. */
    PASS_SCALE,
    /* A proposal makes the Program larger. The search keeps it only with what the tidy passes then take away,
     * and only if that is more. */
    PASS_SPECULATIVE,
} PassStyle;

typedef struct Pass {
    const char *name;
    PassStyle style;
    Preserves preserves; /* in all of its proposals; one of them may promise more */
    /* Of a tidy pass: it only deletes, and much at a time. While a Program is large, only these are chained.
     */
    bool prunes;
    /* Of a tidy pass: to propose costs a parse of its own. So it is chained only once in each main phase. */
    bool parses;
    /* Of a tidy pass: each proposal gains a word, and frees nothing. It waits until the Program is small. */
    bool is_cosmetic;
    /* It removes only code that cannot have run, or that the faulting thread did not need. So the gate does
     * not mind a field that nothing sets any more. */
    bool removes_dead_code;
    /* The result may be larger. Such a pass must run dry: each proposal uses up a macro, a header, a call...
     */
    bool may_grow;
    void (*propose)(const PassInput *input, Proposals *out);
} Pass;

typedef enum Stage {
    STAGE_FRESH,   /* once, before all: a new program in place of the project, which needs none of its data */
    STAGE_PRIVATE, /* before the code: data, scripts and values; see search/private/first.h */
    STAGE_STOPPED, /* finds the flags that a stopped search may drop without a build */
    STAGE_BLANK,   /* takes from the code of a stopped search what may be a secret */
    STAGE_OPENING, /* once, first: large cuts computed from the failure */
    STAGE_MAIN,    /* repeated until nothing more goes */
    STAGE_POLISH,  /* costly or rarely useful: when the main passes are dry, which then run again after a gain
                    */
    STAGE_EXPLAIN, /* questions for the report: they are tried at the end, and never kept */
    STAGE_SHOW,    /* rivals that make the program print its error; judged by running repro.sh */
    STAGE_PRESENT, /* once, last: layout and file names */
    STAGE_ANONYMIZE, /* only with --anonymize */
} Stage;

typedef struct PassEntry {
    Stage stage;
    const Pass *pass;
} PassEntry;

/* Every pass, in the order of trying. A pass may stand in several stages. Ends with a NULL pass. */
extern const PassEntry pass_table[];
