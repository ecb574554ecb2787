/* Pruning keeps all that a unit can mean, and a pruned compile gives the code that nvcc gives. */
#include "support/testing.h"

#include "base/file.h"
#include "base/path.h"
#include "runner/build/prelude/prune.h"
#include "runner/build/prelude/pruned_prelude.h"

static void expect_pruned(const char *prelude, const char *unit, const char *expected) {
    Outline *outline = outline_new(prelude);
    Map spelt = {0};
    words_collect(&spelt, unit, strlen(unit));
    Text out = {0};
    prune(outline, &spelt, &out);
    const Source *result = source_new("result", SOURCE_CODE, text_string(&out), out.size);
    const Source *before = source_new("prelude", SOURCE_CODE, prelude, strlen(prelude));
    assert_tokens_equal(result, expected);
    assert_int_equal(source_line_at(result, (uint32_t)result->size),
                     source_line_at(before, (uint32_t)before->size));
    source_release(before);
    source_release(result);
    text_free(&out);
    map_free(&spelt, NULL);
    outline_delete(outline);
}

static void keeps_what_is_spelt_and_what_that_needs(void **state) {
    (void)state;
    expect_pruned("typedef int A; typedef int B;\nextern \"C\" { A f(); B g(); }\n", "f()",
                  "typedef int A; extern \"C\" { A f(); }");
    expect_pruned("enum E { one = 1, two }; typedef struct { int x; } P, *Q; typedef void (*F)(int);\n",
                  "two Q", "enum E { one = 1, two }; typedef struct { int x; } P, *Q;");
    expect_pruned("struct S { S(); int a, b; }; inline S::S() : a{1}, b{2} {} inline void f() {}\n", "f",
                  "inline void f() {}");
}

static void keeps_overloads_specialisations_and_operators_together(void **state) {
    (void)state;
    const char *overloads = "int abs(int); namespace std { using ::abs; template <class T, bool = (1 > 0)> "
                            "typename If<X<T>>::type __attribute__((pure)) abs(T) { return 0; } }\n";
    expect_pruned(overloads, "abs", overloads);
    expect_pruned(overloads, "type", "namespace std { }");
    const char *type =
        "template <class T> struct V { void f(); }; template <> struct V<int> : B<1> {};"
        "template <class T> void V<T>::f() {} template <class T> bool operator<(V<T>, V<T>);\n";
    expect_pruned(type, "V", type);
    expect_pruned(type, "f", "");
    const char *constrained =
        "template <class T> requires requires(T t) { t.f(); } && a::b<T> struct C<T *> {};"
        "template <class T> requires(N > 1) || ::c<T> void g(T) {}\n";
    expect_pruned(constrained, "C g", constrained);
    expect_pruned(constrained, "f b c", "");
}

static void keeps_what_acts_without_being_named(void **state) {
    (void)state;
    const char *acting = "static Init init; int defined() { return 0; } void *operator new(unsigned long);"
                         "static void __attribute__((constructor)) early() {} using namespace std;"
                         "template <int N, bool = N < 2> void puzzling() {}\n";
    expect_pruned(acting, "", acting);
}

static void keeps_only_lasting_pragmas(void **state) {
    (void)state;
    expect_pruned("int a();\n#pragma pack(push, 1)\n#pragma nv_exec_check_disable\ninline void f() {\n"
                  "# 7 \"x.h\"\n#pragma unroll\n}\n",
                  "", "#pragma pack(push, 1)\n# 7 \"x.h\"\n");
}

static char *sections_of(const char *folder, const char *object) {
    const char *script = "cd $0 && readelf -x .text -x .text.startup -x .nv_fatbin $1 | grep '^  0x'";
    return process_output("sh", "-c", script, folder, object, NULL);
}

static void compiles_to_the_same_code_as_nvcc(void **state) {
    (void)state;
    char *folder = folder_make_unique("/tmp/pruned-test-", NULL), *unit = path_join(folder, "a.cu");
    const char *text = "__constant__ float scale;\n"
                       "template <class T> __global__ void k(T *p) {\n"
                       "    __syncthreads(); atomicAdd(p, max(abs(scale), sqrt(p[threadIdx.x])) + M_PI);\n"
                       "}\n"
                       "int main(int n, char **) { k<<<dim3(n, 2), abs(n - 2.5)>>>((float *)NULL); }\n";
    assert_true(file_write(unit, text, strlen(text), NULL));
    Strings words = strings_split("nvcc -c -O2 -arch=sm_90 a.cu -o pruned.o", " "), environment = {0};
    strings_take(&environment, string_format("TMPDIR=%s", folder));
    Command command = {.words = &words, .folder = folder, .environment = &environment};
    PrunedPrelude *pruned = pruned_prelude_new(folder);
    Outcome outcome;
    assert_true(pruned_prelude_compile(pruned, &command, NULL, &outcome));
    outcome_free(&outcome);
    string_set(array_last(&words), string_copy("plain.o"));
    outcome = process_run(&command);
    outcome_free(&outcome);
    char *pruned_code = sections_of(folder, "pruned.o"), *plain_code = sections_of(folder, "plain.o");
    assert_true(pruned_code && plain_code);
    assert_string_equal(pruned_code, plain_code);

    /* A name that the unit never uses still clashes with the toolkit's. */
    assert_true(file_write(unit, "float cudaMalloc;\n", strlen("float cudaMalloc;\n"), NULL));
    assert_false(pruned_prelude_compile(pruned, &command, NULL, &outcome));
    pruned_prelude_delete(pruned);
    folder_remove(folder);
    free(plain_code);
    free(pruned_code);
    strings_free(&environment);
    strings_free(&words);
    free(unit);
    free(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_what_is_spelt_and_what_that_needs),
        cmocka_unit_test(keeps_overloads_specialisations_and_operators_together),
        cmocka_unit_test(keeps_what_acts_without_being_named),
        cmocka_unit_test(keeps_only_lasting_pragmas),
        cmocka_unit_test(compiles_to_the_same_code_as_nvcc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
