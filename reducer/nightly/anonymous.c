#include "nightly/anonymous.h"

#define SEE_THE_LOG "--anonymize leaves out the details; cured has printed them"

static const char *number_of(Night *copy, Map *numbers, const char *test) {
    if (!map_has(numbers, test)) {
        map_put(numbers, test, (void *)arena_format(&copy->arena, "test %zu", numbers->entries.count + 1));
    }
    return map_get(numbers, test);
}

/* The notes of these two kinds may quote git. */
static Blame copy_blame(const Blame *blame) {
    bool may_quote = blame->kind == BLAME_UNKNOWN || blame->kind == BLAME_RANGE;
    Blame copy = {.kind = blame->kind, .note = may_quote && blame->note ? SEE_THE_LOG : blame->note};
    array_each (commit, &blame->suspects) {
        array_push(&copy.suspects, {.id = commit->id, .date = commit->date});
    }
    return copy;
}

static Bug *copy_bug(Night *copy, Map *numbers, const Bug *bug) {
    Bug *to = night_add_bug(copy, bug->id);
    const char *error = bug->identity.error, *call = bug->identity.call;
    to->identity = (Identity){.error = error, .call = call};
    to->title = call ? arena_format(&copy->arena, "%s, from %s", error, call) : error;
    to->blame = copy_blame(&bug->blame);
    to->reproducer = bug->reproducer;
    to->reproducer.files = bug->reproducer.files ? program_retain(bug->reproducer.files) : NULL;
    to->reduced = bug->reduced;
    to->note = bug->note ? SEE_THE_LOG : NULL;
    array_each (test, &bug->tests) {
        strings_add(&to->tests, number_of(copy, numbers, *test));
    }
    array_each (point, &bug->curve) {
        array_push(&to->curve, *point);
    }
    array_each (record, &bug->records) {
        array_push(&to->records, *record);
    }
    return to;
}

Night anonymous_night(const Night *night) {
    Night copy = {.project = "project",
                  .stamp = night->stamp,
                  .anonymized = true,
                  .trouble =
                      night->trouble ? "the night is unfinished, or could not run; " SEE_THE_LOG : NULL,
                  .seconds = night->seconds};
    Map numbers = {0}, bugs = {0};
    array_each (stamp, &night->earlier) {
        array_push(&copy.earlier, *stamp);
    }
    array_each (test, &night->tests) {
        number_of(&copy, &numbers, test->name);
    }
    array_each (bug, &night->bugs) {
        map_put(&bugs, (*bug)->id, copy_bug(&copy, &numbers, *bug));
    }
    array_each (test, &night->tests) {
        array_push(&copy.tests, {.name = number_of(&copy, &numbers, test->name),
                                 .result = test->result,
                                 .detail = test->detail && !test->bug ? SEE_THE_LOG : NULL,
                                 .seconds = test->seconds,
                                 .bug = test->bug ? map_get(&bugs, test->bug->id) : NULL});
    }
    map_free(&bugs, NULL);
    map_free(&numbers, NULL);
    return copy;
}

void anonymous_result(json_t *result) {
    static const char *const harmless[] = {"schema",  "version",    "status",    "error",   "gpu",
                                           "machine", "before",     "after",     "seconds", "candidates",
                                           "flaky",   "anonymized", "libraries", "archive", "files",
                                           "stats",   NULL};
    for (void *member = json_object_iter(result); member; member = json_object_iter_next(result, member)) {
        if (!string_among(json_object_iter_key(member), harmless)) {
            json_object_iter_set_new(result, member, json_null());
        }
    }
}
