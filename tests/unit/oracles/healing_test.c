/* Which launch makes the NaN that a program prints, by runs in which the probe heals some kernels. */
#include "oracles/injected/probe/snapshot/format.h"
#include "support/scenes.h"

#define HEALED(kernel, number, sure) \
    ",{'event':'healed','kernel':'" kernel "','number':" #number ",'sure':" #sure "}"
#define SUSPECTS                                                                              \
    STARTED HEALED("noise", 1, false) HEALED("sentinels", 2, true) HEALED("dropped", 3, true) \
        HEALED("divide", 7, true) HEALED("late", 9, true)

static const char *healed_by(const Request *request) {
    for (size_t i = 0; request->environment && i < request->environment->count; i++) {
        if (string_starts(request->environment->items[i], SNAPSHOT_HEALS_VARIABLE "=")) {
            return strchr(request->environment->items[i], '=') + 1;
        }
    }
    return NULL;
}

/* The integers of `sentinels` only look like NaNs, and the program dies without them. */
static const Scene *pipeline(const Request *request) {
    static const Scene dead = {.status = 3, .output = "lost key\n", .events = SUSPECTS},
                       mended = {.output = "loss 0.5\n", .events = SUSPECTS};
    const char *healed = healed_by(request);
    return !healed                                              ? NULL
           : strstr(healed, "sentinels") || strchr(healed, '*') ? &dead
           : strstr(healed, "divide")                           ? &mended
                                                                : NULL;
}

static bool find(Theatre *theatre) {
    assert_int_equal(theatre_examine(theatre, testing_program("main.cu", "int main() {}\n", NULL)),
                     FOUND_GOAL);
    return judge_find_nan_launch(theatre->judge, "unused", NULL, &theatre->failure, &theatre->why);
}

static void the_first_kernel_whose_healing_mends_the_output_is_blamed(void **state) {
    Theatre theatre = {
        .goal.error = "nan", .plain = {.output = "loss nan\n", .events = STARTED}, .direct = pipeline};
    (void)state;
    assert_true(find(&theatre));
    assert_string_equal(theatre.failure.kernel, "divide");
    assert_int_equal(theatre.failure.launch_count, 7);
    theatre_close(&theatre);
}

static void no_launch_is_blamed_for_a_nan_of_the_host(void **state) {
    Theatre theatre = {.goal.error = "nan", .plain = {.output = "loss nan\n", .events = SUSPECTS}};
    (void)state;
    assert_false(find(&theatre));
    assert_contains(theatre.why.message, "as often");
    theatre_close(&theatre);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_kernel_whose_healing_mends_the_output_is_blamed),
        cmocka_unit_test(no_launch_is_blamed_for_a_nan_of_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
