#include "oracles/evidence/oracle.h"

#include "oracles/evidence/cuda_errors.h"

unsigned oracle_traits(const Oracle *oracle, const char *error) {
    return oracle->traits | cuda_error_traits(error);
}

ObservedFailure *observed_failures_add(ObservedFailures *failures, const Oracle *oracle, const char *error,
                                       Phase phase) {
    Failure failure = {.error = string_copy(error),
                       .oracle = string_copy(oracle->name),
                       .phase = phase,
                       .operands = oracle->operands,
                       .traits = oracle_traits(oracle, error)};
    array_push(failures, (ObservedFailure){.oracle = oracle, .failure = failure, .order = TRACE_END});
    return array_last(failures);
}

void observed_failures_free(ObservedFailures *failures) {
    array_each (observed, failures) {
        failure_free(&observed->failure);
    }
    array_free(failures);
}
