/* Turns PTX that is written as "line\n" "line\n" into one raw string, which the PTX passes can then cut. */
#include "passes/kit/embedded.h"
#include "passes/pass.h"

static void propose(const PassInput *input, Proposals *out) {
    Literals literals = literals_find(input->program, PTX_SIGN);
    array_each (literal, &literals) {
        if (span_is_empty(literal->raw) && strstr(literal->value, ".target")) {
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
