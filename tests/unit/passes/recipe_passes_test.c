/* What the passes make of flags, libraries, the run and its files. */
#include "program/private.h"
#include "support/building.h"
#include "support/proposing.h"

static PassInput project(const char *steps, const char *run) {
    static const Machine machine = {.gpu.architecture = "sm_87"};
    static const Failure failure = {.phase = PHASE_HOST};
    const Program *files =
        testing_program("a.cu", "#include \"k.h\"\nint n = SIZE;", "inc/k.h", "", "src/b.cu", "", NULL);
    return (PassInput){
        .program = building_program(files, steps, run), .failure = &failure, .machine = &machine};
}

static const Program *exhaust(const char *pass, const char *steps) {
    return proposing_exhaust(pass, project(steps, "./app"));
}

static void cheapening_keeps_the_target_that_the_gpu_would_use(void **state) {
    (void)state;
    assert_recipe_is(exhaust("cheap-flags",
                             "-c -O3 -G -gencode arch=compute_75,code=compute_75 -gencode "
                             "arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90 a.cu -o a.o\n"
                             "-c -arch=compute_80 -code=sm_80 src/b.cu -o b.o"),
                     "-c -G -gencode arch=compute_86,code=sm_86 a.cu -o a.o\n"
                     "-c -arch=compute_80 -code=sm_80 src/b.cu -o b.o\n",
                     "./app");
}

static void idle_flags_go_and_used_ones_stay(void **state) {
    (void)state;
    assert_recipe_is(
        exhaust("idle-flags",
                "-c -Iinc -Isrc -DSIZE=2 -DOTHER -DNDEBUG -Xcompiler -Wall,-fPIC,-fopenmp a.cu -o a.o\n"
                "a.o -Llib -lm -o app"),
        "-c -Iinc -DSIZE=2 -DNDEBUG -Xcompiler -fopenmp a.cu -o a.o\na.o -lm -o app\n", "./app");
}

static void each_flag_is_offered_everywhere_then_by_step(void **state) {
    (void)state;
    const char *steps = "-c -arch=sm_90 -O2 a.cu -o a.o\n-arch=sm_90 a.o -o app\n";
    assert_recipe_is(proposing_pick("flags", project(steps, "./app"), 0), "-c -O2 a.cu -o a.o\na.o -o app\n",
                     "./app");
    assert_recipe_is(proposing_pick("step-flags", project(steps, "./app"), 1),
                     "-c -arch=sm_90 -O2 a.cu -o a.o\na.o -o app\n", "./app");
}

static void targets_get_plainer_spellings(void **state) {
    (void)state;
    assert_recipe_is(exhaust("targets", "-c -gencode arch=compute_100,code=compute_100 a.cu -o a.o"),
                     "-c -arch=compute_100 a.cu -o a.o\n", "./app");
    const char *two =
        "-c -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 a.cu -o a.o\n";
    assert_recipe_is(exhaust("targets", two), two, "./app");
    assert_recipe_is(exhaust("targets", "-c -arch=native a.cu -o a.o"), "-c -arch=sm_87 a.cu -o a.o\n",
                     "./app");
}

static void device_links_go_with_rdc_or_into_the_link(void **state) {
    (void)state;
    const char *steps = "-c -rdc=true -gencode arch=compute_90,code=lto_90 a.cu -o a.o\n"
                        "-dlink -dlto -arch=sm_90 a.o -o d.o\n-nodlink a.o d.o -o app";
    assert_recipe_is(proposing_pick("device-links", project(steps, "./app"), 0),
                     "-c -gencode arch=compute_90,code=sm_90 a.cu -o a.o\na.o -o app\n", "./app");
    assert_recipe_is(
        proposing_pick("device-links", project(steps, "./app"), 2),
        "-c -rdc=true -gencode arch=compute_90,code=lto_90 a.cu -o a.o\na.o -dlto -arch=sm_90 -o app\n",
        "./app");
}

static void nvcc_takes_over_from_clang(void **state) {
    (void)state;
    PassInput input = project("-c -Iinc a.cu -o a.o\na.o -o app", "./app");
    Step *step = &input.program->recipe.steps.items[0];
    step->compiler = string_copy("clang++");
    array_push(&step->arguments,
               argument_new(ARGUMENT_ARCHITECTURE, "--cuda-gpu-arch=", "sm_80", false, NULL));
    array_push(&step->arguments, argument_new(ARGUMENT_OTHER, "--cuda-path=/opt", "", false, NULL));
    array_push(&step->arguments, argument_new(ARGUMENT_RELOCATABLE, "-fgpu-rdc", "", false, NULL));
    const Program *plain = proposing_pick("plain-compiler", input, 0);
    assert_null(plain->recipe.steps.items[0].compiler);
    assert_recipe_is(
        plain, "-c -Iinc a.cu -gencode arch=compute_80,code=sm_80 -rdc=true -o a.o\na.o -o app\n", "./app");
}

static const char libraries[] = "-c a.cu -o a.o\n-c src/b.cu -o b.o\n-c src/b.cu -o c.o\n"
                                "-lib b.o -o out/libb.a\n"
                                "-shared out/libb.a -lm -Xlinker -soname=libs.so.1 -o out/libs.so.1\n"
                                "a.o -Lout -ls -Xlinker -rpath=$ORIGIN/out c.o -o app\n";

static void libraries_are_flattened_in_place(void **state) {
    (void)state;
    const Program *program = exhaust("libraries", libraries);
    assert_int_equal(program->recipe.steps.count, 4);
    assert_step_is(program, "app", "a.o -Lout b.o -lm -Xlinker -rpath=$ORIGIN/out c.o");
    program_release(program);
}

static void libraries_that_stay_are_linked_by_path(void **state) {
    (void)state;
    const Program *program = exhaust("library-paths", libraries);
    assert_step_is(program, "libs.so", "libb.a -lm");
    assert_step_is(program, "app", "a.o -Lout ./libs.so c.o");
    program_release(program);
}

static void an_unlinked_library_goes_with_what_only_it_needs(void **state) {
    (void)state;
    PassInput input = {.program = exhaust("link-inputs", libraries)};
    assert_step_is(input.program, "app", "a.o -Lout -Xlinker -rpath=$ORIGIN/out c.o");
    const Program *program = proposing_exhaust("spare-steps", input);
    assert_int_equal(program->recipe.steps.count, 3);
    assert_null(recipe_step(&program->recipe, "b.o"));
    program_release(program);
    assert_recipe_is(
        exhaust("leftover-steps", "-c a.cu -o a.o\n-c src/b.cu -o b.o\n-lib b.o -o libb.a\na.o -o app"),
        "-c a.cu -o a.o\na.o -o app\n", "./app");
}

static void link_order_is_asked_by_the_name_of_the_unit(void **state) {
    (void)state;
    PassInput input = project("-c a.cu -o 1.o\n-c src/b.cu -o 2.o\n-lm 1.o 2.o -o app", "./app");
    Proposals proposals = {0};
    proposing_pass("link-order")->propose(&input, &proposals);
    assert_int_equal(proposals.list.count, 1);
    const Proposal *question = &proposals.list.items[0];
    assert_string_equal(question->condition, "if b.cu is linked first");
    assert_recipe_is(program_apply(input.program, question->edits.items, question->edits.count),
                     "-c a.cu -o 1.o\n-c src/b.cu -o 2.o\n-lm 2.o 1.o -o app\n", "./app");
    proposals_free(&proposals);
    program_release(input.program);
}

static void the_run_loses_its_arguments_and_their_values(void **state) {
    (void)state;
    const char *steps = "-c a.cu -o a.o\na.o -o app\n", *run = "./app --size 3 'x y'";
    assert_recipe_is(proposing_pick("run-command", project(steps, run), 0), steps, "./app");
    assert_recipe_is(proposing_pick("run-command", project(steps, run), 1), steps, "./app 'x y'");
    assert_null(proposing_pick("run-command", project(steps, "./app"), 0));
}

static PassInput with_data(const Failure *failure) {
    const Program *files = testing_program("a.cu", "", "in.txt", "one\ntwo\n", "README", "hello\n", NULL);
    return (PassInput){.program = building_program(files, "-c a.cu -o a.o\na.o -o app", "./app in.txt"),
                       .failure = failure};
}

static void data_goes_by_files_and_unless_guarded_by_lines(void **state) {
    (void)state;
    const Program *program = proposing_pick("data-files", with_data(NULL), 0);
    assert_null(program_source(program, "README"));
    program = proposing_pick("data-lines", (PassInput){.program = program}, 0);
    assert_string_equal(program_source(program, "in.txt")->text, "two\n");
    program = proposing_exhaust("data-files", (PassInput){.program = program});
    assert_int_equal(program->sources.count, 1);
    program_release(program);
    assert_null(proposing_pick("data-lines", with_data(&(Failure){.guard = GUARD_KERNEL}), 0));
}

static void assert_data_becomes(const char *pass, const char *path, const char *text, const char *expected) {
    const Program *files = testing_program("a.cu", "", path, text, NULL);
    const Program *program = proposing_exhaust(
        pass, (PassInput){.program = building_program(files, "-c a.cu -o a.o\na.o -o app", "./app")});
    assert_string_equal(program_source(program, path)->text, expected);
    program_release(program);
}

static void values_become_neutral(void **state) {
    (void)state;
    assert_data_becomes("neutral-values", "pay.csv", "Ann Lee,ann@acme.com,85000.50\n", "x x,x,1\n");
    assert_data_becomes("neutral-shapes", "a.cfg", "key=sk-Ab12 2048\n", "xxx=xx-xx11 2048\n");
    assert_data_becomes("neutral-values", "run.py",
                        "#!/bin/python3\nlogin('it\\'s me') # ask Bob\n\"\"\"the \"plan\"\n\"\"\"\n",
                        "#!/bin/python3\nlogin('x\\'s x') # x x\n\"\"\"x \"x\"\n\"\"\"\n");
}

static void binary_data_becomes_zeros(void **state) {
    (void)state;
    static const char bytes[] = "secret\0bytes of a weight", zeros[sizeof bytes] = {0};
    Sources sources = {0};
    array_push(&sources, source_new("w.bin", SOURCE_DATA, bytes, sizeof bytes));
    const Program *program = program_new(sources, (Recipe){0});
    program = proposing_exhaust("neutral-shapes", (PassInput){.program = program});
    assert_int_equal(program_source(program, "w.bin")->size, sizeof bytes);
    assert_memory_equal(program_source(program, "w.bin")->text, zeros, sizeof bytes);
    program_release(program);
}

static void flags_and_arguments_get_neutral_values(void **state) {
    (void)state;
    PassInput input =
        project("-c a.cu -DKEY=abc123 -DN=4096 -o a.o\na.o -o app", "./app --token=s3cret 64 12345678");
    assert_recipe_is(proposing_exhaust("neutral-arguments", input),
                     "-c a.cu -DKEY=x -DN=1 -o a.o\na.o -o app\n", "./app --token=x 1 1");
}

static void a_printed_failure_does_not_quote_data(void **state) {
    (void)state;
    const Program *program = building_program(
        testing_program("a.cu", "char *s = \"wrong pay for\";", "pay.csv", "wrong,Smith,85000\n", NULL),
        "-c a.cu -o a.o", "./app");
    Failure failure = {.error = string_copy("wrong-result"),
                       .message = string_copy("wrong pay for Smith: 85000"),
                       .cause = string_copy("It prints wrong pay for Smith: 85000.")};
    private_hide_in_failure(&failure, program);
    assert_string_equal(failure.cause, "It prints wrong pay for <private>: <private>.");
    failure_free(&failure);
    program_release(program);
}

static void only_the_values_of_variables_are_private(void **state) {
    (void)state;
    const Program *program =
        building_program(testing_program("a.cu", "int main() {}", NULL), "-c a.cu -o a.o", "./app");
    setenv("OLDPWD", "/srv/tables", 1);
    setenv("ledger", "check Smith", 1);
    Failure failure = {.error = string_copy("wrong-result"),
                       .message = string_copy("check failed: ledger tables vs Smith")};
    private_hide_in_failure(&failure, program);
    assert_string_equal(failure.message, "check failed: ledger tables vs <private>");
    unsetenv("ledger");
    failure_free(&failure);
    program_release(program);
}

static void outputs_get_natural_names(void **state) {
    (void)state;
    const char *steps =
        "-c src/b.cu -o out/b.cu.o\n-c -DX src/b.cu -o out/c.cu.o\nout/b.cu.o out/c.cu.o -o out/infer";
    assert_recipe_is(proposing_exhaust("output-names", project(steps, "./out/infer 3")),
                     "-c src/b.cu -o b.o\n-c -DX src/b.cu -o b_2.o\nb.o b_2.o -o app\n", "./app 3");
    assert_recipe_is(proposing_exhaust("output-names", project("-c a.cu -o a.o\na.o -o é$", "'./é$' 3")),
                     "-c a.cu -o a.o\na.o -o app\n", "./app 3");
}

static void a_unit_of_cuda_gets_its_extension(void **state) {
    (void)state;
    const Program *program = building_program(testing_program("a.cpp", "", "b.cpp", "", NULL),
                                              "-c -x cu a.cpp -o a.o\n-c b.cpp -o b.o", "./app");
    assert_recipe_is(proposing_exhaust("cuda-names", (PassInput){.program = program}),
                     "-c a.cu -o a.o\n-c b.cpp -o b.o\n", "./app");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cheapening_keeps_the_target_that_the_gpu_would_use),
        cmocka_unit_test(idle_flags_go_and_used_ones_stay),
        cmocka_unit_test(each_flag_is_offered_everywhere_then_by_step),
        cmocka_unit_test(targets_get_plainer_spellings),
        cmocka_unit_test(device_links_go_with_rdc_or_into_the_link),
        cmocka_unit_test(nvcc_takes_over_from_clang),
        cmocka_unit_test(libraries_are_flattened_in_place),
        cmocka_unit_test(libraries_that_stay_are_linked_by_path),
        cmocka_unit_test(an_unlinked_library_goes_with_what_only_it_needs),
        cmocka_unit_test(link_order_is_asked_by_the_name_of_the_unit),
        cmocka_unit_test(the_run_loses_its_arguments_and_their_values),
        cmocka_unit_test(data_goes_by_files_and_unless_guarded_by_lines),
        cmocka_unit_test(values_become_neutral),
        cmocka_unit_test(binary_data_becomes_zeros),
        cmocka_unit_test(flags_and_arguments_get_neutral_values),
        cmocka_unit_test(a_printed_failure_does_not_quote_data),
        cmocka_unit_test(only_the_values_of_variables_are_private),
        cmocka_unit_test(outputs_get_natural_names),
        cmocka_unit_test(a_unit_of_cuda_gets_its_extension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
