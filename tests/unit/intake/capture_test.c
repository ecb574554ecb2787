/* Tiny projects are captured by their real builds. Each Program is then replayed with plain nvcc, after the
 * project and its copy are gone, and must print what the project would. Most are plain C, which is quick. */
#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "base/shell.h"
#include "intake/project/capture.h"
#include "intake/project/files/bounds.h"
#include "program/edit.h"
#include "program/nvcc/chevrons.h"
#include "support/testing.h"

#define PRINTS(value) "int printf(const char *, ...);\nint main(void) { printf(\"%d\", " value "); }\n"
#define PRINTS_FILE(path) "#include <stdio.h>\nint main(void) { putchar(fgetc(fopen(" path ", \"r\"))); }\n"

typedef struct Fixture {
    char *root, *project, *scratch;
    Machine machine;
    bool may_fail;
    Capture *capture;
    const Program *program;
    Error error;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = memory_new(sizeof *fixture);
    fixture->root = folder_make_unique("/tmp/cured-capture-", NULL);
    fixture->project = path_join(fixture->root, "user/my $pröject's");
    fixture->scratch = path_join(fixture->root, "scratch");
    char *nvcc = path_find_program("nvcc"), *real = path_absolute(nvcc);
    fixture->machine = (Machine){.gpu = {.kind = GPU_MODEL, .architecture = string_copy("sm_90")},
                                 .nvcc = nvcc,
                                 .toolkit = path_join(real, "../..")};
    free(real);
    *state = fixture;
    return !folder_make(fixture->scratch, NULL) || !folder_make(fixture->project, NULL);
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    if (fixture->program) {
        program_release(fixture->program);
    }
    capture_delete(fixture->capture);
    error_free(&fixture->error);
    machine_free(&fixture->machine);
    folder_remove(fixture->root);
    free(fixture->scratch);
    free(fixture->project);
    free(fixture->root);
    free(fixture);
    return 0;
}

static void write_file(const Fixture *fixture, const char *path, const char *text) {
    char *file = path_join(fixture->project, path);
    assert_true(file_write(file, text, strlen(text), NULL));
    free(file);
}

static void assert_shell(const char *folder, const char *script, const char *expected) {
    Strings words = strings_split("sh -ec", " ");
    strings_add(&words, script);
    Outcome outcome = process_run(&(Command){.words = &words, .folder = folder, .separate_errors = true});
    if (!outcome_succeeded(&outcome) || !string_equal(text_string(&outcome.output), expected)) {
        fail_msg("%s\nprinted \"%s\", not \"%s\"\n%s", script, text_string(&outcome.output), expected,
                 text_string(&outcome.errors));
    }
    outcome_free(&outcome);
    strings_free(&words);
}

static bool try_capture(Fixture *fixture, const char *path, const char *build) {
    char *project = path_join(fixture->project, path);
    Hash before = capture_project_hash(project, NULL);
    fixture->capture = capture_new(&(CaptureOptions){.project = project,
                                                     .build = build,
                                                     .scratch = fixture->scratch,
                                                     .machine = &fixture->machine,
                                                     .jobs = 2,
                                                     .may_fail = fixture->may_fail},
                                   &fixture->error);
    assert_true(hash_equal(before, capture_project_hash(project, NULL)));
    free(project);
    return fixture->capture != NULL;
}

/* Without `run`, the project must have exactly one choice. */
static void capture(Fixture *fixture, const char *path, const char *build, const char *run) {
    if (!try_capture(fixture, path, build)) {
        fail_msg("%s", fixture->error.message);
    }
    const RunChoices *choices = capture_choices(fixture->capture);
    RunChoice own = {.command = (char *)run};
    assert_true(run || fixture->may_fail || choices->count == 1);
    fixture->program = capture_program(fixture->capture, run ? &own : choices->items, &fixture->error);
    if (!fixture->program) {
        fail_msg("%s", fixture->error.message);
    }
}

static char *recipe_text(const Fixture *fixture) {
    Text text = {0};
    array_each (step, &fixture->program->recipe.steps) {
        Strings words = step_words(step);
        char *command = shell_join(&words);
        text_format(&text, "%s %s\n", step->compiler ? step->compiler : "nvcc", command);
        free(command);
        strings_free(&words);
    }
    return text_take(&text);
}

static void assert_recipe(const Fixture *fixture, const char *expected) {
    char *text = recipe_text(fixture);
    assert_string_equal(text, expected);
    free(text);
}

/* What is replayed is a candidate without edits, which has lost every file that seems unread. */
static void assert_replay_prints(const Fixture *fixture, const char *expected) {
    const Recipe *recipe = &fixture->program->recipe;
    char *folder = path_join(fixture->root, "replay"), *user = path_join(fixture->root, "user");
    const Program *candidate = program_apply(fixture->program, &(Edit){0}, 0);
    assert_true(program_write(candidate, folder, false, NULL));
    program_release(candidate);
    folder_remove(user);
    folder_remove(fixture->scratch);
    char *script = recipe_text(fixture);
    string_set(&script, string_format("%scd %s\n%s", script, recipe->run_folder ? recipe->run_folder : ".",
                                      recipe->run));
    assert_shell(folder, script, expected);
    free(script);
    free(user);
    free(folder);
}

static bool is_seeded(const Fixture *fixture, const char *output) {
    char *file = path_join(capture_folder(fixture->capture), output);
    bool found = file_exists(file);
    free(file);
    return found;
}

static void one_call_is_split_and_its_objects_are_kept(void **state) {
    write_file(*state, "a/util.c", "int b(void);\n" PRINTS("b()"));
    write_file(*state, "b/util.c", "int b(void) { return N; }\n");
    write_file(*state, "build.sh", "nvcc -DN=4 -nodlink a/util.c b/util.c -lm -lpthread -o app\r\n");
    capture(*state, ".", NULL, NULL);
    assert_recipe(*state, "nvcc -c -DN=4 a/util.c -o util.o\nnvcc -c -DN=4 b/util.c -o util-2.o\n"
                          "nvcc -nodlink util.o util-2.o -lm -o app\n");
    char *folder = string_copy(capture_folder(((Fixture *)*state)->capture));
    assert_shell(folder,
                 "gcc util.o util-2.o -o seeded; ./seeded; readelf -S util.o | grep -c ' .debug_line '",
                 "41\n");
    free(folder);
}

static void a_project_built_in_place_is_built_again(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "Makefile", "all:\n\t$(MAKE) -C src\n");
    write_file(fixture, "src/Makefile", "../app: main.o\n\tgcc $^ -o $@\n");
    write_file(fixture, "src/main.c", PRINTS("7"));
    assert_shell(fixture->project, "make -s >/dev/null; chmod -R a-w .", "");
    capture(fixture, ".", NULL, NULL);
    assert_recipe(fixture,
                  "nvcc -c src/main.c -o src/main.o\nnvcc src/main.o -nodlink -cudart none -o app\n");
    assert_true(is_seeded(fixture, "src/main.o"));
    assert_null(program_source(fixture->program, "app"));
    assert_null(program_source(fixture->program, "src/main.o"));
}

static void cmake_libraries_keep_their_meaning(void **state) {
    Fixture *fixture = *state;
    write_file(
        fixture, "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(p C)\n"
        "add_library(hooks STATIC hook.c)\n"
        "add_library(base SHARED base.c)\n"
        "set_target_properties(base PROPERTIES VERSION 1.2.3 SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY lib)\n"
        "add_executable(unused main.c)\nadd_executable(app main.c)\n"
        "configure_file(config.h.in config.h)\ninclude_directories(${PROJECT_BINARY_DIR})\n"
        "link_libraries(base)\ntarget_link_libraries(unused base)\n"
        "target_link_libraries(app -Wl,--whole-archive hooks -Wl,--no-whole-archive base)\n"
        "enable_testing()\nadd_test(NAME smoke COMMAND app)\n");
    write_file(fixture, "CMakePresets.json",
               "{\"version\": 3, \"configurePresets\": [{\"name\": \"fast\", \"generator\": \"Ninja\", "
               "\"cacheVariables\": "
               "{\"VALUE\": \"5\", \"CMAKE_NINJA_FORCE_RESPONSE_FILE\": \"ON\"}}]}");
    write_file(fixture, "build/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere\n");
    write_file(fixture, "config.h.in",
               "#define VALUE @VALUE@\n#define DATA \"@PROJECT_SOURCE_DIR@/data/in.md\"\n");
    write_file(fixture, "data/in.md", "x");
    write_file(fixture, "hook.c",
               "int putchar(int);\n__attribute__((constructor)) static void f(void) { putchar('h'); }\n");
    write_file(fixture, "base.c", "#include <config.h>\nint base(void) { return VALUE; }\n");
    write_file(fixture, "main.c",
               "#include <stdio.h>\n#include <config.h>\nint base(void);\n"
               "int main(void) { printf(\"%d%c\", base(), fgetc(fopen(DATA, \"r\"))); }\n");
    capture(fixture, ".", NULL, NULL);
    assert_string_equal(capture_choices(fixture->capture)->items[0].name, "smoke");
    assert_null(recipe_step(&fixture->program->recipe, "build/unused"));
    assert_true(is_seeded(fixture, "build/CMakeFiles/hooks.dir/hook.c.o"));
    assert_false(is_seeded(fixture, "build/CMakeFiles/app.dir/main.c.o"));
    assert_replay_prints(fixture, "h5x");
}

static void headers_outside_the_root_come_along(void **state) {
    write_file(*state, "../common/one.h", "#include \"../more/two.h\"\n");
    write_file(*state, "../more/two.h", "#define TWO 2\n");
    write_file(*state, "../more/three.h", "#define THREE 3\n");
    write_file(*state, "table.def", "#define FOUR 4\n");
    write_file(*state, "main.c",
               "\xEF\xBB\xBF#include <one.h>\r\n#include \"../more/three.h\"\r\n#include TABLE\r\n" PRINTS(
                   "TWO * THREE * FOUR"));
    capture(*state, ".", "gcc -I../common '-DTABLE=\"table.def\"' main.c -o app", NULL);
    const Source *main = program_source(((Fixture *)*state)->program, "main.c");
    assert_true(
        string_starts(main->text, "#include <one.h>\n#include \"external/more/three.h\"\n#include TABLE\n"));
    assert_replay_prints(*state, "24");
}

static void the_brackets_of_a_launch_lose_their_gaps(void **state) {
    static const char *const texts[][2] = {
        {"k << <f(a >> 1), 2 >> > (v);", "k <<< f(a >> 1), 2  >>> (v);"},
        {"k<T> < < <1, n<2>() > > >();", "k<T> <<<  1, n<2>()   >>>();"},
        {"k<<<1, 2>> >();", "k<<<1, 2 >>>();"},
        {"friend A &operator<< <T>(A &, B<C<D<T>> >()); \"k << <1>> >()\";", NULL},
        {"a << <1; b >> > (c);", NULL},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Text code = {0};
        text_add(&code, texts[i][0]);
        chevrons_join(&code);
        assert_string_equal(code.bytes, texts[i][texts[i][1] != NULL]);
        text_free(&code);
    }
}

static void odd_characters_in_defines_and_paths_stay_text(void **state) {
    write_file(*state, "a b,é/v.h", "#define V 1\n");
    write_file(*state, "it's.c",
               "#include <stdio.h>\n#include <v.h>\nint main(void) { fputs(TEXT, stdout); }\n");
    write_file(*state, "flags", "'-Ia b,é' -DTEXT='\"$HOME, `x` \\\\\\\"q\\\\\\\\\"'");
    capture(*state, ".", "ccache gcc @flags -c \"it's.c\" -o a.o && rm flags && gcc a.o -o app", NULL);
    assert_replay_prints(*state, "$HOME, `x` \"q\\");
}

static void start_afresh(void **state) {
    tear_down(state);
    assert_int_equal(set_up(state), 0);
}

/* Each folder has a v.h with its own number, and 0 where no header is found. */
static void every_flag_for_the_search_path_keeps_its_meaning(void **state) {
    static const struct {
        const char *build, *prints;
    } cases[] = {
        {"gcc -I2 -iquote 1", "1 2"},
        {"gcc -idirafter 1 -isystem 2", "2 2"},
        {"gcc -I1 -I2 -isystem 1", "2 2"},
        {"gcc -I1 -I- -I2", "1 2"},
        {"gcc --include-directory-after=1 -Wp,-iquote,2", "2 1"},
        {"gcc -iprefix ./ -iwithprefix 1 -Xpreprocessor -iquote -Xpreprocessor 2", "2 1"},
        {"gcc -iquote '3 ,x' -imacros 1/v.h", "3 0"},
        {"nvcc -nodlink -I1 -Xcompiler -I2", "2 2"},
        {"nvcc -nodlink -Xcompiler -iquote,1,-idirafter2", "1 2"},
        {"CPLUS_INCLUDE_PATH=1 C_INCLUDE_PATH=2 gcc", "2 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++, start_afresh(state)) {
        write_file(*state, "1/v.h", "#undef V\n#define V 1\n");
        write_file(*state, "2/v.h", "#undef V\n#define V 2\n");
        write_file(*state, "3 ,x/v.h", "#undef V\n#define V 3\n");
        write_file(*state, "main.c",
                   "#include \"v.h\"\nint quoted = V;\n#undef V\n#define V 0\n"
                   "#if __has_include(<v.h>)\n#include <v.h>\n#endif\n"
                   "int printf(const char *, ...);\nint main(void) { printf(\"%d %d\", quoted, V); }\n");
        char *build = string_format("%s main.c -o app", cases[i].build);
        capture(*state, ".", build, NULL);
        assert_shell(capture_folder(((Fixture *)*state)->capture), "./app", cases[i].prints);
        assert_replay_prints(*state, cases[i].prints);
        free(build);
    }
}

static void headers_that_no_directive_names_are_kept(void **state) {
    write_file(*state, "1/next.h", "#include_next <next.h>\n");
    write_file(*state, "2/next.h", "#include_next <next.h>\n");
    write_file(*state, "3/next.h", "#define NEXT 1\n");
    write_file(*state, "1/features.h", "#define UNDER_SYSTEM 20\n#include_next <features.h>\n");
    write_file(*state, "src/part_b.h", "#include \"inner.h\"\n");
    write_file(*state, "src/inner.h", "#define PASTED 300\n");
    write_file(*state, "src/marker.h", "");
    write_file(*state, "config/site.h", "#define ABSOLUTE 50000\n");
    write_file(*state, "src/main.c",
               "#include <stdio.h>\n#include <next.h>\n#include SITE\n#define TEXT(x) #x\n"
               "#define PART(x) TEXT(part_##x.h)\n#include PART(b)\n"
               "#if __has_include(\"marker.h\")\n#define ASKED 4000\n#endif\n" PRINTS(
                   "NEXT + UNDER_SYSTEM + PASTED + ASKED + ABSOLUTE"));
    capture(*state, ".", "gcc -I1 -I2 -I3 -DSITE=\"\\\"$PWD/config/site.h\\\"\" src/main.c -o app", NULL);
    assert_replay_prints(*state, "54321");
}

static void a_header_behind_a_link_is_still_read_once(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "src/lib/once.h", "#pragma once\n#include \"../up.h\"\nint once = UP;\n");
    write_file(fixture, "src/up.h", "#define UP 6\n");
    write_file(fixture, "main.c", "#include <name/once.h>\n#include \"src/lib/once.h\"\n" PRINTS("once"));
    assert_shell(fixture->project, "mkdir include; ln -s ../src/lib include/name", "");
    capture(fixture, ".", "gcc -Iinclude main.c -o app", NULL);
    assert_replay_prints(fixture, "6");
}

static void a_precompiled_header_brings_what_it_was_made_from(void **state) {
    write_file(*state, "all.h", "#define TEXT(x) #x\n#define PART(x) TEXT(x##_part.h)\n#include PART(my)\n");
    write_file(*state, "my_part.h", "#define V 8\n");
    write_file(*state, "main.c", PRINTS("V"));
    capture(*state, ".",
            "gcc -g1 -x c-header -c all.h && gcc -Winvalid-pch -Werror -include all.h main.c -o app", NULL);
    assert_replay_prints(*state, "8");
}

static void warnings_are_no_errors_after_a_build_that_succeeds(void **state) {
    write_file(*state, "main.c", PRINTS("1"));
    capture(*state, ".",
            "gcc -Wall -Werror -Werror=shadow -c main.c && nvcc --Werror all-warnings main.o -o app", NULL);
    char *recipe = recipe_text(*state);
    assert_non_null(strstr(recipe, "-Wall"));
    assert_null(strstr(recipe, "Werror"));
    free(recipe);
}

static void the_last_of_a_repeated_flag_counts(void **state) {
    write_file(*state, "t.c", "");
    capture(*state, ".",
            "gcc -c -funsigned-char -O2 -fsigned-char -funsigned-char -Os t.c -o a.o;"
            "nvcc -c -arch=sm_100 -arch=sm_90 -arch=sm_100 -Xptxas -O1 -Xptxas -O2 -Xptxas -O1 t.c -o b.o;"
            "gcc -shared a.o b.o -o t.so",
            "./t.so");
    char *recipe = recipe_text(*state);
    assert_non_null(
        strstr(recipe, "-c -Xcompiler -fsigned-char -Xcompiler -funsigned-char -Xcompiler -Os t.c"));
    assert_non_null(strstr(recipe, "-c -arch=sm_100 -Xptxas -O1 -Xptxas -O2 -Xptxas -O1 t.c"));
    free(recipe);
}

static void a_language_holds_for_the_inputs_after_it(void **state) {
    write_file(*state, "a.c", "int b(void), c(void);\n" PRINTS("(int)sizeof 'a' * 100 + b() * 10 + c()"));
    write_file(*state, "b.c", "extern \"C\" int b() { return sizeof 'b'; }\n");
    write_file(*state, "c.c", "int c(void) { return sizeof 'c'; }\n");
    capture(*state, ".", "gcc a.c -x c++ b.c -x none c.c -o app", NULL);
    assert_replay_prints(*state, "414");
}

static void an_overwritten_object_is_two_steps(void **state) {
    write_file(*state, "f.c", "int NAME(void) { return N; }\n");
    write_file(*state, "main.c", "int a(void), b(void);\n" PRINTS("a() * 10 + b()"));
    capture(*state, ".",
            "gcc -c -DNAME=a -DN=1 f.c; ar rc liba.a f.o; gcc -c -DNAME=b -DN=2 f.c; ar rc libb.a f.o;"
            "gcc main.c -L. -la -lb -o tmp; mkdir bin; mv tmp bin/app",
            NULL);
    assert_replay_prints(*state, "12");
}

static void prebuilt_libraries_are_data(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "v.c", "int v(void) { return 9; }\n");
    assert_shell(fixture->project,
                 "mkdir lib; gcc -shared -fPIC v.c -Wl,-soname,libv.so.2 -o lib/libv.so.2.0; rm v.c;"
                 "ln -s libv.so.2.0 lib/libv.so; ln -s libv.so.2.0 lib/libv.so.2",
                 "");
    write_file(fixture, "main.c", "int v(void);\n" PRINTS("v()"));
    capture(fixture, ".", "gcc main.c -Llib -lv -Wl,-rpath,\"$PWD/lib\" -o app", NULL);
    assert_int_equal(program_source(fixture->program, "lib/libv.so.2")->kind, SOURCE_DATA);
    assert_replay_prints(fixture, "9");
}

static void a_conda_environment_is_the_machines(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "../../env/conda-meta/history", "");
    write_file(fixture, "../../env/include/v.h", "int v(void);\n");
    write_file(fixture, "../../env/v.c", "int v(void) { return 9; }\n");
    assert_shell(fixture->root, "mkdir env/lib; gcc -shared -fPIC env/v.c -o env/lib/libv.so", "");
    write_file(fixture, "main.c", "#include <v.h>\n" PRINTS("v()"));
    char *build = shell_format("E=%s/env; gcc main.c -I$E/include -L$E/lib -lv -Wl,-rpath,$E/lib -o app",
                               fixture->root);
    capture(fixture, ".", build, NULL);
    assert_int_equal(fixture->program->sources.count, 1);
    assert_replay_prints(fixture, "9");
    free(build);
}

static void a_script_gets_the_library_that_it_loads(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "plugin.c", "int answer(void) { return 42; }\n");
    write_file(fixture, "load.py", "import ctypes\nprint(ctypes.CDLL('./libplugin.so.1').answer())\n");
    write_file(fixture, "tool.c", PRINTS("0"));
    capture(fixture, ".",
            "gcc tool.c -o tool; gcc -shared -fPIC plugin.c -o libplugin.so.1.0; ln -s libplugin.so.1.0 "
            "libplugin.so.1",
            "python3 load.py");
    assert_null(recipe_step(&fixture->program->recipe, "tool"));
    assert_replay_prints(fixture, "42\n");
}

static void loose_files_are_built_for_the_gpu(void **state) {
    write_file(*state, "include/lib/f.h", "int f(void);\n");
    write_file(*state, "src/f.c", "#include \"body.c\"\n");
    write_file(*state, "src/body.c", "int f(void) { return 3; }\n");
    write_file(*state, "src/main.c", "#include <lib/f.h>\n" PRINTS("f()"));
    capture(*state, ".", NULL, NULL);
    assert_recipe(*state, "nvcc -c -arch=sm_90 -Iinclude src/f.c -o src/f.c.o\n"
                          "nvcc -c -arch=sm_90 -Iinclude src/main.c -o src/main.c.o\n"
                          "nvcc -arch=sm_90 src/f.c.o src/main.c.o -o src/main\n");
}

static void a_single_file_takes_only_what_it_names(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "one.c", "#include \"sub/one.h\"\n" PRINTS_FILE("INPUT"));
    write_file(fixture, "sub/one.h", "#define INPUT \"in.txt\"\n");
    write_file(fixture, "in.txt", "y");
    write_file(fixture, "other.c", "broken");
    write_file(fixture, "other.txt", "");
    write_file(fixture, "Makefile", "broken");
    capture(fixture, "one.c", NULL, NULL);
    assert_int_equal(fixture->program->sources.count, 3);
    assert_replay_prints(fixture, "y");
}

static void a_moved_compilation_database_still_builds(void **state) {
    write_file(*state, "inc/v.h", "#define V (N + 1)\n");
    write_file(*state, "main.c", "#include <v.h>\n" PRINTS("V"));
    write_file(*state, "compile_commands.json",
               "[{\"directory\": \"/old/p/out\", \"file\": \"/old/p/main.c\", "
               "\"command\": \"gcc -DN=5 -I/old/p/inc -o gone/main.o -c /old/p/main.c\"}]");
    capture(*state, ".", NULL, NULL);
    assert_replay_prints(*state, "6");
}

static void a_run_in_another_folder_reaches_outside_data(void **state) {
    write_file(*state, "../input", "z");
    write_file(*state, "main.c", "#include <stdio.h>\nint main(void) { putchar(getchar()); }\n");
    capture(*state, ".", "mkdir out; gcc main.c -o out/app", "cd out && ./app < ../../input");
    assert_replay_prints(*state, "z");
}

static void a_build_never_writes_into_the_project(void **state) {
    Fixture *fixture = *state;
    string_set(&fixture->project, path_join(fixture->root, "user/plain"));
    write_file(fixture, "main.c", PRINTS("1"));
    write_file(fixture, "../elsewhere/keep", "");
    assert_shell(fixture->project,
                 "ln -s \"$PWD/main.c\" alias; ln -s ../elsewhere out; "
                 "echo \"echo >>alias; touch $PWD/made ../plain/too; gcc $PWD/main.c -o out/app\" >build.sh",
                 "");
    capture(fixture, ".", NULL, NULL);
    assert_shell(fixture->project, "echo * out/*", "alias build.sh main.c out out/keep\n");
    assert_replay_prints(fixture, "1");
}

static void large_data_is_not_copied(void **state) {
    Fixture *fixture = *state;
    if (!process_can_intercept()) {
        skip();
    }
    write_file(fixture, "main.c", PRINTS_FILE("\"big.bin\""));
    assert_shell(fixture->project, "echo w >big.bin; truncate -s 9M big.bin", "");
    capture(fixture, ".", "cat big.bin >/dev/null; gcc main.c -o app", NULL);
    assert_shell(capture_folder(fixture->capture), "test -L big.bin", "");
    assert_replay_prints(fixture, "w");
}

static void a_failed_build_shows_its_output(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "main.c", "#error no such luck\n");
    assert_false(try_capture(fixture, ".", "gcc main.c; true"));
    assert_non_null(strstr(fixture->error.message,
                           "the build failed: gcc main.c; true\n  | main.c:1:2: error: #error no such luck"));
}

static void a_wrong_guess_lists_the_builds_in_folders(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "Makefile", "all: ; @echo 'nvcc fatal   : no such GPU'; seq 30; false\n");
    write_file(fixture, "gpu/one.sh", "nvcc -o one one.cu\n");
    write_file(fixture, "gpu/plot.sh", "gnuplot\n");
    write_file(fixture, "other/Makefile", "NVCC = nvcc\n");
    write_file(fixture, "third/CMakeLists.txt", "project(third CUDA)\n");
    write_file(fixture, "third/part/CMakeLists.txt", "target_link_libraries(part CUDA::cudart)\n");
    assert_false(try_capture(fixture, ".", NULL));
    assert_non_null(strstr(fixture->error.message, "  | nvcc fatal   : no such GPU\n  | ...\n"));
    assert_non_null(strstr(fixture->error.message,
                           "'COMMAND'\n    --build='cd gpu && bash one.sh'\n"
                           "    --build='cmake -S third -B build && cmake --build build'\n"
                           "    --build='make -C other'"));
}

static void a_build_that_may_fail_ends_with_the_failed_step(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "good.c", "int good;\n");
    write_file(fixture, "bad.c", "#error\n");
    fixture->may_fail = true;
    capture(fixture, ".", "gcc -c good.c && gcc -c bad.c && gcc good.o bad.o", NULL);
    assert_true(capture_build_failed(fixture->capture));
    assert_recipe(fixture, "nvcc -c bad.c -o bad.o\n");
}

static void a_parallel_build_fails_with_its_first_unit(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "z.c", "#error\n");
    write_file(fixture, "a.c", "#error\n");
    write_file(fixture, "Makefile",
               "all: z.o a.o\nz.o: ; until test -e done; do sleep 0.1; done; gcc -c z.c\n"
               "a.o: ; gcc -c a.c || { touch done; false; }\n");
    fixture->may_fail = true;
    capture(fixture, ".", NULL, NULL);
    assert_recipe(fixture, "nvcc -c z.c -o z.o\n");
}

static void a_failed_call_brings_each_of_its_units(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "a.c", "#warning\n");
    write_file(fixture, "b.c", "#error\n");
    fixture->may_fail = true;
    capture(fixture, ".", "gcc -c a.c b.c; gcc a.o b.o", NULL);
    assert_recipe(fixture, "nvcc -c a.c -o a.o\nnvcc -c b.c -o b.o\n");
}

static void a_compile_that_only_shows_its_error_is_the_failed_step(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "a.c", "#error\n");
    fixture->may_fail = true;
    capture(fixture, ".", "nvcc -Xcompiler -fdiagnostics-color=always -c a.c -o /dev/null", NULL);
    assert_recipe(fixture, "nvcc -c a.c -o external/null.o\n");
}

static void ptxas_keeps_the_users_words(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "k/dump.txt", "not PTX\n");
    write_file(fixture, "k/more", "--maxrregcount 32");
    fixture->may_fail = true;
    capture(fixture, ".", "cd k; ptxas --gpu-name sm_90 -O1 -c -optf more dump.txt -o /dev/null", NULL);
    assert_recipe(fixture, "ptxas --gpu-name sm_90 -O1 -c --maxrregcount 32 k/dump.txt -o external/null\n");
    assert_int_equal(program_source(fixture->program, "k/dump.txt")->kind, SOURCE_PTX);
}

static void loose_ptx_is_assembled_for_the_gpu_and_for_its_target(void **state) {
    static const struct {
        const char *target, *build;
    } cases[] = {
        {"sm_80", "ptxas -arch=sm_90 k.ptx -o k.cubin && ptxas -arch=sm_80 k.ptx -o k.cubin"},
        {"sm_20", "ptxas -arch=sm_90 k.ptx -o k.cubin"},
        {"sm_90a", "ptxas -arch=sm_90a k.ptx -o k.cubin"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++, start_afresh(state)) {
        char *text = string_format(".version 8.0\n.target %s\n.address_size 64\n", cases[i].target);
        write_file(*state, "k.ptx", text);
        assert_true(try_capture(*state, "k.ptx", NULL));
        assert_string_equal(capture_build_command(((Fixture *)*state)->capture), cases[i].build);
        free(text);
    }
}

/* The first call is how CMake asks nvcc where its toolkit is. */
#define FAILING_TRIALS "nvcc -v __cmake_determine_cuda; gcc -fno-such -c able.c 2>/dev/null; "

static void a_trial_of_the_compiler_is_not_the_failed_step(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "able.c", "int able;\n");
    write_file(fixture, "bad.c", "#error\n");
    fixture->may_fail = true;
    capture(fixture, ".", FAILING_TRIALS "gcc -c bad.c", NULL);
    assert_recipe(fixture, "nvcc -c bad.c -o bad.o\n");
}

static void a_trial_of_the_compiler_fails_no_build(void **state) {
    Fixture *fixture = *state;
    write_file(fixture, "able.c", "int able;\n");
    write_file(fixture, "main.c", PRINTS("1"));
    fixture->may_fail = true;
    assert_true(try_capture(fixture, ".", FAILING_TRIALS "gcc main.c -o app"));
    assert_false(capture_build_failed(fixture->capture));
}

static void limits_are_refused_by_name(void **state) {
    Fixture *fixture = *state;
    assert_false(try_capture(fixture, ".", NULL));
    assert_non_null(strstr(fixture->error.message, "found no way to build"));
    assert_shell(fixture->project, "truncate -s 65M huge.cu", "");
    assert_null(capture_files(fixture->project, NULL, NULL, &fixture->error));
    assert_non_null(strstr(fixture->error.message, "huge.cu is larger than 64 MiB"));
    Text deep = {0};
    for (int level = 0; level <= MOST_FOLDER_DEPTH + 1; level++) {
        text_add(&deep, level ? "/d" : "d");
    }
    write_file(fixture, text_string(&deep), "");
    text_free(&deep);
    assert_false(try_capture(fixture, ".", NULL));
    assert_non_null(strstr(fixture->error.message, "nest more than 100 deep"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(one_call_is_split_and_its_objects_are_kept),
        TEST(a_project_built_in_place_is_built_again),
        TEST(cmake_libraries_keep_their_meaning),
        TEST(headers_outside_the_root_come_along),
        TEST(the_brackets_of_a_launch_lose_their_gaps),
        TEST(odd_characters_in_defines_and_paths_stay_text),
        TEST(every_flag_for_the_search_path_keeps_its_meaning),
        TEST(headers_that_no_directive_names_are_kept),
        TEST(a_header_behind_a_link_is_still_read_once),
        TEST(a_precompiled_header_brings_what_it_was_made_from),
        TEST(warnings_are_no_errors_after_a_build_that_succeeds),
        TEST(the_last_of_a_repeated_flag_counts),
        TEST(a_language_holds_for_the_inputs_after_it),
        TEST(an_overwritten_object_is_two_steps),
        TEST(prebuilt_libraries_are_data),
        TEST(a_conda_environment_is_the_machines),
        TEST(a_script_gets_the_library_that_it_loads),
        TEST(loose_files_are_built_for_the_gpu),
        TEST(a_single_file_takes_only_what_it_names),
        TEST(a_moved_compilation_database_still_builds),
        TEST(a_run_in_another_folder_reaches_outside_data),
        TEST(a_build_never_writes_into_the_project),
        TEST(large_data_is_not_copied),
        TEST(a_failed_build_shows_its_output),
        TEST(a_wrong_guess_lists_the_builds_in_folders),
        TEST(a_build_that_may_fail_ends_with_the_failed_step),
        TEST(a_parallel_build_fails_with_its_first_unit),
        TEST(a_failed_call_brings_each_of_its_units),
        TEST(a_compile_that_only_shows_its_error_is_the_failed_step),
        TEST(ptxas_keeps_the_users_words),
        TEST(loose_ptx_is_assembled_for_the_gpu_and_for_its_target),
        TEST(a_trial_of_the_compiler_is_not_the_failed_step),
        TEST(a_trial_of_the_compiler_fails_no_build),
        TEST(limits_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
