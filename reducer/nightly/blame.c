/* Builds old commits for the bisection. A build costs more than a test, so each commit is built once, and
 * asked about every bug that still waits. */
#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/shell.h"
#include "nightly/bisect.h"
#include "nightly/nightly.h"
#include "nightly/shares.h"
#include "nightly/summary/phrases.h"
#include "reduction/narrowing.h"
#include "terminal/interrupt.h"

/* Of a bug's tests, only so many are run at each commit. */
enum { MOST_WITNESSES = 3 };

typedef struct BlamedBug {
    Bug *bug;
    Strings witnesses;
    long good_night;
    Map health; /* by commit */
    bool closed;
} BlamedBug;

typedef struct BlameInquiry {
    Nightly *nightly;
    Array(BlamedBug) cases;
    BlamedBug *current;
    Map unavailable;                /* why a commit could not be checked out */
    double deadline, turn_deadline; /* 0 for none */
} BlameInquiry;

static bool lacks_its_program(const Capture *capture, const RunChoice *test) {
    Strings words = {0};
    bool lacks = false;
    if (test->command && shell_split(test->command, &words) && words.count && strchr(words.items[0], '/') &&
        !strchr(words.items[0], '=')) {
        char *program = path_join(capture_folder(capture), test->folder ? test->folder : ".");
        string_set(&program, path_join(program, words.items[0]));
        lacks = !file_exists(program);
        free(program);
    }
    strings_free(&words);
    return lacks;
}

static bool shows(const Setup *setup, const Subject *subject, const RunChoice *test, const Bug *bug) {
    if (!subject->failure.error) {
        return false;
    }
    Arena arena = {0};
    Identity then = identity_of(&arena, &subject->failure, subject->program, test->name, setup->scratch);
    bool is_alike = identity_likeness(&then, &bug->identity) != LIKE_NOT;
    arena_free(&arena);
    return is_alike;
}

/* Where the test is a framework's binary, the bug may be that of a later test in it. */
static Health examine_test(Setup *setup, const Capture *capture, const RunChoice *test, const Bug *bug) {
    Subject subject = {0};
    Strings others = {0};
    Error why = {0};
    TestResult result = nightly_try_test(setup, capture, test, bug->repeats, &subject, &others, &why);
    bool is_bad = shows(setup, &subject, test, bug);
    for (size_t i = 0; !is_bad && i < others.count && !cancel_is_raised(setup->cancel); i++) {
        is_bad = narrowing_try_command(setup, capture, test, others.items[i], &subject, &why) == FOUND_GOAL &&
                 shows(setup, &subject, test, bug);
    }
    subject_free(&subject);
    strings_free(&others);
    error_free(&why);
    return is_bad ? HEALTH_BAD : result == TEST_PASSED ? HEALTH_GOOD : HEALTH_UNTESTABLE;
}

/* A commit from before the tests were written does not show the bug. */
static Health examine(Setup *setup, const Capture *capture, const BlamedBug *item) {
    RunChoices tests = nightly_list_tests(setup->options, capture);
    bool bad = false, passed = false, doubtful = false;
    array_each (test, &tests) {
        if (!bad && !cancel_is_raised(setup->cancel) && strings_have(&item->witnesses, test->name) &&
            !lacks_its_program(capture, test)) {
            Health health = examine_test(setup, capture, test, item->bug);
            bad = health == HEALTH_BAD;
            passed |= health == HEALTH_GOOD;
            doubtful |= health == HEALTH_UNTESTABLE;
        }
    }
    array_free(&tests);
    return bad ? HEALTH_BAD : doubtful && !passed ? HEALTH_UNTESTABLE : HEALTH_GOOD;
}

static void note_health(BlameInquiry *inquiry, const char *commit, const Capture *capture, Health otherwise) {
    static const char *const words[] = {
        [HEALTH_GOOD] = "does not have", [HEALTH_BAD] = "has", [HEALTH_UNTESTABLE] = "cannot be tested for"};
    Setup *setup = &inquiry->nightly->setup;
    array_each (item, &inquiry->cases) {
        Health found = item->closed || !capture ? otherwise : examine(setup, capture, item);
        if (!item->closed && !cancel_is_raised(setup->cancel)) {
            Health *health = memory_new(sizeof *health);
            *health = found;
            map_put(&item->health, commit, health);
            console_note(setup->console, "commit %.10s %s %s", commit, words[*health], item->bug->id);
        }
    }
}

static Capture *build_commit(Setup *setup, const char *project, const char *commit, Error *why) {
    const Options *tonight = setup->options;
    Options options = *tonight;
    options.target = string_format("commit %.10s", commit);
    setup->options = &options;
    Capture *capture = subject_capture(setup, project, false, why);
    setup->options = tonight;
    free(options.target);
    return capture;
}

static void visit(BlameInquiry *inquiry, const char *commit) {
    Nightly *nightly = inquiry->nightly;
    Setup *setup = &nightly->setup;
    size_t kept_folders = setup->folders.count;
    Error why = {0};
    Cancel stop = {.parent = interrupt_first(), .deadline = inquiry->deadline};
    setup->cancel = nightly->repository.cancel = &stop;
    const char *folder = setup_folder(setup, "commit", &why);
    bool is_there = folder && git_check_out(&nightly->repository, commit, folder, &why);
    if (!is_there && !cancel_is_raised(&stop)) {
        map_put(&inquiry->unavailable, commit, (void *)arena_string(&nightly->night.arena, why.message));
    }
    char *project = is_there ? path_join(folder, nightly->repository.inner) : NULL;
    bool is_older = project && !file_exists(project);
    Capture *capture = project && !is_older ? build_commit(setup, project, commit, &why) : NULL;
    if (!capture && why.message && !cancel_is_raised(&stop)) {
        console_note(setup->console, "%.*s", (int)strcspn(why.message, "\n"), why.message);
    }
    note_health(inquiry, commit, capture, is_older ? HEALTH_GOOD : HEALTH_UNTESTABLE);
    capture_delete(capture);
    setup->cancel = nightly->repository.cancel = interrupt_first();
    while (setup->folders.count > kept_folders) {
        folder_remove(*array_last(&setup->folders));
        strings_remove(&setup->folders, setup->folders.count - 1);
    }
    free(project);
    error_free(&why);
}

/* A build serves every bug, so it may outlast the turn of one; but not the deadline of all. */
static Health test_commit(void *context, const char *commit) {
    BlameInquiry *inquiry = context;
    double now = clock_now();
    bool has_time = inquiry->deadline <= 0 || (now < inquiry->turn_deadline &&
                                               now + inquiry->nightly->build_seconds < inquiry->deadline);
    if (!map_has(&inquiry->current->health, commit) && has_time && !cancel_is_raised(interrupt_first())) {
        visit(inquiry, commit);
    }
    const Health *health = map_get(&inquiry->current->health, commit);
    return health && !cancel_is_raised(interrupt_first()) ? *health : HEALTH_NO_TIME;
}

/* The bisection takes any commit that it cannot test for one that does not build. */
static void name_missing_commits(const BlameInquiry *inquiry, Blame *blame) {
    array_each (suspect, &blame->suspects) {
        const char *why = map_get(&inquiry->unavailable, suspect->id);
        if (why && blame->kind == BLAME_RANGE) {
            blame->note =
                arena_format(&inquiry->nightly->night.arena,
                             "older commits could not be checked out (%s); if the clone is partial, "
                             "its remote must be within reach",
                             why);
        }
    }
}

static bool work_on(void *context, size_t index, double deadline) {
    BlameInquiry *inquiry = context;
    Night *night = &inquiry->nightly->night;
    BlamedBug *item = inquiry->current = &inquiry->cases.items[index];
    inquiry->turn_deadline = deadline;
    array_free(&item->bug->blame.suspects);
    const Stamp *last_good = night_stamp(night, item->good_night);
    Stamp good = last_good ? *last_good : (Stamp){0};
    /* That a flaky bug did not show says as little of the commit as a night with changes does. */
    good.dirty |= item->bug->repeats > 1;
    item->bug->blame = bisect(&inquiry->nightly->repository, last_good ? &good : NULL,
                              (Tester){test_commit, inquiry}, &night->arena);
    name_missing_commits(inquiry, &item->bug->blame);
    item->closed = item->bug->blame.kind != BLAME_UNFINISHED;
    console_note(inquiry->nightly->setup.console, "first bad commit of %s: %s", item->bug->id,
                 phrase_line(&night->arena, phrase_blame(&night->arena, item->bug)));
    return !item->closed;
}

/* The witnesses are first the tests that passed on the last good night. */
static BlamedBug open_case(History *history, Bug *bug) {
    BlamedBug item = {.bug = bug};
    array_each (test, &bug->tests) {
        long night = history_last_good(history, *test, bug->id);
        if (night > item.good_night) {
            item.good_night = night;
            strings_free(&item.witnesses);
        }
        if (night == item.good_night && item.witnesses.count < MOST_WITNESSES) {
            strings_add(&item.witnesses, *test);
        }
    }
    for (size_t i = 0; i < bug->tests.count && item.witnesses.count < MOST_WITNESSES; i++) {
        strings_add_new(&item.witnesses, bug->tests.items[i]);
    }
    return item;
}

void nightly_blame(Nightly *nightly, double deadline) {
    BlameInquiry inquiry = {.nightly = nightly, .deadline = deadline};
    array_each (group, &nightly->night.groups) {
        Bug *bug = group->bug;
        bool is_sought = bug_status(bug) != BUG_STILL_FAILING || bug->blame.kind == BLAME_UNFINISHED ||
                         (bug->blame.kind == BLAME_UNCOMMITTED && !nightly->repository.dirty);
        if (is_sought && nightly->repository.head) {
            array_push(&inquiry.cases, open_case(nightly->history, bug));
        } else if (is_sought) {
            array_free(&bug->blame.suspects);
            bug->blame = (Blame){.note = arena_string(&nightly->night.arena, nightly->no_git.message)};
        }
    }
    share_time(
        &(Sharing){inquiry.cases.count, deadline, nightly->build_seconds, work_on, clock_now, &inquiry});
    array_each (item, &inquiry.cases) {
        strings_free(&item->witnesses);
        map_free(&item->health, free);
    }
    array_free(&inquiry.cases);
    map_free(&inquiry.unavailable, NULL);
}
