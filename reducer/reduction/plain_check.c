#include "reduction/plain_check.h"

#include <pthread.h>

#include "base/map.h"
#include "program/variables.h"
#include "reduction/inherited.h"
#include "report/report.h"

struct PlainCheck {
    const Setup *setup;
    const Subject *subject;
    pthread_mutex_t lock;
    Map verified;
    char *complaint;
    Strings build_variables; /* the names of those that builds have turned out to need */
};

PlainCheck *plain_check_new(const Setup *setup, const Subject *subject) {
    PlainCheck *check = memory_new(sizeof *check);
    check->setup = setup;
    check->subject = subject;
    pthread_mutex_init(&check->lock, NULL);
    return check;
}

static void delete_verified(void *entry) {
    Verified *verified = entry;
    program_release(verified->reproducer);
    verdict_free(&verified->verdict);
    free(verified);
}

void plain_check_delete(PlainCheck *check) {
    map_free(&check->verified, delete_verified);
    pthread_mutex_destroy(&check->lock);
    free(check->complaint);
    strings_free(&check->build_variables);
    free(check);
}

/* Takes the reproducer and the verdict. */
static void remember(PlainCheck *check, const Program *program, Verified verified) {
    Verified *entry = memory_new(sizeof *entry);
    *entry = verified;
    pthread_mutex_lock(&check->lock);
    if (verified.verdict.ruling == RULED_SAME && !plain_check_find(check, program)) {
        map_put(&check->verified, hash_name(program->hash).text, entry);
    } else {
        if (verified.verdict.detail || verified.verdict.ruling == RULED_PASSES) {
            string_set(&check->complaint,
                       string_copy(verified.verdict.detail ? verified.verdict.detail : "it passes"));
        }
        delete_verified(entry);
    }
    pthread_mutex_unlock(&check->lock);
}

typedef struct PlainForm {
    bool folded, scrubbed;
} PlainForm;

/* The neatest first. */
static const PlainForm forms[] = {{true, true}, {false, true}, {true, false}, {false, false}};

/* The check of one Program. */
typedef struct PlainAttempt {
    PlainCheck *check;
    const Program *program;
    char *patch, *repaired_lines;
    Strings tried; /* forms that come out the same are run once */
    const Cancel *cancel;
} PlainAttempt;

static void conceal(const Program *program, Verdict *verdict) {
    Strings variables = variables_private(program);
    if (verdict->output) {
        string_set(&verdict->output, variables_conceal(&variables, verdict->output));
    }
    if (verdict->detail) {
        string_set(&verdict->detail, variables_conceal(&variables, verdict->detail));
    }
    strings_free(&variables);
}

/* With these further variables from cured's environment. False if that very reproducer was run before. */
static bool run_form(PlainAttempt *attempt, PlainForm form, const Strings *names, Verified *out) {
    const Setup *setup = attempt->check->setup;
    const Subject *subject = attempt->check->subject;
    Recipe recipe = recipe_copy(&attempt->program->recipe);
    array_each (name, names) {
        strings_add_new(&recipe.inherited, *name);
    }
    const Program *program = program_with_recipe(attempt->program, recipe);
    Error error = {0};
    *out = (Verified){reproducer_new(program,
                                     &(ReproducerOptions){.failure = &subject->failure,
                                                          .goal = judge_goal(subject->judge),
                                                          .control_patch = attempt->patch,
                                                          .repaired_lines = attempt->repaired_lines,
                                                          .project = subject->project,
                                                          .scratch = setup->scratch,
                                                          .anonymized = setup->options->anonymize,
                                                          .folded = form.folded,
                                                          .scrubbed = form.scrubbed},
                                     &error),
                      {.ruling = RULED_BROKEN}};
    out->verdict.detail = error.message;
    bool is_new = out->reproducer && strings_add_new(&attempt->tried, hash_name(out->reproducer->hash).text);
    if (is_new) {
        out->verdict = judge_reproducer(subject->judge, out->reproducer, attempt->cancel);
        conceal(program, &out->verdict);
    }
    program_release(program);
    return is_new;
}

static Verdict run_forms(PlainAttempt *attempt, const Strings *names) {
    Verdict last = {.ruling = RULED_BROKEN};
    for (size_t i = 0; i < COUNT_OF(forms) && last.ruling != RULED_SAME && last.ruling != RULED_NOTHING;
         i++) {
        Verified verified;
        if (run_form(attempt, forms[i], names, &verified)) {
            last.ruling = verified.verdict.ruling;
            string_set(&last.detail, string_copy(verified.verdict.detail));
        }
        remember(attempt->check, attempt->program, verified);
    }
    return last;
}

static bool holds_with(void *context, const Strings *names) {
    Verified verified;
    run_form(context, forms[COUNT_OF(forms) - 1], names, &verified);
    bool same = verified.verdict.ruling == RULED_SAME;
    program_release(verified.reproducer);
    verdict_free(&verified.verdict);
    return same;
}

/* The search builds in the user's environment, where a compiler's wrapper may find its settings. */
static bool may_lack_variables(const PlainAttempt *attempt, Ruling ruling) {
    const Failure *failure = &attempt->check->subject->failure;
    bool was_not_sealed = !attempt->program->recipe.is_sealed;
    return ruling == RULED_BROKEN ||
           (failure->repeats <= 1 &&
            (ruling == RULED_PASSES || (ruling == RULED_DIFFERENT && was_not_sealed)));
}

/* Replaces `names` if other variables mend the check. */
static bool find_build_variables(PlainAttempt *attempt, Strings *names) {
    Strings all = inherited_names();
    for (size_t i = all.count; i-- > 0;) {
        const char *value = getenv(all.items[i]);
        if (!value || !*value || string_among(all.items[i], variables_restated) ||
            strings_have(&attempt->program->recipe.inherited, all.items[i])) {
            strings_remove(&all, i);
        }
    }
    bool mends = holds_with(attempt, &all);
    if (mends) {
        inherited_narrow(&all, holds_with, attempt);
    }
    if (!mends || cancel_is_raised(attempt->cancel)) { /* what is left then has not been tried */
        strings_free(&all);
        return false;
    }
    strings_free(names);
    *names = all;
    PlainCheck *check = attempt->check;
    pthread_mutex_lock(&check->lock);
    strings_free(&check->build_variables);
    check->build_variables = strings_copy(names);
    pthread_mutex_unlock(&check->lock);
    return true;
}

static Verdict rule(void *context, const Program *program, const Cancel *cancel) {
    PlainCheck *check = context;
    pthread_mutex_lock(&check->lock);
    bool is_known = plain_check_find(check, program) != NULL;
    Strings names = is_known ? (Strings){0} : strings_copy(&check->build_variables);
    pthread_mutex_unlock(&check->lock);
    if (is_known) {
        return (Verdict){.ruling = RULED_SAME};
    }
    PlainAttempt attempt = {check,
                            program,
                            judge_control_patch(check->subject->judge, program),
                            judge_repaired_lines(check->subject->judge, program, cancel),
                            {0},
                            cancel};
    Verdict verdict = run_forms(&attempt, &names);
    if (may_lack_variables(&attempt, verdict.ruling) && find_build_variables(&attempt, &names)) {
        verdict_free(&verdict);
        strings_free(&attempt.tried);
        verdict = run_forms(&attempt, &names);
    }
    if (verdict.ruling != RULED_SAME && cancel_is_raised(cancel)) {
        verdict.ruling = RULED_NOTHING;
    }
    strings_free(&attempt.tried);
    free(attempt.patch);
    free(attempt.repaired_lines);
    strings_free(&names);
    return verdict;
}

Checker plain_check_checker(PlainCheck *check) {
    return (Checker){rule, check};
}

const Verified *plain_check_find(const PlainCheck *check, const Program *program) {
    return map_get(&check->verified, hash_name(program->hash).text);
}

const char *plain_check_complaint(const PlainCheck *check) {
    return check->complaint;
}
