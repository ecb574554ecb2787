/* Decides which of tonight's failures are known bugs, and what became of the others. */
#include "nightly/night.h"

static bool is_settled(const Night *night, const Bug *bug) {
    return array_last(&bug->records)->night == night->stamp.number;
}

static bool shares_a_test(const Group *group, const Bug *bug) {
    array_each (test, &group->tests) {
        if (strings_have(&bug->tests, *test)) {
            return true;
        }
    }
    return false;
}

/* 0 if the group is not that bug. Code that was moved or edited counts only while the same test goes on
 * failing: a doubt must not hide a new bug. */
static uint64_t fitness(const Group *group, const Bug *bug) {
    Likeness likeness = identity_likeness(&group->identity, &bug->identity);
    bool is_open = bug_status(bug) != BUG_FIXED, shares = shares_a_test(group, bug);
    if (likeness == LIKE_NOT || (likeness != LIKE_SAME && !(is_open && shares))) {
        return 0;
    }
    uint32_t distance = (uint32_t)llabs((long long)group->identity.line - bug->identity.line);
    return (uint64_t)(4 * likeness + 2 * shares + is_open) << 32 | (UINT32_MAX - distance);
}

static void assign(Night *night, Group *group, Bug *bug, BugStatus status) {
    group->bug = bug;
    bug->identity = group->identity;
    bug->title = group->title;
    bug->cause = group->cause;
    strings_free(&bug->tests);
    bug->tests = strings_copy(&group->tests);
    array_push(&bug->records, (Record){night->stamp.number, status, group->tokens, 0});
    array_each (test, &night->tests) {
        test->bug = test->result == TEST_FAILED && strings_have(&group->tests, test->name) ? bug : test->bug;
    }
}

/* Joins the group and the bug that fit best; false if none do. */
static bool match_best(Night *night) {
    Group *best_group = NULL;
    Bug *best_bug = NULL;
    uint64_t best = 0;
    array_each (group, &night->groups) {
        array_each (bug, &night->bugs) {
            uint64_t score = group->bug || is_settled(night, *bug) ? 0 : fitness(group, *bug);
            if (score > best) {
                best = score;
                best_group = group;
                best_bug = *bug;
            }
        }
    }
    if (best_bug) {
        assign(night, best_group, best_bug,
               bug_status(best_bug) == BUG_FIXED ? BUG_RETURNED : BUG_STILL_FAILING);
    }
    return best_bug != NULL;
}

static bool is_taken(const Night *night, const char *id) {
    array_each (bug, &night->bugs) {
        if (string_equal((*bug)->id, id)) {
            return true;
        }
    }
    return false;
}

static const char *unused_id(Night *night, const Identity *identity) {
    const char *name = identity_name(&night->arena, identity), *id = name;
    for (unsigned number = 2; is_taken(night, id); number++) {
        id = arena_format(&night->arena, "%s-%u", name, number);
    }
    return id;
}

/* A pass says nothing of a bug that showed on another device, or on a real one where this is a model. */
static const char *doubt_of_gpu(Night *night, const Bug *bug) {
    const Stamp *then = night_stamp(night, bug_last_seen(bug)), *now = &night->stamp;
    bool comparable = !then || !then->gpu_architecture ||
                      (string_equal(then->gpu_architecture, now->gpu_architecture) &&
                       (string_equal(then->gpu_kind, now->gpu_kind) || string_equal(now->gpu_kind, "real")));
    return comparable ? NULL
                      : arena_format(&night->arena, "it was seen on another GPU than tonight's: a %s %s",
                                     string_equal(then->gpu_kind, "real") ? "real" : "modelled",
                                     then->gpu_architecture);
}

/* Why a bug that did not show cannot be called fixed; NULL if it can. */
static const char *doubt_of_fix(Night *night, const Bug *bug) {
    static const char *const excuses[] = {[TEST_FAILED] = "fails in another way, which may hide it",
                                          [TEST_SKIPPED] = "was skipped",
                                          [TEST_UNDECIDED] = "could not be judged"};
    bool passed = false;
    array_each (test, &night->tests) {
        if (strings_have(&bug->tests, test->name) && test->result != TEST_PASSED) {
            return arena_format(&night->arena, "the test %s %s", night_label(night, test->name),
                                excuses[test->result]);
        }
        passed |= strings_have(&bug->tests, test->name);
    }
    return passed ? doubt_of_gpu(night, bug) : "none of its tests ran";
}

static int compare_urgency(const void *left, const void *right) {
    const Bug *one = *(Bug *const *)left, *other = *(Bug *const *)right;
    if (bug_status(one) != bug_status(other)) {
        return bug_status(one) < bug_status(other) ? -1 : 1;
    }
    long later = bug_last_seen(other) - bug_last_seen(one);
    return later ? (later < 0 ? -1 : 1) : strcmp(one->id, other->id);
}

void night_settle(Night *night) {
    while (match_best(night)) {
    }
    array_each (group, &night->groups) {
        if (!group->bug) {
            assign(night, group, night_add_bug(night, unused_id(night, &group->identity)), BUG_NEW);
        }
    }
    array_each (item, &night->bugs) {
        Bug *bug = *item;
        if (!is_settled(night, bug) && bug_status(bug) != BUG_FIXED) {
            bug->note = doubt_of_fix(night, bug);
            array_push(&bug->records, (Record){.night = night->stamp.number,
                                               .status = bug->note ? BUG_UNCONFIRMED : BUG_FIXED});
        }
    }
    array_sort(&night->bugs, compare_urgency);
}
