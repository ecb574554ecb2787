/* The programs that repeat-launch writes. */
#include "support/building.h"
#include "support/proposing.h"

static const char plugin[] = "constexpr int kThreads = 128;\n"
                             "template <class T> __global__ void __launch_bounds__(kThreads)\n"
                             "pool(Pair<T, T> range, T *out) { *out = 0; }\n"
                             "void enqueue() {\n"
                             "    pool<<<blocks(n), threads, 0, stream>>>(range, out);\n"
                             "}\n";

static Frame launch_stack[] = {{"enqueue", "ops/pool.cu", 5, "app"},
                               {"ops::Arena::Arena", "main.cpp", 1, "app"}};

static Failure launch_failure(void) {
    return (Failure){.call = "cudaLaunchKernel",
                     .kernel = "pool",
                     .instance = "(anonymous namespace)::pool<float>",
                     .phase = PHASE_HOST,
                     .stack = {launch_stack, COUNT_OF(launch_stack), 0},
                     .launch = {true, {4, 2, 1}, {256, 1, 1}, 0}};
}

/* other.cu has a kernel of the same name, built for another GPU. */
static const Program *rival(const Failure *failure, const char *link, size_t index) {
    const Program *files =
        testing_program("main.cpp", "int f();", "other.cu", "static __global__ void pool() {}", "ops/pool.cu",
                        plugin, "load.py", "import ctypes", NULL);
    char *steps = string_format("-c main.cpp -o m.o\n"
                                "-c -arch=sm_90 other.cu -o o.o\n"
                                "-c -O3 -DN=2 -arch=sm_87 ops/pool.cu -o p.o\n%s",
                                link);
    PassInput input = {.program = building_program(files, steps, "python3 load.py"), .failure = failure};
    free(steps);
    return proposing_pick("repeat-launch", input, index);
}

static void boldest_is_an_empty_kernel_with_the_guilty_target(void **state) {
    (void)state;
    Failure failure = launch_failure();
    const Program *program = rival(&failure, "m.o o.o p.o -o infer", 0);
    assert_int_equal(program->sources.count, 1);
    const Source *source = program_source(program, "pool.cu");
    assert_tokens_equal(source, "__global__ void pool() {} int main() { pool<<<1, 1>>>(); }");
    Place kernel = source_origin(source, source_line(source, 1)),
          site = source_origin(source, source_line(source, 4));
    assert_string_equal(site.path, "ops/pool.cu");
    assert_int_equal(site.line, 5);
    assert_int_equal(kernel.line, 3);
    assert_recipe_is(program, "-c -arch=sm_87 pool.cu -o pool.o\npool.o -o app\n", "./app");
}

static void next_has_the_geometry_and_the_launch_bounds(void **state) {
    (void)state;
    Failure failure = launch_failure();
    const Program *program = rival(&failure, "m.o o.o p.o -o infer", 1);
    assert_tokens_equal(
        program_source(program, "pool.cu"),
        "__global__ void __launch_bounds__(128) pool() {} int main() { pool<<<dim3(4, 2), 256>>>(); }");
    program_release(program);
}

static void then_the_real_kernel_is_launched_with_defaults(void **state) {
    (void)state;
    Failure failure = launch_failure();
    const Program *program = rival(&failure, "m.o o.o p.o -o infer", 2);
    assert_int_equal(program->sources.count, 1);
    char *expected = string_format("%s int main() { pool<float><<<dim3(4, 2), 256>>>({}, {}); }", plugin);
    assert_tokens_equal(program_source(program, "ops/pool.cu"), expected);
    free(expected);
    program_release(program);
    assert_null(rival(&failure, "m.o o.o p.o -o infer", 3));
}

static void a_plugin_is_linked_as_a_program(void **state) {
    (void)state;
    Failure failure = launch_failure();
    const Program *program = rival(&failure, "-shared m.o o.o p.o -lcublas -o plugin.so", 3);
    assert_null(program_source(program, "load.py"));
    assert_step_is(program, "app", "m.o o.o p.o -lcublas");
    assert_int_equal(recipe_step(&program->recipe, "app")->kind, STEP_LINK);
    program_release(program);
}

static void a_launch_before_main_stays_in_an_earlier_unit(void **state) {
    (void)state;
    Failure failure = launch_failure();
    failure.before_main = true;
    const Program *program = rival(&failure, "m.o o.o p.o -o infer", 1);
    assert_tokens_equal(
        program_source(program, "main.cu"),
        "__global__ void pool(); struct Arena { Arena() { pool<<<1, 1>>>(); } } arena; int main() {}");
    assert_tokens_equal(program_source(program, "pool.cu"), "__global__ void pool() {}");
    assert_step_is(program, "app", "main.o pool.o");
    program_release(program);
}

static void another_call_on_the_kernel_gets_the_values_seen(void **state) {
    (void)state;
    char *values[] = {"attr=8", "value=232449"};
    Failure failure = launch_failure();
    failure.call = "cudaFuncSetAttribute";
    assert_null(rival(&failure, "m.o o.o p.o -o infer", 0));
    failure.values = (Strings){values, COUNT_OF(values), 0};
    const Program *program = rival(&failure, "m.o o.o p.o -o infer", 0);
    assert_tokens_equal(program_source(program, "pool.cu"),
                        "__global__ void pool() {} int main() { cudaFuncSetAttribute(pool, "
                        "cudaFuncAttributeMaxDynamicSharedMemorySize, 232449); }");
    program_release(program);
}

static void a_kernel_that_must_execute_is_not_repeated(void **state) {
    (void)state;
    Failure failure = launch_failure();
    failure.phase = PHASE_KERNEL;
    assert_null(rival(&failure, "m.o o.o p.o -o infer", 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boldest_is_an_empty_kernel_with_the_guilty_target),
        cmocka_unit_test(next_has_the_geometry_and_the_launch_bounds),
        cmocka_unit_test(then_the_real_kernel_is_launched_with_defaults),
        cmocka_unit_test(a_plugin_is_linked_as_a_program),
        cmocka_unit_test(a_launch_before_main_stays_in_an_earlier_unit),
        cmocka_unit_test(another_call_on_the_kernel_gets_the_values_seen),
        cmocka_unit_test(a_kernel_that_must_execute_is_not_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
