/* What --error accepts, and how names and messages are stripped for a fingerprint. */
#include <signal.h>

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/wording.h"
#include "support/scenes.h"

static void assert_takes(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    free(actual);
}

static void every_spelling_is_the_same_error(void **state) {
    static const char *const spellings[] = {
        "no-kernel-image",
        "cudaErrorNoKernelImageForDevice",
        "CUDA_ERROR_NO_BINARY_FOR_GPU",
        "209",
        "no kernel image is available for execution on the device",
        "CUDA error: no kernel image is available for execution on the device (at nms.cu:4)",
    };
    (void)state;
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        assert_takes(judge_short_name(spellings[index]), "no-kernel-image");
    }
    assert_takes(judge_short_name("CUDA_ERROR_INVALID_HANDLE"), "invalid-resource-handle");
    assert_takes(judge_short_name("cudaErrorECCUncorrectable"), "ecc-uncorrectable");
    assert_takes(judge_short_name("racecheck"), "race");
    assert_takes(judge_short_name("OOM"), "out-of-memory");
}

static void every_listed_name_leads_back_to_its_error(void **state) {
    Strings names = {0};
    (void)state;
    cuda_error_spellings(&names);
    assert_true(names.count > 300);
    for (size_t index = 0; index < names.count; index += 3) {
        const CudaError *error = cuda_error_find(names.items[index]);
        assert_non_null(error);
        assert_int_equal(error->code, cuda_error_code(names.items[index + 1]));
        assert_ptr_equal(error, cuda_error_find(names.items[index + 2]));
    }
    strings_free(&names);
}

static void a_bad_goal_is_refused_with_advice(void **state) {
    static const struct {
        Goal goal;
        const char *advice;
    } cases[] = {
        {{.error = "no-kernel-imag"}, "--error=no-kernel-image?"},
        {{.error = "misaligned"}, "--error=misaligned-address?"},
        {{.error = "wrong-reslut"}, "--error=wrong-result?"},
        {{.error = ""}, "unknown error"},
        {{.error = "banana"}, "`cured check` names the failure"},
        {{.error = "0"}, "unknown error"},
        {{.error = "not-ready"}, "a status"},
        {{.match = "mis(match"}, "parenthes"},
        {{.test = "/t.sh", .error = "hang"}, "cannot be used with --test"},
    };
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Error error = {0};
        assert_false(judge_accepts_goal(&cases[index].goal, &error));
        assert_contains(error.message, cases[index].advice);
        error_free(&error);
    }
}

static void a_longer_name_is_no_mention_of_a_shorter_one(void **state) {
    (void)state;
    assert_null(cuda_error_mention(CODE_INVALID_DEVICE, "failed: cudaErrorInvalidDeviceFunction\n"));
    assert_int_equal(cuda_error_in_text("out of memory, retrying\ninvalid device symbol\n")->code, 13);
}

static void names_and_messages_lose_what_may_change(void **state) {
    (void)state;
    assert_takes(wording_bare_name("_ZN3ops9transposeILi16EEEvPfPKfi"), "transpose");
    assert_takes(wording_bare_name("void (anonymous namespace)::fill<a::b<int>>(int (*)(char))"), "fill");
    assert_takes(
        wording_shape("Entry function '_Z4blurPf' uses too much shared data (0x38c04 bytes, 0x38c00 max)"),
        "Entry function 'blur' uses too much shared data (N bytes, N max)");
    assert_takes(wording_shape("no instance of \"ns::pick<T>(int)\" fits layer2 on sm_90"),
                 "no instance of 'pick' fits layer2 on sm_N");
}

static void a_signal_is_asked_for_by_its_name(void **state) {
    static const struct {
        const char *spelling;
        Finding finding;
    } cases[] = {
        {"SIGSEGV", FOUND_GOAL}, {"segfault", FOUND_GOAL}, {"signal", FOUND_GOAL}, {"sigabrt", FOUND_OTHER}};
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Theatre theatre = {.goal.error = (char *)cases[index].spelling,
                           .plain = {.ending = ENDED_BY_SIGNAL, .status = SIGSEGV}};
        assert_true(judge_accepts_goal(&theatre.goal, NULL));
        assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", "int main() {}", NULL)),
                         cases[index].finding);
        theatre_close(&theatre);
    }
}

static void the_headers_say_which_errors_are_sticky(void **state) {
    (void)state;
    for (int code = 1; code < 1000; code++) {
        bool is_known = cuda_error_message(code) != NULL;
        bool sticky = code == 226 || code == 700 || code == 702 || code == 710 ||
                      (code >= 714 && code <= 719) || code == 721;
        if (is_known && (sticky || code < 722)) {
            assert_int_equal(cuda_error_class(code) == ERROR_OF_KERNEL, sticky);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_is_the_same_error),
        cmocka_unit_test(every_listed_name_leads_back_to_its_error),
        cmocka_unit_test(a_bad_goal_is_refused_with_advice),
        cmocka_unit_test(a_longer_name_is_no_mention_of_a_shorter_one),
        cmocka_unit_test(names_and_messages_lose_what_may_change),
        cmocka_unit_test(a_signal_is_asked_for_by_its_name),
        cmocka_unit_test(the_headers_say_which_errors_are_sticky),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
