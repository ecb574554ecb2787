#include "oracles/same_bug/invariants.h"

static char *oracle_reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    const Oracle *oracle = candidate->kept->oracle;
    return oracle->reject_reason ? oracle->reject_reason(candidate, observed) : NULL;
}

/* What only one kind of failure has. */
static const Invariant invariant_of_oracle = {.reject_reason = oracle_reject_reason};

/* By cost: what the first run shows, then further runs, then further builds. */
static const Invariant *const table[] = {
    &invariant_registers, &invariant_values,          &invariant_chain,         &invariant_pointers,
    &invariant_of_oracle, &invariant_device_findings, &invariant_host_findings, &invariant_fills,
    &invariant_waits,     &invariant_control,
};

void invariants_learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    for (size_t index = 0; index < COUNT_OF(table); index++) {
        if (table[index]->learn) {
            table[index]->learn(original, observed, kept);
        }
    }
}

void invariants_confirm(const Evidence *original, const ObservedFailure *observed, Notes *notes) {
    for (size_t index = 0; index < COUNT_OF(table); index++) {
        if (table[index]->confirm) {
            table[index]->confirm(original, observed, notes);
        }
    }
}

char *invariants_reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    char *reason = NULL;
    for (size_t index = 0; !reason && index < COUNT_OF(table); index++) {
        reason = table[index]->reject_reason ? table[index]->reject_reason(candidate, observed) : NULL;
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
