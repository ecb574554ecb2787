#include "program/lexical.h"
#include "support/testing.h"

static const Source *file_of(const char *text) {
    return source_new("a.cu", SOURCE_CODE, text, strlen(text));
}

/* `expected` has the items of the list that opens at the second token, each followed by a bar. */
static void assert_items(const char *text, bool declarations, const char *expected) {
    const Source *source = file_of(text);
    Spans items = lexical_items(source, 1, declarations);
    Text found = {0};
    array_each (item, &items) {
        text_append(&found, text + item->start, item->end - item->start);
        text_add(&found, "|");
    }
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
    array_free(&items);
    source_release(source);
}

static void brackets_find_their_partners(void **state) {
    (void)state;
    const Source *source = file_of("f ( a [ \")\" ] , { '(' } ) < b < c >> ;");
    assert_int_equal(lexical_closing(source, 1), 10);
    assert_int_equal(lexical_opening(source, 10), 1);
    assert_int_equal(lexical_skip(source, 3), 6);
    assert_int_equal(lexical_skip_angles(source, 11), 16);
    assert_int_equal(lexical_opening(source, 15), 11);
    source_release(source);
}

static void a_bracket_without_a_partner_is_a_plain_token(void **state) {
    (void)state;
    const Source *source = file_of(") k <<< 1 ; >>> ( a ( b ) c");
    assert_int_equal(lexical_opening(source, 0), 0);
    for (size_t index = 0; index <= 7; index++) {
        assert_int_equal(lexical_closing(source, index), index);
        assert_int_equal(lexical_list_closing(source, index), index);
        assert_int_equal(lexical_skip(source, index), index + 1);
    }
    assert_int_equal(lexical_closing(source, 8), 10);
    assert_int_equal(lexical_closing(source, 99), 99);
    source_release(source);
    assert_items("f(a, b", false, "");
}

static void lists_part_at_their_own_commas(void **state) {
    (void)state;
    assert_items("f()", false, "");
    assert_items("f(a < b, g(c, d), e > f)", false, "a < b|g(c, d)|e > f|");
    assert_items("f(T<U<a, b>> c, int d = 1 << 2, int e)", true, "T<U<a, b>> c|int d = 1 << 2|int e|");
    assert_items("k<<<dim3(1, 2), 3>>>(a)", false, "dim3(1, 2)|3|");
}

static void a_name_with_a_space_is_no_token(void **state) {
    (void)state;
    const Source *source = file_of("operator new /* old */");
    assert_true(lexical_is(source, 0, "operator new"));
    assert_false(lexical_equals(source, 0, "operator new"));
    assert_true(lexical_mentions(source, "new"));
    assert_false(lexical_mentions(source, "old") || lexical_mentions(source, "opera"));
    source_release(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(brackets_find_their_partners),
        cmocka_unit_test(a_bracket_without_a_partner_is_a_plain_token),
        cmocka_unit_test(lists_part_at_their_own_commas),
        cmocka_unit_test(a_name_with_a_space_is_no_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
