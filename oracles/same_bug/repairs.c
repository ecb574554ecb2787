/* Under a repair, the repaired program says what is right. So it must stay as sound as it was in the project,
 * and each other change that mended the project must mend a candidate too: any of them may be the real fix.
 * The two programs differ so little that compute-sanitizer sees the other only in audits. */
#include "oracles/same_bug/repairs.h"

#include <sys/param.h>

#include "oracles/control/control.h"
#include "oracles/control/patch.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/injected/probe/events.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/sanitizer_finding.h"
#include "oracles/same_bug/cure.h"
#include "oracles/same_bug/invariant.h"
#include "program/lexical.h"

/* The further repairs follow the last. */
typedef enum RepairTest {
    REPAIRED_IN_BOUNDS,
    REPAIRED_INITIALIZED,
    REPAIRED_WITHOUT_RACE,
    REPAIRED_WHATEVER_MEMORY_HOLDS,
    UNREPAIRED_WHATEVER_MEMORY_HOLDS,
    OTHER_REPAIR,
} RepairTest;

static const char *const complaints[] = {
    [REPAIRED_IN_BOUNDS] = "makes an invalid memory access once it is repaired",
    [REPAIRED_INITIALIZED] = "reads memory that nothing wrote once it is repaired",
    [REPAIRED_WITHOUT_RACE] = "has a race once it is repaired",
    [REPAIRED_WHATEVER_MEMORY_HOLDS] = "depends on fresh memory once it is repaired",
    [UNREPAIRED_WHATEVER_MEMORY_HOLDS] = "depends on fresh memory",
    [OTHER_REPAIR] = "is not mended by each change that mends the project",
};

typedef struct RepairTests {
    unsigned wanted; /* a bit for each */
    bool have_failed[OTHER_REPAIR + MOST_REPAIRS];
} RepairTests;

static bool has_shared_memory(const Program *program) {
    bool has = false;
    array_each (source, &program->sources) {
        has = has ||
              ((*source)->kind != SOURCE_DATA && (*source)->text && lexical_mentions(*source, "__shared__"));
    }
    return has;
}

static bool is_clean(Evidence *evidence, const Oracle *tool) {
    return sanitizer_finds(evidence, sanitizer_tool_of(tool), tool) == ANSWER_NO;
}

/* Without the project's check, the wrong result too must be one that the code works out. All other runs have
 * zeros. */
static bool is_alike_when_filled(Evidence *evidence, bool is_repaired) {
    Request request = evidence->request;
    Strings environment = request.environment ? strings_copy(request.environment) : (Strings){0};
    strings_add(&environment, EVENTS_FILL_WITH_PATTERN);
    request.environment = &environment;
    bool is = true;
    if (is_repaired) {
        is = cure_passes(evidence, request);
    } else {
        Evidence filled = evidence_further(evidence, INPUT_CANDIDATE, request);
        char *lines = control_compared_output(&filled), *usual = control_compared_output(evidence);
        is = string_equal(lines, usual);
        free(lines);
        free(usual);
        evidence_free(&filled);
    }
    strings_free(&environment);
    return is;
}

static bool holds(Evidence *evidence, RepairTest test) {
    switch (test) {
    case REPAIRED_IN_BOUNDS:
        return is_clean(evidence, &oracle_memcheck);
    case REPAIRED_INITIALIZED:
        return is_clean(evidence, &oracle_initcheck);
    case REPAIRED_WITHOUT_RACE:
        return !has_shared_memory(evidence->request.program) || is_clean(evidence, &oracle_race);
    case REPAIRED_WHATEVER_MEMORY_HOLDS:
    case UNREPAIRED_WHATEVER_MEMORY_HOLDS:
        return is_alike_when_filled(evidence, test == REPAIRED_WHATEVER_MEMORY_HOLDS);
    default:
        return cure_passes(evidence, evidence->request);
    }
}

static void run_test(Evidence *evidence, size_t test, void *context) {
    RepairTests *tests = context;
    const Strings *repairs = &evidence->context->goal->control.repairs;
    if (!(tests->wanted & 1U << test)) {
        return;
    }
    const Program *program = evidence->request.program;
    program = test == UNREPAIRED_WHATEVER_MEMORY_HOLDS
                  ? program_retain(program)
                  : patch_apply(repairs->items[test < OTHER_REPAIR ? 0 : test - OTHER_REPAIR + 1], program);
    evidence->request.program = program;
    tests->have_failed[test] = !program || !holds(evidence, (RepairTest)MIN(test, OTHER_REPAIR));
    program_release(program);
}

/* Gives those that have failed. */
static unsigned run_tests(Evidence *evidence, unsigned wanted) {
    RepairTests tests = {.wanted = wanted};
    size_t count = OTHER_REPAIR + evidence->context->goal->control.repairs.count - 1;
    unsigned failed = 0;
    if (evidence->context->goal->control.is_compared) {
        control_expected(evidence);
    }
    evidence_ask_at_once(evidence, count, run_test, &tests);
    for (size_t test = 0; test < count; test++) {
        failed |= (unsigned)tests.have_failed[test] << test;
    }
    return failed;
}

bool repairs_agree(Evidence *evidence) {
    return evidence->context->goal->control.repairs.count < 2 || !run_tests(evidence, ~0U << OTHER_REPAIR);
}

bool repairs_compare_fills(const Reference *kept) {
    return kept->notes.repair_tests & 1U << UNREPAIRED_WHATEVER_MEMORY_HOLDS;
}

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    size_t count = original->context->goal->control.repairs.count;
    (void)observed;
    if (count) {
        strings_add_new(&kept->flags, SANITIZER_BUILD_FLAG);
        unsigned all = (1u << (OTHER_REPAIR + count - 1)) - 1;
        all &= original->context->goal->control.is_compared ? ~0U : ~(1U << UNREPAIRED_WHATEVER_MEMORY_HOLDS);
        kept->notes.repair_tests = all & ~run_tests(original, all);
    }
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    unsigned wanted = candidate->is_glance || candidate->is_audited ? 0 : candidate->kept->notes.repair_tests;
    unsigned failed = wanted ? run_tests(candidate, wanted) : 0;
    (void)observed;
    return failed ? string_copy(complaints[MIN(__builtin_ctz(failed), OTHER_REPAIR)]) : NULL;
}

static void claim(const Comparison *comparison, Strings *claims) {
    if (comparison->kept->notes.repair_tests >> OTHER_REPAIR) {
        strings_add(claims, "other changes that mend the project mend it too");
    }
}

const Invariant invariant_repairs = {.learn = learn, .reject_reason = reject_reason, .claim = claim};
