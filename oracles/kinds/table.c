#include "oracles/kinds/table.h"

#include <strings.h>

#include "oracles/evidence/cuda_errors.h"
#include "oracles/kinds/host_signal.h"

static const Oracle *const oracle_table[] = {
#define ORACLE(name) &oracle_##name,
#include "oracles/kinds/table.def"
    NULL,
};

const Oracle *oracle_named(const char *name) {
    const Oracle *const *oracle = oracle_table;
    while (*oracle && !string_equal((*oracle)->name, name)) {
        oracle++;
    }
    return *oracle;
}

const Oracle *oracle_for_spelling(const char *spelling, int *code) {
    *code = 0;
    for (const Oracle *const *oracle = oracle_table; *oracle; oracle++) {
        for (const char *const *own = (*oracle)->spellings; own && *own; own++) {
            if (strcasecmp(*own, spelling) == 0) {
                return *oracle;
            }
        }
    }
    const CudaError *error = cuda_error_find(spelling);
    if (!error) {
        return signal_for_spelling(spelling) ? &oracle_signal : NULL;
    }
    *code = error->code;
    return cuda_error_class(error->code) == ERROR_OF_KERNEL ? &oracle_kernel_fault : &oracle_cuda_error;
}

char *oracle_nearest_spelling(const char *spelling) {
    Strings known = {0};
    for (const Oracle *const *oracle = oracle_table; *oracle; oracle++) {
        for (const char *const *own = (*oracle)->spellings; own && *own; own++) {
            strings_add(&known, *own);
        }
    }
    cuda_error_spellings(&known);
    char *nearest = NULL;
    size_t least = 2 + strlen(spelling) / 4;
    array_each (name, &known) {
        /* A part of a name is nearer to it than its distance says. */
        size_t distance = string_distance(spelling, *name);
        distance = strlen(spelling) > 3 && strcasestr(*name, spelling) ? distance / 4 : distance;
        if (distance < least) {
            least = distance;
            string_set(&nearest, string_copy(*name));
        }
    }
    strings_free(&known);
    return nearest;
}

char *oracle_short_name(const char *error) {
    int code = 0;
    const Oracle *oracle = oracle_for_spelling(error, &code);
    if (code) {
        return cuda_error_short_name(cuda_error_find(error));
    }
    return string_copy(oracle ? oracle->spellings[0] : error);
}

ObservedFailures oracles_find(Evidence *evidence, const Oracle *sought) {
    Trial trial = sought ? sought->trial : TRIAL_RUN;
    ObservedFailures failures = {0};
    for (const Oracle *const *oracle = oracle_table; *oracle; oracle++) {
        if (*oracle == sought || ((*oracle)->trial == trial && (*oracle)->attention == WATCHED_ALWAYS)) {
            (*oracle)->find(evidence, &failures);
        }
    }
    return failures;
}

void oracles_add(Evidence *evidence, Attention attention, ObservedFailures *out) {
    for (const Oracle *const *oracle = oracle_table; *oracle; oracle++) {
        if ((*oracle)->trial == TRIAL_RUN && (*oracle)->attention == attention) {
            (*oracle)->find(evidence, out);
        }
    }
}
