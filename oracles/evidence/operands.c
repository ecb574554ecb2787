#include "oracles/evidence/operands.h"

#include "oracles/evidence/cuda_errors.h"

enum { OPERANDS_OF_LAUNCH = OPERAND_GRID | OPERAND_BLOCK | OPERAND_SHARED | OPERAND_STREAM };

typedef struct ReasonFacts {
    const char *reason;
    unsigned of_launch;
    bool is_of_numbers;
} ReasonFacts;

/* Any other reason may be about any operand. */
static const ReasonFacts reasons[] = {
    {"empty grid", OPERAND_GRID, true},
    {"grid x", OPERAND_GRID, true},
    {"grid y", OPERAND_GRID, true},
    {"grid z", OPERAND_GRID, true},
    {"empty block", OPERAND_BLOCK, true},
    {"threads per block", OPERAND_BLOCK, true},
    {"block z", OPERAND_BLOCK, true},
    {"launch bounds", OPERAND_BLOCK, true},
    {"registers per block", OPERAND_BLOCK, true},
    {"dynamic shared memory", OPERAND_SHARED, true},
    {"destroyed stream", OPERAND_STREAM, false},
    {"null handle", OPERAND_STREAM, false},
    {"destroyed event", 0, false},
    {"destroyed handle", 0, false},
    {"unknown event", 0, false},
    {"unrecorded event", 0, false},
    {"event without timing", 0, false},
    {"null pointer", 0, false},
    {"freed pointer", 0, false},
    {"not an allocation", 0, false},
};

static const ReasonFacts *facts_of(const char *reason) {
    static const ReasonFacts unknown = {NULL, OPERANDS_OF_LAUNCH, true};
    for (size_t index = 0; index < COUNT_OF(reasons); index++) {
        if (string_equal(reasons[index].reason, reason)) {
            return &reasons[index];
        }
    }
    return &unknown;
}

/* The others depend on how the code was built and registered, or on the state of the process. */
static bool is_decided_by_values(int code, const char *reason) {
    if (string_equal(reason, "unregistered kernel") || code == CODE_NOT_INITIALIZED ||
        code == CODE_UNLOADING || code == CODE_INVALID_CONTEXT || code == CODE_CONTEXT_DESTROYED) {
        return false;
    }
    return cuda_error_class(code) == ERROR_OF_CALL || code == CODE_INVALID_SYMBOL;
}

unsigned operands_of_call(int code, const char *call, const char *reason) {
    if (!call || !is_decided_by_values(code, reason)) {
        return 0;
    }
    return string_ends(call, "LaunchKernel") ? facts_of(reason)->of_launch : OPERANDS_OF_CALL;
}

bool operands_are_numbers(int code, const char *reason) {
    return code != CODE_INVALID_SYMBOL && facts_of(reason)->is_of_numbers;
}
