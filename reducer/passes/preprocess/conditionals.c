/* Replaces an #if group by one of its branches: by the one that is taken, where that can be told,
 * and otherwise by each in turn. So a test of __CUDA_ARCH__ stays only where the failure needs it. */
#include "analysis/text/condition.h"
#include "passes/kit/units.h"
#include "passes/kit/visit.h"

/* NULL if the group is never closed. */
static const Directive *end_of(const Source *source, const Directive *group) {
    while (group && !directive_is(source, group, "endif")) {
        group = group->next_branch;
    }
    return group;
}

/* The #endif stands for no branch at all. */
static Span text_of(const Directive *branch) {
    return (Span){branch->line.end, branch->next_branch ? branch->next_branch->line.start : branch->line.end};
}

/* NULL where that cannot be told. */
static const Directive *taken_branch(Macros *macros, const Source *source, const Directive *branch) {
    for (; branch->next_branch; branch = branch->next_branch) {
        Truth truth = condition_evaluate(macros, source, branch);
        if (truth != TRUTH_FALSE) {
            return truth == TRUTH_TRUE ? branch : NULL;
        }
    }
    return branch;
}

static bool is_empty(const Source *source, const Directive *group) {
    for (; group->next_branch; group = group->next_branch) {
        if (lexical_count(source, text_of(group))) {
            return false;
        }
    }
    return true;
}

static void propose_taken(Macros *macros, const Source *source, const Directive *group, Proposals *out) {
    const Directive *taken =
        is_empty(source, group) ? end_of(source, group) : taken_branch(macros, source, group);
    if (taken) {
        proposals_begin(out);
        proposals_delete(out, source, (Span){group->line.start, text_of(taken).start});
        proposals_delete(out, source, (Span){text_of(taken).end, end_of(source, group)->line.end});
    }
}

static void propose_each(Macros *macros, const Source *source, const Directive *group, Proposals *out) {
    (void)macros;
    Span whole = {group->line.start, end_of(source, group)->line.end};
    bool mentions_side = lexical_has(source, group->line, "__CUDA_ARCH__");
    for (const Directive *branch = group; branch; branch = branch->next_branch) {
        proposals_begin(out);
        proposals_rewrite(out, source, whole);
        proposals_copy(out, source, text_of(branch));
        proposals_write(out, "\n"); /* a deletion would swallow its rivals */
        if (mentions_side && branch == group) {
            proposals_condition(out, "without the test of `__CUDA_ARCH__`");
        }
    }
}

typedef void ProposeGroup(Macros *macros, const Source *source, const Directive *group, Proposals *out);

static void visit_groups(const PassInput *input, ProposeGroup *propose_group, Proposals *out) {
    Macros macros = macros_of(input->program);
    array_each (source, &input->program->sources) {
        Directives directives = visit_is_code(*source) ? directives_of(*source) : (Directives){0};
        const Directive *guard =
            units_has(input->program, *source) ? NULL : directives_guard(*source, &directives);
        array_each (directive, &directives) {
            if (directive != guard && directive_is(*source, directive, "if ifdef ifndef") &&
                end_of(*source, directive)) {
                propose_group(&macros, *source, directive, out);
            }
        }
        array_free(&directives);
    }
    macros_free(&macros);
}

static void propose_settled(const PassInput *input, Proposals *out) {
    visit_groups(input, propose_taken, out);
}

static void propose_open(const PassInput *input, Proposals *out) {
    visit_groups(input, propose_each, out);
}

const Pass pass_settled_conditionals = {
    .name = "settled-conditionals", .style = PASS_TIDY, .propose = propose_settled};
const Pass pass_conditionals = {.name = "conditionals", .propose = propose_open};
