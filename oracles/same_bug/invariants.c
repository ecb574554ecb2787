#include "oracles/same_bug/invariants.h"

#include <pthread.h>

static char *oracle_reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    const Oracle *oracle = candidate->kept->oracle;
    return oracle->reject_reason ? oracle->reject_reason(candidate, observed) : NULL;
}

/* What only one kind of failure has. */
static const Invariant invariant_of_oracle = {.reject_reason = oracle_reject_reason};

/* What the first run shows; then what may take further runs and builds, which is asked at once. */
static const Invariant *const table[] = {
    &invariant_registers, &invariant_values,    &invariant_chain,           &invariant_pointers,
    &invariant_assertion, &invariant_bad_value, &invariant_host_findings,   &invariant_fills,
    &invariant_waits,     &invariant_of_oracle, &invariant_device_findings, &invariant_control,
    &invariant_cure,      &invariant_repairs,   &invariant_story,
};
enum { DEAR_COUNT = 6, CHEAP_COUNT = COUNT_OF(table) - DEAR_COUNT };

void invariants_learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    for (size_t index = 0; index < COUNT_OF(table); index++) {
        if (table[index]->learn) {
            table[index]->learn(original, observed, kept);
        }
    }
}

void invariants_confirm(const Evidence *original, const ObservedFailure *observed, Notes *notes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    for (size_t index = 0; index < COUNT_OF(table); index++) {
        if (table[index]->confirm) {
            table[index]->confirm(original, observed, notes);
        }
    }
    pthread_mutex_unlock(&lock);
}

typedef struct DearReasons {
    const ObservedFailure *observed;
    char *of[DEAR_COUNT];
} DearReasons;

static void ask_dear(Evidence *candidate, size_t index, void *context) {
    DearReasons *reasons = context;
    reasons->of[index] = table[CHEAP_COUNT + index]->reject_reason(candidate, reasons->observed);
}

char *invariants_reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    char *reason = NULL;
    for (size_t index = 0; !reason && index < CHEAP_COUNT; index++) {
        reason = table[index]->reject_reason ? table[index]->reject_reason(candidate, observed) : NULL;
    }
    DearReasons dear = {.observed = observed};
    if (!reason) {
        evidence_ask_at_once(candidate, DEAR_COUNT, ask_dear, &dear);
    }
    for (size_t index = DEAR_COUNT; index-- > 0;) {
        if (dear.of[index]) {
            string_set(&reason, dear.of[index]);
        }
    }
    return reason;
}

char *invariants_audit_reason(const Comparison *comparison) {
    char *reason = NULL;
    for (size_t index = 0; !reason && index < COUNT_OF(table); index++) {
        reason = table[index]->audit_reason ? table[index]->audit_reason(comparison) : NULL;
    }
    return reason;
}

Strings invariants_claims(const Comparison *comparison) {
    Strings claims = {0};
    for (size_t index = 0; index < COUNT_OF(table); index++) {
        if (table[index]->claim) {
            table[index]->claim(comparison, &claims);
        }
    }
    return claims;
}
