#include "search/propose.h"

#include "analysis/guard/policy.h"
#include "base/bounded.h"

/* The slowest pass takes a few seconds on 500,000 tokens. */
static const double default_pass_seconds = 60;

/* It outlives the Search where the pass is given up, so it holds nothing of that. */
typedef struct PassQuestion {
    const Pass *pass;
    PassInput input;
    bool code_is_fixed;
    Proposals *answer;
} PassQuestion;

static bool is_forbidden(const PassQuestion *question, const Proposal *proposal) {
    const PassInput *input = &question->input;
    Preserves promised = question->pass->preserves;
    EditGroup group = {proposal->edits.items, proposal->edits.count,
                       proposal->preserves > promised ? proposal->preserves : promised};
    return (question->code_is_fixed && policy_touches_code(input->program, group)) ||
           !policy_allows(input->analysis, input->failure, group);
}

static void answer(void *context) {
    PassQuestion *question = context;
    question->pass->propose(&question->input, question->answer);
    array_each (proposal, &question->answer->list) {
        if (is_forbidden(question, proposal)) {
            proposal->edits.count = 0;
        }
        proposal->needs_whole_check = policy_needs_whole_check(
            question->input.program, question->input.failure, proposal->edits.items, proposal->edits.count);
    }
}

Proposals *propose(Search *search, Base *base, const Pass *pass, bool presenting, const Cancel *cancel) {
    const SearchOptions *options = &search->options;
    Proposals *proposals = memory_new(sizeof *proposals);
    PassQuestion *question = memory_new(sizeof *question);
    *question =
        (PassQuestion){pass,
                       {base->program, base->analysis, options->failure, options->machine, options->deep,
                        options->coverage, options->recorded, options->device_coverage},
                       options->code_is_fixed && !presenting,
                       proposals};
    if (!bounded_run(answer, question,
                     options->pass_seconds > 0 ? options->pass_seconds : default_pass_seconds, cancel)) {
        search->left_work_running = true;
        *base = base_new(search, base->program);
        return NULL;
    }
    free(question);
    return proposals;
}

void proposals_delete_all(Proposals *proposals) {
    if (proposals) {
        proposals_free(proposals);
    }
    free(proposals);
}
