/* The values that launches, the failing call and other numbers are given. */
#include <inttypes.h>

#include "analysis/guard/policy.h"
#include "support/proposing.h"

static void launches_become_plain(void **state) {
    (void)state;
    assert_pass_leaves("plain-launches",
                       "void f() { k<<<up(n, 32), dim3(8, 8), 0, s>>>(a); k<<<0, 64>>>(); }",
                       "void f() { k<<<1, 1>>>(a); k<<<0, 64>>>(); }");
}

static void only_a_sanitizers_finding_gets_one_block_early(void **state) {
    static const char text[] = "k<<<1, 8>>>(); k<<<768, b>>>();";
    (void)state;
    assert_pass_offers("one-block", &(Failure){.wrapper = {(char *[]){"compute-sanitizer"}, 1, 1}}, text,
                       "k<<<1, 8>>>(); k<<<1, b>>>();", NULL);
    assert_pass_offers("one-block", &(Failure){0}, text, NULL);
}

static void only_the_failing_launch_gets_the_geometry_seen(void **state) {
    (void)state;
    Frame site = {"f", "a.cu", 3, "app"};
    Failure failure = {
        .call = "cudaLaunchKernel", .stack = {&site, 1, 0}, .launch = {true, {7, 1, 1}, {33, 32, 1}, 0}};
    assert_pass_offers("seen-values", &failure, "k<<<g, b>>>();\nk<<<up(n, 32), b, 0, s>>>(\n  a);",
                       "k<<<g, b>>>(); k<<<7, b, 0, s>>>(a);",
                       "k<<<g, b>>>(); k<<<up(n, 32), dim3(33, 32), 0, s>>>(a);", NULL);
}

static void the_failing_call_gets_the_size_seen(void **state) {
    (void)state;
    Frame site = {"f", "a.cu", 1, "app"};
    char *values[] = {"size=1099511627776"};
    Failure failure = {.call = "cudaMalloc", .stack = {&site, 1, 0}, .values = {values, 1, 0}};
    assert_pass_offers("seen-values", &failure, "CHECK(cudaMalloc(&p, bytes(a, b)));",
                       "CHECK(cudaMalloc(&p, 1099511627776));", NULL);
}

static void integers_become_one(void **state) {
    (void)state;
    assert_pass_leaves("plain-numbers", "#if X > 7\n#define N 0x40\n#endif\nf(12ull, 0, 2.5f, 3e2);",
                       "#if X > 7\n#define N 1\n#endif\nf(1ull, 0, 2.5f, 3e2);");
}

static void guards_keep_the_numbers_that_could_make_a_new_bug(void **state) {
    (void)state;
    const char *text = "cudaMalloc(&p, 4096); k<<<1, 64>>>(p);";
    assert_pass_offers("plain-numbers", &(Failure){.guard = GUARD_STATEMENT}, text,
                       "cudaMalloc(&p, 4096); k<<<1, 1>>>(p);", NULL);
    assert_pass_offers("plain-numbers", &(Failure){.guard = GUARD_KERNEL}, text, NULL);
}

static void arithmetic_is_computed_where_it_fits(void **state) {
    (void)state;
    assert_pass_leaves(
        "arithmetic",
        "long a = 48 * 1024 + 1, b = 1ull << 40, c = 1 << 31, d = 1 - 2, e = 1 / 0, f = x - 2 + 3;",
        "long a = 49153, b = 1099511627776ull, c = 1 << 31, d = 1 - 2, e = 1 / 0, f = x - 2 + 3;");
    assert_pass_leaves("arithmetic",
                       "int a = x / 1 * 1 + 0, b = 1 * (x - 0), c = 1 / x, d = 0 - x, e = x * 1.f;",
                       "int a = x, b = (x), c = 1 / x, d = 0 - x, e = x * 1.f;");
}

static void a_threshold_in_a_launch_is_told_by_its_role(void **state) {
    (void)state;
    const Program *program = testing_program("a.cu", "void f() { k<<<n * 3, 33, 8>>>(5); }", NULL);
    Proposals proposals = {0};
    proposing_pass("thresholds")
        ->propose(&(PassInput){.program = program, .failure = &(Failure){0}}, &proposals);
    Text told = {0};
    array_each (proposal, &proposals.list) {
        if (proposal->condition) {
            text_format(&told, "%s; ", proposal->condition);
        }
    }
    assert_string_equal(text_string(&told), "with 2 in place of 3; with 32 for the block size; with 7 for "
                                            "the dynamic shared memory; with 4 in place of 5; ");
    text_free(&told);
    proposals_free(&proposals);
    program_release(program);
}

/* One round as the search plays it: the least value on offer that is not below the threshold. */
static uint64_t shrink(uint64_t value, uint64_t threshold) {
    char *text = string_format("__shared__ char tile[%" PRIu64 "];", value);
    const Program *program = testing_program("a.cu", text, NULL);
    Proposals proposals = {0};
    proposing_pass("thresholds")
        ->propose(&(PassInput){.program = program, .failure = &(Failure){0}}, &proposals);
    string_set(&text, string_format("with %" PRIu64 " for the size of `tile`", value - 1));
    assert_string_equal(array_last(&proposals.list)->condition, text);
    uint64_t least = value, previous = 0;
    array_each (proposal, &proposals.list) {
        uint64_t offered = strtoull(proposal->edits.items[0].pieces[0].text, NULL, 10);
        assert_true(offered > previous && offered < value);
        least = offered >= threshold && offered < least ? offered : least;
        previous = offered;
    }
    proposals_free(&proposals);
    program_release(program);
    free(text);
    return least;
}

static void a_scale_ends_on_the_exact_threshold_in_few_rounds(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 100; trial++) {
        uint64_t threshold = 2 + testing_random(&seed, 1 << 18),
                 value = threshold + testing_random(&seed, 1 << 18);
        for (int round = 0; round < 4; round++) {
            value = shrink(value, threshold);
        }
        assert_int_equal(value, threshold);
    }
    assert_true(shrink(UINT64_MAX, UINT64_MAX - 1) == UINT64_MAX - 1);
}

static void a_kernel_keeps_the_sizes_of_its_arrays(void **state) {
    (void)state;
    static const Failure fault = {.guard = GUARD_STATEMENT, .phase = PHASE_KERNEL};
    assert_pass_offers(
        "plain-numbers", &fault,
        "__device__ int a[8]; void f(float (*t)[8]) { float s = 0, u[4] = {}, v[4][2]; g(s, u[3]); }",
        "__device__ int a[8]; void f(float (*t)[8]) { float s = 0, u[4] = {}, v[4][2]; g(s, u[1]); }", NULL);
    assert_pass_offers("thresholds", &fault, "k<<<1, 2>>>();", NULL);
}

static void cutting_a_fill_needs_more_than_a_glance(void **state) {
    (void)state;
    const Program *program = testing_program("a.cu", "cudaMemset(p, 0, 8); k<<<1, 1>>>(p);", NULL);
    const Failure fault = {.phase = PHASE_KERNEL};
    Edit fill = {.kind = EDIT_REPLACE, .path = "a.cu", .span = {0, 20}}, size = fill;
    size.span = (Span){17, 18};
    assert_true(policy_needs_whole_check(program, &fault, &fill, 1));
    assert_false(policy_needs_whole_check(program, &fault, &size, 1));
    assert_false(policy_needs_whole_check(program, &(Failure){.phase = PHASE_HOST}, &fill, 1));
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_become_plain),
        cmocka_unit_test(only_a_sanitizers_finding_gets_one_block_early),
        cmocka_unit_test(only_the_failing_launch_gets_the_geometry_seen),
        cmocka_unit_test(the_failing_call_gets_the_size_seen),
        cmocka_unit_test(integers_become_one),
        cmocka_unit_test(guards_keep_the_numbers_that_could_make_a_new_bug),
        cmocka_unit_test(arithmetic_is_computed_where_it_fits),
        cmocka_unit_test(a_threshold_in_a_launch_is_told_by_its_role),
        cmocka_unit_test(a_scale_ends_on_the_exact_threshold_in_few_rounds),
        cmocka_unit_test(cutting_a_fill_needs_more_than_a_glance),
        cmocka_unit_test(a_kernel_keeps_the_sizes_of_its_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
