#include "search/propose.h"

#include "analysis/guard/build_cause.h"
#include "analysis/text/allocations.h"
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
    const Pass *pass = question->pass;
    const PassInput *input = &question->input;
    const Failure *failure = input->failure;
    bool keeps_effects = pass->keeps_effects || proposal->keeps_effects;
    array_each (edit, &proposal->edits) {
        const Source *source =
            edit->kind <= EDIT_REMOVE_FILE ? program_source(input->program, edit->path) : NULL;
        if (!source || source->kind != SOURCE_CODE) {
            continue;
        }
        Span span = edit->kind == EDIT_REPLACE ? edit->span : (Span){0, (uint32_t)source->size};
        if (question->code_is_fixed) {
            return true;
        }
        bool runs = failure->phase == PHASE_HOST || failure->phase == PHASE_KERNEL;
        if (runs && !pass->keeps_meaning && !keeps_effects && allocations_size_holds(source, span)) {
            return true;
        }
        bool is_let_through = pass->keeps_meaning || (keeps_effects && failure->guard != GUARD_KERNEL);
        if (failure->guard == GUARD_CAUSE && !pass->keeps_meaning) {
            /* What keeps effects puts values in the place of names, and the names are the cause. */
            is_let_through = !keeps_effects && !cause_is_altered(input->analysis, failure, source, edit);
        }
        if (!is_let_through && failure->guard != GUARD_NONE &&
            analysis_is_guarded(input->analysis, failure, source, span)) {
            return true;
        }
    }
    return false;
}

static void answer(void *context) {
    PassQuestion *question = context;
    question->pass->propose(&question->input, question->answer);
    array_each (proposal, &question->answer->list) {
        if (is_forbidden(question, proposal)) {
            proposal->edits.count = 0;
        }
    }
}

Proposals *propose(Search *search, Base *base, const Pass *pass, bool presenting, const Cancel *cancel) {
    const SearchOptions *options = &search->options;
    Proposals *proposals = memory_new(sizeof *proposals);
    PassQuestion *question = memory_new(sizeof *question);
    *question = (PassQuestion){
        pass,
        {base->program, base->analysis, options->failure, options->machine, options->deep, options->coverage},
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
