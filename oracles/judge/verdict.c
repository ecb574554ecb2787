#include "oracles/judge/verdict.h"

void verdict_free(Verdict *verdict) {
    free(verdict->detail);
    free(verdict->output);
    strings_free(&verdict->checked);
    json_decref(verdict->saved);
    *verdict = (Verdict){0};
}
