/* The ways to try an offer, one for each PassStyle. Those that return a Program return the smallest that was
 * kept, or NULL; the caller releases it. Each remembers the choices that failed alone. */
#pragma once

#include "search/batch.h"
#include "search/offer.h"

typedef enum CombineStart {
    COMBINE_AT_ONCE,
    COMBINE_SINGLY,
    COMBINE_AS_SWEEP, /* singly, and if none works, in pairs */
} CombineStart;

/* Delta debugging. */
const Program *strategy_combine(Search *search, const Offer *offer, CheckLevel checking, CombineStart start);
/* Either may be NULL. */
typedef struct Combined {
    const Program *judged;
    const Program *hoped; /* that, with further cuts that each work alone; see hope.h */
} Combined;
/* The same with builds. Where hope is allowed, it does not wait for its last merge. */
Combined strategy_combine_hopefully(Search *search, const Offer *offer, CombineStart start);
const Program *strategy_choose(Search *search, const Offer *offer, CheckLevel checking);
const Program *strategy_scale(Search *search, const Offer *offer);
const Program *strategy_speculative(Search *search, const Offer *offer);
/* Leaves only the mildest choice of each scale in the offer. */
void scale_keep_mildest(Offer *offer);

typedef enum Thoroughness {
    CHAIN_WHOLE,
    CHAIN_QUICK, /* while the Program is large, only the passes that prune */
    CHAIN_FIRST, /* the same, and once those that parse */
} Thoroughness;

/* Applies the stage's passes (of STAGE_MAIN, the tidy ones) until they are dry, asking only the gate, and
 * then builds once. Accepts the result, and says whether there was one. */
bool strategy_chain(Search *search, Stage stage, Thoroughness thoroughness);
/* The same chain from another Program, without any build. Never NULL. */
const Program *chain_unbuilt(Search *search, const Program *program, Stage stage);

/* Tries one pass on the best Program, in the pass's own style. Accepts the result, and says whether there was
 * one. */
bool strategy_run_pass(Search *search, const Pass *pass);
/* The same for a pass of PASS_COMBINE, with idle cores working for those that follow it in its stage. */
bool strategy_run_in_company(Search *search, const PassEntry *entry);
/* The same for an offer on the best Program, which it frees. */
bool strategy_run_offer(Search *search, Offer *offer, PassStyle style);
/* Reports that the pass is at work, and gives its offer on the best Program. */
Offer strategy_begin_pass(Search *search, const Pass *pass);
