/* Works the cause out before the first cut: records the values behind the failure in one instrumented run,
 * and marks the text that must stay. */
#pragma once

#include "analysis/analysis.h"
#include "reduction/subject.h"

typedef struct KeptCause {
    const Program *program; /* the Subject's, with its marks; see analysis/instrument/unfolding.h too */
    json_t *recorded;       /* as in analysis/cause/recording.h; may be NULL */
    Strings constants;      /* the names of the values at which the tracing ended */
    Guard guard;            /* the failure's, or none where the marks do its job */
    bool is_partial;        /* the tracing ended at values that the project computes or reads */
    bool is_bare;           /* it ended there at once */
} KeptCause;

/* The values are kept in the `state` folder, so that a resumed reduction needs no second run. */
KeptCause kept_cause_find(Setup *setup, const Subject *subject, Analyzer *analyzer, const char *state,
                          const Cancel *cancel);
void kept_cause_free(KeptCause *cause);

/* Whether the Program still has text of a cause. */
bool kept_cause_is_in(const KeptCause *cause, const Program *program);
/* Those of the constants that it has. The caller frees the list. */
Strings kept_cause_constants_in(const KeptCause *cause, const Program *program);
