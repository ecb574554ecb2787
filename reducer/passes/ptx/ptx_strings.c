/* Turns PTX that is written as "line\n" "line\n" into one raw string, which the PTX passes can then cut. */
#include "analysis/guard/policy.h"
#include "analysis/ptx/embedded.h"
#include "passes/pass.h"

static void propose(const PassInput *input, Proposals *out) {
    Literals literals = literals_find_ptx(input->program);
    array_each (literal, &literals) {
        if (span_is_empty(literal->raw) &&
            (literal->is_assembly ? policy_cuts_running_ptx(input->failure)
                                  : strstr(literal->value, ".target") != NULL)) {
            proposals_begin(out);
            proposals_replace(out, literal->source, literal->span,
                              literal_spell_raw(&out->arena, literal->value));
        }
    }
    literals_free(&literals);
}

const Pass pass_ptx_strings = {.name = "ptx-strings",
                               .style = PASS_COMBINE,
                               .preserves = PRESERVES_MEANING,
                               .may_grow = true,
                               .propose = propose};
