/* A good night only says where to start: toolkits and drivers change, so its commit is tested again before
 * the one after it is blamed. Without such a night, the search goes back in steps that double. */
#include "nightly/bisect.h"

enum { MOST_COMMITS_BACK = 1024, MOST_UNTESTABLE = 12, MOST_SUSPECTS = 20 };

typedef struct Bisection {
    const Repository *repository;
    Tester tester;
    Arena *arena;
    const char *bad;
    Strings good, untestable;
    bool out_of_time;
} Bisection;

static Health test(Bisection *bisection, const char *commit) {
    Health health = bisection->tester.test(bisection->tester.context, commit);
    if (health == HEALTH_BAD) {
        bisection->bad = arena_string(bisection->arena, commit);
    } else if (health == HEALTH_NO_TIME) {
        bisection->out_of_time = true;
    } else {
        strings_add_new(health == HEALTH_GOOD ? &bisection->good : &bisection->untestable, commit);
    }
    return health;
}

/* Returns NULL, or why there is nothing to bisect. Reaching the first commit is as good as a good one. */
static const char *go_back(Bisection *bisection) {
    Strings line = git_first_parents(bisection->repository, bisection->bad, MOST_COMMITS_BACK + 1);
    for (size_t back = 1; back < line.count && !bisection->good.count && !bisection->out_of_time;) {
        test(bisection, line.items[back]);
        back = 2 * back >= line.count && back + 1 < line.count ? line.count - 1 : 2 * back;
    }
    size_t count = line.count;
    strings_free(&line);
    if (bisection->good.count) {
        return NULL;
    }
    return bisection->out_of_time ? "the time ran out before a good commit was found"
           : count > MOST_COMMITS_BACK
               ? arena_format(bisection->arena, "no good commit was found among the last %d",
                              MOST_COMMITS_BACK)
           : bisection->repository->shallow
               ? "the clone is shallow, and holds no good commit; fetch more of its history"
               : NULL;
}

/* Broken commits come in runs, so each one that is met doubles the distance from the middle. */
static const char *choose(const Bisection *bisection, const Strings *commits, size_t misses) {
    const char *chosen = NULL;
    size_t to_pass = ((size_t)1 << misses) - 1;
    array_each (commit, commits) {
        if (!string_equal(*commit, bisection->bad) && !strings_have(&bisection->untestable, *commit)) {
            chosen = *commit;
            if (to_pass-- == 0) {
                break;
            }
        }
    }
    return chosen;
}

static void narrow(Bisection *bisection) {
    bool goes_on = true;
    for (size_t misses = 0; goes_on && misses < MOST_UNTESTABLE && !bisection->out_of_time;) {
        Strings commits = git_between(bisection->repository, bisection->bad, &bisection->good, true);
        const char *commit = choose(bisection, &commits, misses);
        goes_on = commit != NULL;
        misses = commit && test(bisection, commit) == HEALTH_UNTESTABLE ? misses + 1 : 0;
        strings_free(&commits);
    }
}

static Blame conclude(const Bisection *bisection) {
    Strings commits = git_between(bisection->repository, bisection->bad, &bisection->good, false);
    Blame blame = {.kind = bisection->out_of_time ? BLAME_UNFINISHED
                           : commits.count == 1   ? BLAME_COMMIT
                                                  : BLAME_RANGE};
    for (size_t i = 0; i < commits.count && i < MOST_SUSPECTS; i++) {
        array_push(&blame.suspects, git_describe(bisection->repository, commits.items[i], bisection->arena));
    }
    if (!commits.count) {
        blame = (Blame){.kind = BLAME_UNKNOWN, .note = "git could not list the commits"};
    } else if (blame.kind == BLAME_UNFINISHED) {
        blame.note = arena_format(bisection->arena, "the time ran out with %zu left to test", commits.count);
    } else if (blame.kind == BLAME_RANGE) {
        blame.note = arena_format(bisection->arena,
                                  "one of %zu commits; the older ones do not build, or fail in another way",
                                  commits.count);
    }
    strings_free(&commits);
    return blame;
}

/* Whether a commit that was tested stands between the night's commit and the suspects. */
static bool has_tested_good(const Bisection *bisection) {
    return bisection->good.count > 1;
}

/* Returns false if the night was good only by its uncommitted changes; then its commit is the bad one. */
static bool search_since(Bisection *bisection, const Stamp *good, Blame *blame) {
    strings_add(&bisection->good, good->commit);
    narrow(bisection);
    bool fails_too = !has_tested_good(bisection) && (string_equal(good->commit, bisection->bad) ||
                                                     test(bisection, good->commit) == HEALTH_BAD);
    if (fails_too && good->dirty) {
        strings_free(&bisection->good);
        return false;
    }
    *blame = !fails_too ? conclude(bisection)
                        : (Blame){.kind = BLAME_OUTSIDE,
                                  .note = arena_format(
                                      bisection->arena,
                                      "commit %.10s passed on night %ld and fails now: look at the toolkit, "
                                      "the driver, the options and files that git does not track",
                                      good->commit, good->number)};
    return true;
}

static Blame search(Bisection *bisection, const Stamp *good) {
    const Repository *repository = bisection->repository;
    switch (repository->dirty ? test(bisection, repository->head) : HEALTH_BAD) {
    case HEALTH_GOOD:
        return (Blame){.kind = BLAME_UNCOMMITTED,
                       .note = arena_format(
                           bisection->arena,
                           "it comes from changes that are not committed: commit %.10s does not have it",
                           repository->head)};
    case HEALTH_UNTESTABLE:
        return (Blame){.note = "without the changes that are not committed, the project does not build, or "
                               "fails in another way"};
    case HEALTH_NO_TIME:
        return (Blame){.kind = BLAME_UNFINISHED, .note = "the time ran out before a commit was tested"};
    case HEALTH_BAD:
        break;
    }
    Blame blame = {0};
    if (good && git_is_ancestor(repository, good->commit, repository->head) &&
        search_since(bisection, good, &blame)) {
        return blame;
    }
    const char *obstacle = go_back(bisection);
    if (obstacle) {
        return (Blame){.kind = bisection->out_of_time ? BLAME_UNFINISHED : BLAME_UNKNOWN, .note = obstacle};
    }
    narrow(bisection);
    return conclude(bisection);
}

Blame bisect(const Repository *repository, const Stamp *good, Tester tester, Arena *arena) {
    Bisection bisection = {
        .repository = repository, .tester = tester, .arena = arena, .bad = repository->head};
    Blame blame = search(&bisection, good);
    strings_free(&bisection.good);
    strings_free(&bisection.untestable);
    return blame;
}
