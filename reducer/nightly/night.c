#include "nightly/night.h"

enum { NIGHTS_SHOWN_AS_FIXED = 14 };

const char *const test_result_names[] = {[TEST_PASSED] = "passed",
                                         [TEST_FAILED] = "failed",
                                         [TEST_SKIPPED] = "skipped",
                                         [TEST_UNDECIDED] = "undecided"};
const char *const bug_status_names[] = {[BUG_NEW] = "new",
                                        [BUG_RETURNED] = "returned",
                                        [BUG_STILL_FAILING] = "still-failing",
                                        [BUG_UNCONFIRMED] = "unconfirmed",
                                        [BUG_FIXED] = "fixed"};
const char *const bug_status_labels[] = {[BUG_NEW] = "new",
                                         [BUG_RETURNED] = "returned",
                                         [BUG_STILL_FAILING] = "still failing",
                                         [BUG_UNCONFIRMED] = "unconfirmed",
                                         [BUG_FIXED] = "fixed"};
const char *const blame_kind_names[] = {
    [BLAME_UNKNOWN] = "unknown",       [BLAME_COMMIT] = "commit",           [BLAME_RANGE] = "range",
    [BLAME_UNFINISHED] = "unfinished", [BLAME_UNCOMMITTED] = "uncommitted", [BLAME_OUTSIDE] = "outside"};

const char *night_keep(Night *night, char *string) {
    const char *kept = arena_string(&night->arena, string);
    free(string);
    return kept;
}

Bug *night_add_bug(Night *night, const char *id) {
    Bug *bug = arena_new(&night->arena, sizeof *bug);
    bug->id = arena_string(&night->arena, id);
    array_push(&night->bugs, bug);
    return bug;
}

size_t night_group(Night *night, const Identity *identity) {
    for (size_t i = 0; i < night->groups.count; i++) {
        if (identity_equal(&night->groups.items[i].identity, identity)) {
            return i;
        }
    }
    array_push(&night->groups, (Group){.identity = *identity});
    return night->groups.count - 1;
}

void night_forget(Night *night) {
    array_each (item, &night->bugs) {
        Bug *bug = *item;
        strings_free(&bug->tests);
        array_free(&bug->blame.suspects);
        array_free(&bug->records);
        array_free(&bug->curve);
        program_release(bug->reproducer.files);
    }
    array_free(&night->bugs);
    array_free(&night->earlier);
}

void night_free(Night *night) {
    night_forget(night);
    array_each (group, &night->groups) {
        strings_free(&group->tests);
    }
    array_free(&night->groups);
    array_free(&night->tests);
    map_free(&night->labels, NULL);
    map_free(&night->withheld, NULL);
    arena_free(&night->arena);
    *night = (Night){0};
}

const char *night_label(const Night *night, const char *test) {
    const char *label = map_get(&night->labels, test);
    return label ? label : test;
}

const Stamp *night_stamp(const Night *night, long number) {
    array_each (stamp, &night->earlier) {
        if (stamp->number == number) {
            return stamp;
        }
    }
    return number == night->stamp.number ? &night->stamp : NULL;
}

size_t night_count_tests(const Night *night, TestResult result) {
    size_t count = 0;
    array_each (test, &night->tests) {
        count += test->result == result;
    }
    return count;
}

size_t night_count_bugs(const Night *night, BugStatus status) {
    size_t count = 0;
    array_each (bug, &night->bugs) {
        count += bug_status(*bug) == status && array_last(&(*bug)->records)->night == night->stamp.number;
    }
    return count;
}

bool night_has_news(const Night *night) {
    return night_count_bugs(night, BUG_NEW) + night_count_bugs(night, BUG_RETURNED) > 0;
}

bool night_shows(const Night *night, const Bug *bug) {
    return night->stamp.number - array_last(&bug->records)->night < NIGHTS_SHOWN_AS_FIXED;
}

BugStatus bug_status(const Bug *bug) {
    return array_last(&bug->records)->status;
}

long bug_last_seen(const Bug *bug) {
    long seen = 0;
    array_each (record, &bug->records) {
        seen = record->status <= BUG_STILL_FAILING ? record->night : seen;
    }
    return seen;
}
