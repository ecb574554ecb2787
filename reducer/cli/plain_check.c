#include "cli/plain_check.h"

#include <pthread.h>

#include "base/map.h"
#include "report/report.h"

struct PlainCheck {
    const Setup *setup;
    const Subject *subject;
    pthread_mutex_t lock;
    Map verified;
    char *complaint;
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
            string_set(&check->complaint, string_copy(verified.verdict.detail ? verified.verdict.detail : "it passes"));
        }
        delete_verified(entry);
    }
    pthread_mutex_unlock(&check->lock);
}

/* The neatest form first. Forms that come out the same are run once. */
static Verdict rule(void *context, const Program *program, const Cancel *cancel) {
    static const struct {
        bool folded, scrubbed;
    } forms[] = {{true, true}, {false, true}, {true, false}, {false, false}};
    PlainCheck *check = context;
    const Subject *subject = check->subject;
    pthread_mutex_lock(&check->lock);
    bool is_known = plain_check_find(check, program) != NULL;
    pthread_mutex_unlock(&check->lock);
    if (is_known) {
        return (Verdict){.ruling = RULED_SAME};
    }
    char *patch = judge_control_patch(subject->judge, program);
    Strings tried = {0};
    Verdict last = {.ruling = RULED_BROKEN};
    for (size_t i = 0; i < COUNT_OF(forms) && last.ruling != RULED_SAME && last.ruling != RULED_NOTHING;
         i++) {
        Error error = {0};
        Verified verified = {reproducer_new(program,
                                            &(ReproducerOptions){.failure = &subject->failure,
                                                                 .goal = &check->setup->options->goal,
                                                                 .control_patch = patch,
                                                                 .project = subject->project,
                                                                 .scratch = check->setup->scratch,
                                                                 .folded = forms[i].folded,
                                                                 .scrubbed = forms[i].scrubbed},
                                            &error),
                             {.ruling = RULED_BROKEN}};
        verified.verdict.detail = error.message;
        if (verified.reproducer && strings_add_new(&tried, hash_name(verified.reproducer->hash).text)) {
            verified.verdict = judge_reproducer(subject->judge, verified.reproducer, cancel);
            last.ruling = verified.verdict.ruling;
            string_set(&last.detail, string_copy(verified.verdict.detail));
        }
        remember(check, program, verified);
    }
    strings_free(&tried);
    free(patch);
    return last;
}

Referee plain_check_referee(PlainCheck *check) {
    return (Referee){rule, check};
}

const Verified *plain_check_find(const PlainCheck *check, const Program *program) {
    return map_get(&check->verified, hash_name(program->hash).text);
}

const char *plain_check_complaint(const PlainCheck *check) {
    return check->complaint;
}
