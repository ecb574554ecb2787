/* Which files are a library's, and what happens to them. The libraries here are stand-ins with the real ones'
 * markers. */
#include "base/file.h"
#include "base/path.h"
#include "intake/project/capture.h"
#include "program/library_fate.h"
#include "program/store.h"
#include "support/proposing.h"

#define NOTICE "/* NVIDIA CORPORATION. SPDX-License-Identifier: BSD-3-Clause */\n"

static int make_folder(void **state) {
    *state = folder_make_unique("/tmp/cured-libraries-test-", NULL);
    return *state == NULL;
}

static int remove_folder(void **state) {
    folder_remove(*state);
    free(*state);
    return 0;
}

static void put(const char *folder, const char *path, const char *text) {
    char *file = path_join(folder, path);
    assert_true(file_write(file, text, strlen(text), NULL));
    free(file);
}

static void put_cutlass(const char *project, const char *path) {
    char *folder = path_join(project, path);
    put(folder, "LICENSE.txt", "NVIDIA CORPORATION\nSPDX-License-Identifier: BSD-3-Clause\n");
    put(folder, "CMakeLists.txt", "project(CUTLASS LANGUAGES CXX)\n");
    put(folder, "include/cutlass/cutlass.h",
        NOTICE "// Basic include for CUTLASS\n#include \"cutlass/version.h\"\n");
    put(folder, "include/cutlass/version.h",
        NOTICE "#define CUTLASS_MAJOR 4\n#define CUTLASS_MINOR 1\n#define CUTLASS_PATCH 0\n");
    put(folder, "tools/util/include/cutlass/util/timer.h", NOTICE "int timer;\n");
    put(folder, "examples/gemm.cu", NOTICE "int example;\n");
    free(folder);
}

static SourceKind kind_of(const Program *program, const char *path) {
    assert_non_null(program_source(program, path));
    return program_source(program, path)->kind;
}

/* The files of the folder, with main.cu compiled under these include folders. */
static const Program *built_with(const char *folder, const Strings *named, const char *include_folders) {
    const Program *files = capture_files(folder, NULL, named, NULL),
                  *plain = testing_program("main.cu", "", NULL);
    Recipe recipe = recipe_copy(&plain->recipe);
    Strings folders = strings_split(include_folders, " ");
    array_each (name, &folders) {
        array_push(&recipe.steps.items[0].arguments,
                   argument_new(ARGUMENT_INCLUDE_FOLDER, "-I", *name, false, NULL));
    }
    const Program *all = program_apply(files, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
    const Program *read = proposing_exhaust("loose-files", (PassInput){.program = all});
    strings_free(&folders);
    recipe_free(&recipe);
    program_release(plain);
    program_release(files);
    return read;
}

static void only_a_librarys_own_files_pass_for_it(void **state) {
    put_cutlass(*state, "third_party/fast");
    put(*state, "LICENSE.txt", "Ours alone.\n");
    put(*state, "third_party/fast/include/ours.h", NOTICE "int beside;\n");
    put(*state, "third_party/fast/include/cutlass/added.h", "int inside;\n");
    put(*state, "third_party/fast/include/cutlass/copied.h", NOTICE "// Acme Confidential\nint copied;\n");
    put(*state, "src/cutlass/cutlass.h", NOTICE "int namesake;\n");
    put(*state, "src/doctest.h", "int namesake;\n");
    const Program *program = capture_files(*state, NULL, NULL, NULL);
    const Source *header = program_source(program, "third_party/fast/include/cutlass/cutlass.h");
    assert_string_equal(header->library.name, "CUTLASS");
    assert_string_equal(header->library.version, "4.1.0");
    assert_true(source_is_dependency(header));
    assert_true(source_shares_library(
        header, program_source(program, "third_party/fast/tools/util/include/cutlass/util/timer.h")));
    assert_true(program_source(program, "third_party/fast/LICENSE.txt")->library.is_licence);
    assert_int_equal(kind_of(program, "LICENSE.txt"), SOURCE_DATA);
    assert_int_equal(program_size(program).files, 6);
    array_each (source, &program->sources) {
        assert_int_equal((*source)->kind == SOURCE_CODE,
                         strstr((*source)->text, "int ") && !strstr((*source)->text, "timer"));
    }
    program_release(program);
}

static void a_single_header_is_a_library_by_itself(void **state) {
    put(*state, "src/doctest.h",
        "// Viktor Kirilov\n#define DOCTEST_VERSION_MAJOR 2\n#define DOCTEST_VERSION_MINOR 4\n#define "
        "DOCTEST_VERSION_PATCH 11\n");
    put(*state, "src/ours.h", "#include \"doctest.h\"\n");
    put(*state, "deps/fmt/core.h", "// Victor Zverovich\n#define FMT_VERSION 100201\n");
    const Program *program = capture_files(*state, NULL, NULL, NULL);
    assert_string_equal(program_source(program, "src/doctest.h")->library.version, "2.4.11");
    assert_string_equal(program_source(program, "deps/fmt/core.h")->library.version, "10.2.1");
    assert_int_equal(kind_of(program, "src/ours.h"), SOURCE_CODE);
    program_release(program);
}

static void a_library_is_never_edited_and_leaves_with_its_licence(void **state) {
    put_cutlass(*state, "deps");
    put(*state, "main.cu", "#include <cutlass/cutlass.h>\n");
    const Program *program = built_with(*state, NULL, "deps/include");
    assert_int_equal(kind_of(program, "deps/LICENSE.txt"), SOURCE_LIBRARY);
    assert_null(program_source(program, "deps/tools/util/include/cutlass/util/timer.h"));
    assert_null(program_apply(program, &(Edit){.path = "deps/include/cutlass/cutlass.h", .span = {0, 4}}, 1));
    Span line = source_line(program_source(program, "main.cu"), 1);
    const Program *without = program_apply(program, &(Edit){.path = "main.cu", .span = line}, 1);
    assert_null(program_source(without, "deps/include/cutlass/version.h"));
    assert_null(program_source(without, "deps/LICENSE.txt"));
    program_release(without);
    program_release(program);
}

static void a_stored_library_comes_back_as_one(void **state) {
    put_cutlass(*state, ".");
    const Program *program = capture_files(*state, NULL, NULL, NULL);
    json_t *stored = program_store(program, *state, NULL);
    const Program *loaded = program_load(stored, *state, NULL);
    assert_true(hash_equal(loaded->hash, program->hash));
    const Library *library = &program_source(loaded, "LICENSE.txt")->library;
    assert_string_equal(library->version, "4.1.0");
    assert_true(library->is_own && library->is_public && library->is_licence);
    json_decref(stored);
    program_release(loaded);
    program_release(program);
}

static bool is_opened(const char *folder, const char *failing_file, bool deep) {
    const Program *program = capture_files(folder, NULL, NULL, NULL);
    Frame site = {"f", (char *)failing_file, 2, "app"};
    Failure failure = {.error = "signal", .stack = {&site, 1, 1}};
    bool counts = program_counted_size(program, &failure).files > program_size(program).files;
    const Program *opened = proposing_pick(
        "opened-libraries", (PassInput){.program = program, .failure = &failure, .deep = deep}, 0);
    assert_int_equal(counts, opened && !deep);
    program_release(opened);
    return opened != NULL;
}

static void only_the_projects_own_library_is_reduced_for_its_failure(void **state) {
    put_cutlass(*state, "cutlass");
    char *itself = path_join(*state, "cutlass");
    assert_true(is_opened(itself, "include/cutlass/version.h", false));
    assert_false(is_opened(itself, "examples/gemm.cu", false));
    assert_true(is_opened(itself, "examples/gemm.cu", true));
    assert_false(is_opened(*state, "cutlass/include/cutlass/version.h", false));
    free(itself);
}

static void libraries_move_whole_and_their_includes_still_work(void **state) {
    put_cutlass(*state, "secret/fork");
    put(*state, "secret/acme/acme.h", "#include <acme/detail.h>\n#include <settings.h>\n");
    put(*state, "secret/acme/detail.h", "int detail;\n");
    put(*state, "generated/settings.h", "int setting;\n");
    put(*state, "main.cu", "#include <cutlass/cutlass.h>\n#include \"secret/acme/acme.h\"\n");
    Strings named = {0};
    strings_take(&named, path_join(*state, "secret/acme"));
    const Program *program = built_with(*state, &named, "secret/fork/include secret generated");
    const Program *moved = proposing_exhaust("anonymous-files", (PassInput){.program = program});
    assert_string_equal(program_source(moved, step_unit(moved->recipe.steps.items))->text,
                        "#include <cutlass/cutlass.h>\n#include \"acme/acme.h\"\n");
    assert_int_equal(kind_of(moved, "cutlass/include/cutlass/version.h"), SOURCE_LIBRARY);
    assert_int_equal(kind_of(moved, "cutlass/LICENSE.txt"), SOURCE_LIBRARY);
    assert_int_equal(kind_of(moved, "acme/detail.h"), SOURCE_LIBRARY);
    assert_int_equal(kind_of(moved, "settings.h"), SOURCE_CODE);
    program_release(moved);
    strings_free(&named);
}

static void a_test_script_keeps_only_the_headers_that_are_included(void **state) {
    put_cutlass(*state, "deps");
    put(*state, "main.cu", "#include <cutlass/cutlass.h>\n");
    const Program *program =
        proposing_exhaust("library-files", (PassInput){.program = capture_files(*state, NULL, NULL, NULL)});
    assert_non_null(program_source(program, "deps/include/cutlass/version.h"));
    assert_non_null(program_source(program, "deps/LICENSE.txt"));
    assert_null(program_source(program, "deps/tools/util/include/cutlass/util/timer.h"));
    program_release(program);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_a_librarys_own_files_pass_for_it),
        TEST(a_single_header_is_a_library_by_itself),
        TEST(a_library_is_never_edited_and_leaves_with_its_licence),
        TEST(a_stored_library_comes_back_as_one),
        TEST(only_the_projects_own_library_is_reduced_for_its_failure),
        TEST(libraries_move_whole_and_their_includes_still_work),
        TEST(a_test_script_keeps_only_the_headers_that_are_included),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
