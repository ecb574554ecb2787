/* The first bad commit, in real repositories. A commit's subject says how it tests: "good 3", "bad 4",
 * "broken 5". */
#include "support/testing.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/process/process.h"
#include "nightly/bisect.h"

typedef struct Case {
    Arena arena;
    char *root;
    Repository repository;
    Map tested;
    size_t budget; /* of commits to test */
    Blame blame;
} Case;

static int set_up(void **state) {
    Case *test = *state = memory_new(sizeof *test);
    test->root = folder_make_unique("/tmp/cured-test.", NULL);
    string_set(&test->root, path_absolute(test->root));
    test->budget = SIZE_MAX;
    return 0;
}

static int tear_down(void **state) {
    Case *test = *state;
    folder_remove(test->root);
    free(test->root);
    git_free(&test->repository);
    map_free(&test->tested, NULL);
    array_free(&test->blame.suspects);
    arena_free(&test->arena);
    free(test);
    return 0;
}

/* In the repository, where `commits WORD FROM TO` makes commits, each tagged by its number. */
static const char *shell(Case *test, const char *script) {
    static const char prelude[] =
        "export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=t GIT_COMMITTER_NAME=test "
        "GIT_COMMITTER_EMAIL=t\n"
        "commits() { for n in $(seq $2 $3); do git commit -q --allow-empty -m \"$1 $n\"; git tag n$n; done; "
        "}\n"
        "cd \"$0\"; [ -d repository ] || git init -q -b main repository; cd repository\n";
    char *output =
        process_output("sh", "-ec", arena_format(&test->arena, "%s%s", prelude, script), test->root, NULL);
    assert_non_null(output);
    string_set(&output, string_trim(output));
    const char *kept = arena_string(&test->arena, output);
    free(output);
    return kept;
}

static Health by_subject(void *context, const char *commit) {
    Case *test = context;
    if (!map_has(&test->tested, commit) && test->tested.entries.count == test->budget) {
        return HEALTH_NO_TIME;
    }
    map_put(&test->tested, commit, NULL);
    const char *subject = git_describe(&test->repository, commit, &test->arena).subject;
    return string_starts(subject, "good")  ? HEALTH_GOOD
           : string_starts(subject, "bad") ? HEALTH_BAD
                                           : HEALTH_UNTESTABLE;
}

static bool open_project(Case *test, const char *project) {
    Strings own = {0};
    strings_take(&own, path_join(test->root, "repository/cured-out"));
    git_free(&test->repository);
    bool opened = git_open(&test->repository, arena_format(&test->arena, "%s/%s", test->root, project), &own,
                           NULL, NULL);
    strings_free(&own);
    return opened;
}

/* "range: bad 5, broken 4". `good` is the tag of the last good night, or NULL. */
static const char *blame(Case *test, const char *good, bool was_dirty) {
    Stamp night = {.commit = good ? shell(test, arena_format(&test->arena, "git rev-parse %s", good)) : NULL,
                   .dirty = was_dirty};
    assert_true(test->repository.head || open_project(test, "repository"));
    map_free(&test->tested, NULL);
    array_free(&test->blame.suspects);
    test->blame = bisect(&test->repository, good ? &night : NULL, (Tester){by_subject, test}, &test->arena);
    const char *told = blame_kind_names[test->blame.kind];
    array_each (commit, &test->blame.suspects) {
        told = arena_format(&test->arena, "%s%s %s", told, commit == test->blame.suspects.items ? ":" : ",",
                            commit->subject);
    }
    return told;
}

static void it_halves_with_or_without_a_good_night(void **state) {
    Case *test = *state;
    shell(test, "git commit -q --allow-empty -m 'good 0'; git checkout -qb side; commits good 99 99; git "
                "checkout -q main; commits good 1 10; commits bad 11 33");
    assert_string_equal(blame(test, "n1", false), "commit: bad 11");
    assert_in_range(test->tested.entries.count, 1, 5);
    assert_string_equal(blame(test, NULL, false), "commit: bad 11");
    assert_in_range(test->tested.entries.count, 1, 10);
    assert_string_equal(blame(test, "n99", false), "commit: bad 11");

    /* A night that passed on a commit that fails now. */
    assert_string_equal(blame(test, "n20", false), "outside");
    assert_string_equal(blame(test, "n33", false), "outside");
    assert_string_equal(blame(test, "n20", true), "commit: bad 11");
    test->budget = 2;
    assert_true(string_starts(blame(test, "n1", false), "unfinished: bad"));
}

static void commits_that_do_not_build_are_passed_over(void **state) {
    Case *test = *state;
    shell(test,
          "commits good 1 2; commits broken 3 8; commits good 9 9; commits broken 10 11; commits bad 12 13");
    assert_string_equal(blame(test, "n1", false), "range: bad 12, broken 11, broken 10");
    assert_string_equal(blame(test, NULL, false), "range: bad 12, broken 11, broken 10");
}

static void it_looks_into_a_merged_branch(void **state) {
    Case *test = *state;
    shell(test,
          "commits good 1 1; git checkout -qb side; commits good 2 3; commits bad 4 5; git checkout -q main\n"
          "commits good 6 8; git merge -q --no-ff -m 'bad merge' side; commits bad 9 9");
    assert_string_equal(blame(test, "n7", false), "commit: bad 4");
}

static void the_oldest_commit_is_blamed_only_if_it_is_the_first(void **state) {
    Case *test = *state;
    shell(test, "commits bad 1 4; git clone -q --depth=2 \"file://$PWD\" ../shallow");
    assert_string_equal(blame(test, NULL, false), "commit: bad 1");
    assert_true(open_project(test, "shallow"));
    assert_string_equal(blame(test, NULL, false), "unknown");
    assert_non_null(strstr(test->blame.note, "shallow"));
    assert_true(git_check_out(&test->repository, test->repository.head,
                              arena_format(&test->arena, "%s/old", test->root), NULL));
}

static void changes_that_are_not_committed_are_told_apart(void **state) {
    Case *test = *state;
    shell(test, "commits good 1 2; mkdir cured-out untracked; touch cured-out/index.html");
    assert_true(open_project(test, "repository"));
    assert_false(test->repository.dirty);
    assert_false(open_project(test, "repository/untracked"));
    assert_false(open_project(test, "."));
    shell(test, "touch new.cu");
    assert_string_equal(blame(test, "n1", false), "uncommitted");
    shell(test, "commits bad 3 4");
    assert_true(open_project(test, "repository"));
    assert_string_equal(blame(test, "n1", false), "commit: bad 3");
}

static void a_check_out_has_its_submodules_and_touches_nothing(void **state) {
    static const char snapshot[] = "find . -printf '%p %T@ %s\\n' | sort";
    Case *test = *state;
    const char *old = shell(
        test,
        "git init -q ../library; cd ../library; echo old >b; git add b; commits good 1 1; cd ../repository\n"
        "mkdir 'my project'; echo old >'my project/a'; git -c protocol.file.allow=always submodule -q add "
        "../library lib\n"
        "git add -A; commits good 1 1; echo new | tee 'my project/a' >lib/b; git -C lib commit -qam new; git "
        "commit -qam new\n"
        "touch -d yesterday 'my project/a'; git rev-parse n1");
    const char *before = shell(test, snapshot);
    assert_true(open_project(test, "repository/my project"));
    assert_string_equal(test->repository.inner, "my project");
    assert_true(
        git_check_out(&test->repository, old, arena_format(&test->arena, "%s/old", test->root), NULL));
    assert_string_equal(shell(test, "cat '../old/my project/a' ../old/lib/b"), "old\nold");
    assert_string_equal(shell(test, snapshot), before);
}

static void a_partial_clone_gets_old_files_from_its_remote_and_stays_as_it_is(void **state) {
    static const char snapshot[] = "find ../partial -printf '%p %T@ %s\\n' | sort";
    Case *test = *state;
    const char *old =
        shell(test, "echo old >a; git add a; commits good 1 1; echo new >a; git add a; commits bad 2 2\n"
                    "git config uploadpack.allowFilter true\n"
                    "git clone -q --filter=blob:none \"file://$PWD\" ../partial; git rev-parse n1");
    const char *before = shell(test, snapshot);
    assert_true(open_project(test, "partial"));
    assert_true(
        git_check_out(&test->repository, old, arena_format(&test->arena, "%s/old", test->root), NULL));
    assert_string_equal(shell(test, "cat ../old/a"), "old");
    assert_string_equal(shell(test, snapshot), before);

    shell(test, "mv ../repository ../gone");
    assert_false(
        git_check_out(&test->repository, old, arena_format(&test->arena, "%s/again", test->root), NULL));
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(it_halves_with_or_without_a_good_night),
        CASE(commits_that_do_not_build_are_passed_over),
        CASE(it_looks_into_a_merged_branch),
        CASE(the_oldest_commit_is_blamed_only_if_it_is_the_first),
        CASE(changes_that_are_not_committed_are_told_apart),
        CASE(a_check_out_has_its_submodules_and_touches_nothing),
        CASE(a_partial_clone_gets_old_files_from_its_remote_and_stays_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
