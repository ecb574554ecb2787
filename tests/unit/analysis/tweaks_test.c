/* Which small changes are tried on a wrong result, and where. */
#include "support/analyzing.h"

#include "analysis/repair/scope.h"
#include "analysis/repair/switches.h"
#include "oracles/control/patch.h"

static const char text[] =
    "#include <stdio.h>\n"
    "struct Pair { int low, high; };\n"
    "__device__ void bump(Pair pair) { pair.low++; }\n"
    "__global__ void work(float *out, const int *in, Pair *pairs, int rows, int cols, int offset) {\n"
    "    constexpr int size = 4;\n"
    "    __shared__ int tile[size];\n"
    "    Pair own = pairs[threadIdx.x];\n"
    "    bump(own);\n"
    "    unsigned both = rows + cols; own.high = both -= 1;\n"
    "    float best = 0;\n"
    "    unsigned char sum = 0;\n"
    "    for (int i = threadIdx.x; i < rows; i += blockDim.x) {\n"
    "        sum += in[i * rows + own.low];\n"
    "        best = fminf(best, in[i] / cols); // the mean\n"
    "    }\n"
    "    tile[0] = sum % cols;\n"
    "    out[0] = best + tile[0];\n"
    "}\n"
    "__global__ void other(int *p) { *p = 7; }\n"
    "__global__ void work_reference(int *p) { *p = 8; }\n"
    "int main() {\n"
    "    int count = 100, blocks = count / 32;\n"
    "    float got = 0;\n"
    "    work<<<blocks, 32>>>(0, 0, 0, count, 3, 1);\n"
    "    if (got < count) puts(\"mismatch\");\n"
    "}\n";

typedef struct Tweaking {
    const Program *program;
    Analysis *analysis;
    Tweaks tweaks;
} Tweaking;

static Tweaking tweaking_new(void **state) {
    Tweaking made = {.program = testing_program("a.cu", text, NULL)};
    made.analysis = analysis_new(analyzing_analyzer(state), made.program);
    Strings kernels = strings_split("work work_reference", " ");
    Frame check = {.file = "a.cu", .line = 25};
    made.tweaks = tweaks_in_scope(analysis_graph(made.analysis),
                                  (RepairScope){&kernels, &(Frames){&check, 1, 1}, NULL});
    strings_free(&kernels);
    return made;
}

static void tweaking_free(Tweaking *made) {
    tweaks_free(&made->tweaks);
    analysis_delete(made->analysis);
    program_release(made->program);
}

/* Whether a tweak gives a text that has these words, or that lacks them. */
static bool gives(const Tweaking *made, const char *words, bool has_them) {
    bool does = false;
    array_each (tweak, &made->tweaks.list) {
        char *changed = tweak_text_within(tweak, (Span){0, sizeof text - 1});
        does |= (strstr(changed, words) != NULL) == has_them;
        free(changed);
    }
    return does;
}

static void common_slips_are_undone(void **state) {
    static const char *const meant[] = {"i <= rows",
                                        "i * cols + own.low",
                                        "own.high];",
                                        "own.low + offset]",
                                        "fmaxf(best",
                                        "(float)in[i] / cols",
                                        "best = -3.4e38f",
                                        "int sum = 0",
                                        "long both = (unsigned long long)rows + cols",
                                        "Pair &own",
                                        "bump(Pair &pair)",
                                        "blockDim.x * gridDim.x",
                                        "(sum % cols + cols) % cols",
                                        "out[0] += best",
                                        "(count + 32 - 1) / 32",
                                        "0, 3, count, 1)"};
    Tweaking made = tweaking_new(state);
    for (size_t i = 0; i < COUNT_OF(meant); i++) {
        if (!gives(&made, meant[i], true)) {
            fail_msg("no tweak gives %s", meant[i]);
        }
    }
    tweaking_free(&made);
}

static void the_test_itself_is_left_alone(void **state) {
    static const char *const kept[] = {"int count = 100,", "float got = 0;", "if (got < count)", "*p = 7;",
                                       "*p = 8;"};
    Tweaking made = tweaking_new(state);
    assert_true(gives(&made, "i < rows", false));
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (gives(&made, kept[i], false)) {
            fail_msg("a tweak changes %s", kept[i]);
        }
    }
    tweaking_free(&made);
}

static void one_build_holds_most_and_each_is_a_patch(void **state) {
    Tweaking made = tweaking_new(state);
    Array(Tweak) switched = {0};
    array_each (tweak, &made.tweaks.list) {
        if (tweak_can_be_switched(tweak)) {
            array_push(&switched, *tweak);
        }
        char *patch = tweak_patch(tweak);
        const Program *patched = patch_apply(patch, made.program),
                      *changed = tweak_apply(made.program, tweak);
        assert_non_null(patched);
        assert_tokens_equal(patched->sources.items[0], changed->sources.items[0]->text);
        program_release(patched);
        program_release(changed);
        free(patch);
    }
    assert_true(10 * switched.count > 9 * made.tweaks.list.count);
    const Program *all = tweaks_switch(made.program, switched.items, switched.count);
    assert_true(analysis_admits(made.analysis, all));
    program_release(all);
    array_free(&switched);
    tweaking_free(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(common_slips_are_undone),
                                       cmocka_unit_test(the_test_itself_is_left_alone),
                                       cmocka_unit_test(one_build_holds_most_and_each_is_a_patch)};
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
