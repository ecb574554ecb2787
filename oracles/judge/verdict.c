#include "oracles/judge/verdict.h"

void verdict_free(Verdict *verdict) {
    free(verdict->detail);
    free(verdict->output);
    json_decref(verdict->saved);
    *verdict = (Verdict){0};
}
