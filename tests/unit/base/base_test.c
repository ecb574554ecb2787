#include "support/testing.h"

#include <unistd.h>

#include "base/file.h"
#include "base/formats/json.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "base/shell.h"

static void assert_taken(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    free(actual);
}

static void paths_are_normalised_as_text(void **state) {
    (void)state;
    assert_taken(path_normalize("a/./b/../c//"), "a/c");
    assert_taken(path_normalize("a/.."), ".");
    assert_taken(path_normalize("/../a"), "/a");
    assert_taken(path_join("a", "../../b"), "../b");
    assert_taken(path_relative("/x/a/b", "/x/c"), "../../c");
    assert_taken(path_relative(".", "a/b"), "a/b");
    assert_string_equal(path_below("/x/a", "/x/a/b"), "b");
    assert_null(path_below("/x/a", "/x/ab"));
    assert_false(path_stays_inside("a/../../b"));
    assert_false(path_stays_inside("/a"));
}

static void quoted_words_reach_a_real_shell_unchanged(void **state) {
    (void)state;
    static const char alphabet[] = "a '\"$`\\*;\n#~!=\xc3\xa9";
    uint64_t seed = 1;
    Strings words = {0}, split = {0};
    for (int i = 0; i < 200; i++) {
        Text word = {0};
        for (uint32_t size = testing_random(&seed, 6); size > 0; size--) {
            text_char(&word, alphabet[testing_random(&seed, sizeof alphabet - 1)]);
        }
        strings_take(&words, text_take(&word));
    }
    char *joined = shell_join(&words), *expected = strings_join(&words, "|");
    assert_true(shell_split(joined, &split));
    assert_taken(strings_join(&split, "|"), expected);
    string_set(&joined, string_format("set -- %s; IFS='|'; printf '<%%s>' \"$*\"", joined));
    string_set(&expected, string_format("<%s>", expected));
    assert_taken(process_output("sh", "-c", joined, NULL), expected);
    free(joined);
    free(expected);
    strings_free(&words);
    strings_free(&split);
}

static void commands_that_need_a_shell_are_not_split(void **state) {
    (void)state;
    static const char *const commands[] = {"a | b",  "a > b",   "a $X",  "a \"$X\"",
                                           "a *.cu", "a 'open", "a && b"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Strings words = {0};
        assert_false(shell_split(commands[i], &words));
        assert_int_equal(words.count, 0);
    }
}

static void latin1_survives_exact_json_and_is_replaced_in_text(void **state) {
    (void)state;
    json_t *exact = json_exact("caf\xe9"), *text = json_text("caf\xe9 \xe4\xb8\xad");
    assert_taken(json_exact_value(exact), "caf\xe9");
    assert_string_equal(json_string_value(text), "caf\xef\xbf\xbd \xe4\xb8\xad");
    json_decref(exact);
    json_decref(text);
}

static void a_map_keeps_the_order_of_insertion_as_it_grows(void **state) {
    (void)state;
    Map map = {0};
    for (int i = 999; i >= 0; i--) {
        char *key = string_format("%d", i);
        map_put(&map, key, key);
    }
    assert_string_equal(map_get(&map, "417"), "417");
    assert_string_equal(map.entries.items[1].key, "998");
    assert_false(map_has(&map, "1000"));
    map_free(&map, free);
}

static void a_replacement_may_be_longer_than_its_subject(void **state) {
    (void)state;
    assert_taken(pattern_replace("(\\d)", "1 2", "<$1$1$1>"), "<111> <222>");
}

static void writing_and_removing_never_follow_a_link(void **state) {
    (void)state;
    char *root = folder_make_unique("/tmp/cured-test-", NULL);
    char *precious = path_join(root, "mine/file"), *mine = path_join(root, "mine");
    char *scratch = path_join(root, "scratch"), *link = path_join(scratch, "link"),
         *alias = path_join(scratch, "alias");
    assert_true(file_write(precious, "keep", 4, NULL) && folder_make(scratch, NULL));
    assert_int_equal(symlink(mine, link) | symlink(precious, alias), 0);
    assert_true(file_write(alias, "new", 3, NULL));
    folder_remove(scratch);
    Text text = {0};
    assert_true(file_read(precious, &text, NULL));
    assert_taken(text_take(&text), "keep");
    assert_false(file_exists(scratch));
    folder_remove(root);
    char *paths[] = {root, precious, mine, scratch, link, alias};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        free(paths[i]);
    }
}

static Answer is_at_least(void *least, uint64_t number) {
    return number == 1000 ? ANSWER_UNKNOWN : number >= *(uint64_t *)least ? ANSWER_YES : ANSWER_NO;
}

static void a_threshold_is_found_with_any_number_of_jobs(void **state) {
    (void)state;
    for (size_t jobs = 0; jobs <= 9; jobs += 3) {
        for (uint64_t least = 6; least <= 41; least++) {
            assert_int_equal(parallel_threshold((Threshold){is_at_least, &least, 5, 40, true}, jobs),
                             least <= 40 ? least : 0);
            assert_int_equal(parallel_threshold((Threshold){is_at_least, &least, 5, 41, false}, jobs), least);
        }
        assert_int_equal(
            parallel_threshold((Threshold){is_at_least, &(uint64_t){1000}, 0, 2000, false}, jobs), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_is_found_with_any_number_of_jobs),
        cmocka_unit_test(paths_are_normalised_as_text),
        cmocka_unit_test(quoted_words_reach_a_real_shell_unchanged),
        cmocka_unit_test(commands_that_need_a_shell_are_not_split),
        cmocka_unit_test(latin1_survives_exact_json_and_is_replaced_in_text),
        cmocka_unit_test(a_map_keeps_the_order_of_insertion_as_it_grows),
        cmocka_unit_test(a_replacement_may_be_longer_than_its_subject),
        cmocka_unit_test(writing_and_removing_never_follow_a_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
