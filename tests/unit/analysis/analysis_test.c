/* The declaration graph, the gate and the guard, on small Programs and the machine's libclang. */
#include "support/analyzing.h"
#include "support/building.h"

#include "analysis/analysis_private.h"
#include "analysis/graph/graph.h"
#include "analysis/text/allocations.h"
#include "program/edit.h"

static const Decl *find(const DeclGraph *graph, const char *qualified) {
    array_each (decl, &graph->decls) {
        if (string_equal((*decl)->qualified, qualified)) {
            return (*decl)->entity;
        }
    }
    fail_msg("%s is not in the graph", qualified);
    abort();
}

static void assert_spells(const Source *source, Span span, const char *expected) {
    char *text = source_slice(source, span);
    assert_string_equal(text, expected);
    free(text);
}

static void declarations_are_split_into_their_parts(void **state) {
    const Program *program = testing_program(
        "a.cu",
        "struct Base { virtual int get() = 0; };\n"
        "template <class T, int N> struct Box : public Base { Box(int x) : a(x), b{2} {} int get(); T a, *b; "
        "};\n"
        "template <class T, int N> int Box<T, N>::get() { return N; }\n"
        "extern \"C\" __global__ void __launch_bounds__(4) fill(float *out, int n = 3) { out[0] = n; }\n"
        "int first(1), second(first + 1);\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    const DeclGraph *graph = analysis_graph(analysis);
    const Source *source = program->sources.items[0];
    const Decl *box = find(graph, "Box"), *get = find(graph, "Box::get"), *fill = find(graph, "fill");
    assert_spells(source, box->template_header, "template <class T, int N>");
    assert_spells(source, box->bases.items[0], "public Base");
    assert_spells(source, find(graph, "Box::Box")->member_initializers.items[1], "b{2}");
    assert_spells(source, find(graph, "Box::b")->group, "T a, *b;");
    assert_spells(source, get->qualifier, "Box<T, N>::");
    assert_spells(source, get->body, "{ return N; }");
    assert_int_equal(get->redeclarations.count, 2);
    assert_ptr_equal(get->scope, box);
    assert_ptr_equal(get->overrides.items[0], find(graph, "Base::get"));
    assert_true(decl_is(fill, DECL_IS_KERNEL));
    assert_true(string_starts(source->text + fill->whole.start, "extern"));
    assert_spells(source, fill->type_span, "void");
    assert_spells(source, fill->parameters.items[1]->initializer, "= 3");
    assert_spells(source, find(graph, "first")->initializer, "(1)");
    assert_spells(source, find(graph, "second")->group, "int first(1), second(first + 1);");
    analysis_delete(analysis);
    program_release(program);
}

static void units_and_views_are_united(void **state) {
    const Program *program = testing_program(
        "k.h", "void run(int);\n", "main.cpp", "#include \"k.h\"\nint main() { run(2); }\n", "k.cu",
        "#include \"k.h\"\n"
        "#define CHECK(call) do { if (call) return; } while (0)\n"
        "__device__ void on_device() {}\n"
        "template <int N> __global__ void kernel(int) {\n#ifdef __CUDA_ARCH__\non_device();\n#endif\n}\n"
        "template <int N> int launch(int n) { kernel<N + 1><<<n, 32>>>(n * 2); return 0; }\n"
        "void run(int n) { CHECK(launch<4>(n)); }\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    const DeclGraph *graph = analysis_graph(analysis);
    const Decl *run = find(graph, "run"), *kernel = find(graph, "kernel");
    assert_string_equal(run->source->path, "k.cu");
    assert_ptr_equal(run->uses.items[0]->owner, graph->main);
    assert_false(find(graph, "on_device")->uses.items[0]->is_guess);
    assert_string_equal(kernel->instances.items[0].arguments[0], "5");
    const Code *launch = use_call(kernel->uses.items[0]);
    assert_int_equal(launch->kind, CODE_LAUNCH);
    assert_spells(run->source, launch->configuration.items[1]->span, "32");
    assert_spells(run->source, launch->arguments.items[0]->span, "n * 2");
    const Code *in_macro = use_call(find(graph, "launch")->uses.items[0]);
    assert_spells(run->source, in_macro->span, "launch<4>(n)");
    assert_spells(run->source, code_statement(in_macro)->span, "CHECK(launch<4>(n));");
    assert_int_equal(find(graph, "CHECK")->uses.count, 1);
    analysis_delete(analysis);
    program_release(program);
}

static bool admits_without(Analysis *analysis, const char *path, const char *text) {
    const Program *base = analysis_program(analysis);
    Edit edit = {.kind = EDIT_REPLACE, .path = path, .span = span_of(program_source(base, path), text)};
    const Program *candidate = program_apply(base, &edit, 1);
    bool admitted = analysis_admits(analysis, candidate);
    program_release(candidate);
    return admitted;
}

static void the_gate_may_want_what_is_uploaded_written(void **state) {
    const Program *program = building_program(
        testing_program("a.cu",
                        "#include <cstdlib>\n"
                        "int main() { int *d = 0, few[2], *many = (int *)malloc(64), idle[2];\n"
                        "few[0] = 1; many[0] = 2; idle[0] = 3; int read[2]; read[1] = 4; d += read[1];\n"
                        "cudaMemcpy(d, (void *)few, sizeof few, cudaMemcpyHostToDevice);\n"
                        "cudaMemcpy(d, many + 1, 4, cudaMemcpyHostToDevice); free(many); }\n",
                        NULL),
        "-c a.cu -o a.o\na.o -o app", "./app");
    void *own = NULL;
    assert_int_equal(analyzing_set_up(&own), 0);
    analyzer_mind_uploads(analyzing_analyzer(&own));
    Analysis *careless = analysis_new(analyzing_analyzer(state), program),
             *careful = analysis_new(analyzing_analyzer(&own), program);
    assert_true(admits_without(careless, "a.cu", "few[0] = 1;"));
    assert_false(admits_without(careful, "a.cu", "few[0] = 1;"));
    assert_false(admits_without(careful, "a.cu", "many[0] = 2;"));
    assert_false(admits_without(careful, "a.cu", "read[1] = 4;"));
    assert_true(admits_without(careful, "a.cu", "idle[0] = 3;"));
    analysis_delete(careless);
    analysis_delete(careful);
    analyzing_tear_down(&own);
    program_release(program);
}

static void the_gate_wants_the_headers_that_only_clang_includes_unasked(void **state) {
    const Program *program = testing_program("a.cu",
                                             "#include <curand.h>\n#include <cstdio>\ncurandGenerator_t g;\n"
                                             "__global__ void k() { printf(\"\"); }\nint main() {}\n",
                                             NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_false(admits_without(analysis, "a.cu", "#include <curand.h>"));
    assert_false(admits_without(analysis, "a.cu", "#include <cstdio>"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_refuses_what_cannot_build_or_is_undefined(void **state) {
    const Program *program =
        testing_program("a.cu",
                        "#include <cuda.h>\n#include <cstdio>\nint other();\n"
                        "int twice(int n) { int m; m = n * 2; printf(\"\"); return m; }\n"
                        "int main() { CUdevice d = 0; return twice(d) + other(); }\n",
                        "b.cpp", "int spare;\nint other() { return 1; }\n", NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(admits_without(analysis, "b.cpp", "int spare;"));
    assert_false(admits_without(analysis, "a.cu", "#include <cstdio>"));
    assert_false(admits_without(analysis, "a.cu", "#include <cuda.h>"));
    assert_false(admits_without(analysis, "a.cu", "int other();"));
    assert_false(admits_without(analysis, "a.cu", "m = n * 2;"));
    assert_false(admits_without(analysis, "a.cu", "return m;"));
    assert_false(admits_without(analysis, "b.cpp", "int other() { return 1; }"));
    assert_false(
        admits_without(analysis, "a.cu", "int main() { CUdevice d = 0; return twice(d) + other(); }"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_keeps_the_last_write_of_a_field_behind_a_pointer(void **state) {
    const Program *program = testing_program(
        "a.cpp",
        "struct G { int *cells; int n, spare; }; G *get(); void fill(int **);\n"
        "int main() { G *g = get(); fill(&g->cells); g->n = 1; g->spare = 2; return g->cells[g->n]; }\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(admits_without(analysis, "a.cpp", "g->spare = 2;"));
    assert_false(admits_without(analysis, "a.cpp", "g->n = 1;"));
    assert_false(admits_without(analysis, "a.cpp", "fill(&g->cells);"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_keeps_the_start_of_a_field_that_builds_on_itself(void **state) {
    const Program *program = testing_program(
        "a.cpp",
        "struct A { int size, used, mode; };\n"
        "void open(A *a, int n) { a->size = 0; a->used = 0; a->mode = 0; a->size += n; a->mode = n; }\n"
        "int take(A *a) { int start = a->used; a->used = start + a->mode; return a->size; }\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_false(admits_without(analysis, "a.cpp", "a->size = 0;"));
    assert_false(admits_without(analysis, "a.cpp", "a->used = 0;"));
    assert_true(admits_without(analysis, "a.cpp", "a->mode = 0;"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_keeps_the_size_of_a_field_that_a_call_fills(void **state) {
    const Program *program =
        testing_program("a.cpp",
                        "struct R { char name[32]; int spare[64]; }; void fill(char *);\n"
                        "int f(R *r) { fill(r->name); return r->spare[0]; }\n",
                        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_false(admits_without(analysis, "a.cpp", "3"));
    assert_true(admits_without(analysis, "a.cpp", "6"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_keeps_a_destructor_virtual_while_an_heir_needs_it(void **state) {
    const Program *program = building_program(
        testing_program("a.cpp",
                        "#include <memory>\n"
                        "struct Owned { virtual ~Owned() {} }; struct A : Owned { int a; };\n"
                        "struct Raw { virtual ~Raw() {} }; struct B : Raw { int b; };\n"
                        "struct Idle { virtual ~Idle() {} }; struct C : Idle { int c; };\n"
                        "int main() { std::unique_ptr<Owned> a(new A); Raw *b = new B; delete b; C c; }\n",
                        NULL),
        "-c a.cpp -o a.o\na.o -o app", "./app");
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_false(admits_without(analysis, "a.cpp", "virtual ~Owned() {}"));
    assert_false(admits_without(analysis, "a.cpp", "virtual ~Raw() {}"));
    assert_true(admits_without(analysis, "a.cpp", "virtual ~Idle() {}"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_lets_an_old_flaw_change_its_name(void **state) {
    const Program *program = testing_program(
        "a.cpp", "struct G { int secret; }; G *get(); int main() { int key; return get()->secret + key; }\n",
        NULL);
    const Program *renamed = testing_program(
        "a.cpp", "struct G { int m1; }; G *get(); int main() { int v1; return get()->m1 + v1; }\n", NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(analysis_admits(analysis, renamed));
    analysis_delete(analysis);
    program_release(renamed);
    program_release(program);
}

static void the_gate_keeps_an_index_within_its_array(void **state) {
    const Program *program = testing_program(
        "a.cpp", "int a[] = {7}, b[] = {1, 2, 3}; int main() { return a[0] + b[1]; }\n", NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(admits_without(analysis, "a.cpp", ", 3"));
    assert_false(admits_without(analysis, "a.cpp", ", 2, 3"));
    assert_false(admits_without(analysis, "a.cpp", "7"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_keeps_a_field_set_while_it_is_read(void **state) {
    const Program *program = testing_program(
        "a.c",
        "typedef struct Size { int c, spare; } Size; int area(Size s) { return s.c; }\n"
        "int passed(void) { Size size; size.c = 3; size.spare = 4; return area(size); }\n",
        "b.cpp",
        "struct P { int x, y, z, old; }; void fill(P *);\n"
        "int main() { P p, q, r{}; p.x = 1; fill(&q); q.y = 2; r.z = 3; return p.x + q.y + r.z + p.old; }\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_false(admits_without(analysis, "a.c", "size.c = 3;"));
    assert_true(admits_without(analysis, "a.c", "size.spare = 4;"));
    assert_false(admits_without(analysis, "b.cpp", "p.x = 1;"));
    assert_true(admits_without(analysis, "b.cpp", "q.y = 2;"));
    assert_true(admits_without(analysis, "b.cpp", "r.z = 3;"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_keeps_the_copies_of_a_class_alike(void **state) {
    const Program *program = testing_program(
        "a.cpp", "struct Pair { int a; int b; void f(); }; struct Old { int x; char y; }; int main() {}\n",
        "b.cpp", "struct Pair { int a; int b; void f(); }; struct Old { float z; };\n", NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_false(admits_without(analysis, "a.cpp", "int b;"));
    assert_true(admits_without(analysis, "a.cpp", "void f();"));
    assert_true(admits_without(analysis, "a.cpp", "char y;"));
    assert_true(admits_without(analysis, "a.cpp", "struct Pair { int a; int b; void f(); };"));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_refuses_what_only_clang_accepts(void **state) {
    const Program *program = testing_program("a.h", "int spare;\n", "a.cu",
                                             "#include <cstdio>\n#include <vector>\nstd::vector<int> "
                                             "list;\n#include \"a.h\"\nint main() { const char "
                                             "*text = \"\"; return fputs(text, stderr); }\n",
                                             NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(admits_without(analysis, "a.cu", "#include \"a.h\""));
    assert_false(admits_without(analysis, "a.cu", "#include <cstdio>"));
    assert_false(admits_without(analysis, "a.cu", "#include <vector>"));
    assert_false(admits_without(analysis, "a.cu", "const "));
    analysis_delete(analysis);
    program_release(program);
}

static void the_gate_counts_only_new_errors(void **state) {
    const Program *program =
        testing_program("a.cpp", "int used, spare;\nint main() { only_nvcc(); return used; }\n", "lost.cpp",
                        "#include <not_there.h>\nint a; int b = a;\n", NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(admits_without(analysis, "a.cpp", ", spare"));
    assert_false(admits_without(analysis, "a.cpp", "used, "));
    assert_true(admits_without(analysis, "lost.cpp", "int a;"));
    analysis_delete(analysis);
    program_release(program);
}

static void a_build_that_is_meant_to_fail_gets_no_more_errors(void **state) {
    const Program *runs =
        testing_program("a.cpp", "int used, spare;\nint main() { return used + lost; }\n", NULL);
    Recipe recipe = recipe_copy(&runs->recipe);
    string_set(&recipe.run, NULL);
    const Program *program = program_apply(runs, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(admits_without(analysis, "a.cpp", ", spare"));
    assert_true(admits_without(analysis, "a.cpp", "lost"));
    assert_true(analysis_graph(analysis)->units.items[0].understood);
    assert_false(admits_without(analysis, "a.cpp", "used, "));
    analysis_delete(analysis);
    program_release(program);
    recipe_free(&recipe);
    program_release(runs);
}

static void the_gate_refuses_c_that_only_older_compilers_accept(void **state) {
    const Program *program = testing_program(
        "a.c",
        "#include <stdlib.h>\nvoid take(void **p) {}\nint spare;\n"
        "int main(void) { float *f = malloc(4); take((void **)&f); take((void*)7); return old(); }\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(analysis_graph(analysis)->units.items[0].understood);
    assert_true(admits_without(analysis, "a.c", "int spare;"));
    assert_false(admits_without(analysis, "a.c", "#include <stdlib.h>"));
    assert_false(admits_without(analysis, "a.c", "(void **)"));
    assert_false(admits_without(analysis, "a.c", "(void*)"));
    analysis_delete(analysis);
    program_release(program);
}

static void precompiled_headers_hide_no_missing_include(void **state) {
    const Program *program = testing_program(
        "a.cpp", "#include <vector>\nint a; int b; int c; int d;\nint main() { std::vector<int> v; }\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    const char *const spares[] = {"int a;", "int b;", "int c;", "int d;"};
    for (size_t i = 0; i < COUNT_OF(spares); i++) {
        assert_true(admits_without(analysis, "a.cpp", spares[i]));
    }
    assert_false(admits_without(analysis, "a.cpp", "#include <vector>"));
    assert_string_equal(array_last(&analysis_graph(analysis)->system_uses)->provider, "vector");
    analysis_delete(analysis);
    program_release(program);
}

/* Counts the errors of one text, parsed often enough for its headers to be precompiled if they may be. */
static void assert_errors_stay(void **state, const char *text, bool is_precompiled) {
    for (int round = 0; round < 4; round++) {
        char *variant = string_format("%sint spare%d;\n", text, round);
        const Program *program = testing_program("faulty.cpp", variant, NULL);
        Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
        Parses parses = analysis_parse_unit(analysis, &analysis->units.items[0]);
        assert_int_equal(parses.items[0]->error_count, 1);
        assert_true(round < 3 || is_precompiled == (parses.items[0]->system_file_count < 10));
        parses_free(&parses);
        analysis_delete(analysis);
        program_release(program);
        free(variant);
    }
}

static void a_unit_with_errors_is_precompiled_unless_that_hides_one(void **state) {
    assert_errors_stay(state, "#include <cstdio>\nint a = undeclared;\n", true);
    assert_errors_stay(state, "FILE *early;\n#include <stdio.h>\n", false);
}

static const char summing[] = "__device__ int weight(int n) { return n + 1; }\n"
                              "__global__ void sum(int *out, int n) { if (n) *out = weight(n); }\n"
                              "__global__ void bystander(int *) {}\n"
                              "int input() { return 7; }\n"
                              "int main() {\n"
                              "    int *out, *other, got = 0, n = input();\n"
                              "    cudaMalloc(&out, 4);\n"
                              "    cudaMalloc(&other, 8);\n"
                              "    sum<<<1, 1>>>(out, n);\n"
                              "    bystander<<<1, 1>>>(other);\n"
                              "    cudaMemcpy(&got, out, 4, cudaMemcpyDeviceToHost);\n"
                              "    if (got != 8) {\n"
                              "        puts(\"mismatch\");\n"
                              "        return 1;\n"
                              "    }\n"
                              "    cudaFree(out);\n"
                              "}\n";

static void assert_guards(void **state, const Failure *failure, const char *const *kept,
                          const char *const *free) {
    const Program *program = testing_program("a.cu", summing, NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_guarded(analysis, failure, kept, free);
    analysis_delete(analysis);
    program_release(program);
}

static void a_wrong_result_keeps_kernel_launch_inputs_and_check(void **state) {
    Frame launch = {"main", "a.cu", 9, NULL}, check = {"main", "a.cu", 13, NULL};
    Failure failure = {.error = "wrong-result",
                       .kernel = "sum",
                       .guard = GUARD_KERNEL,
                       .stack = {&launch, 1, 1},
                       .reported = {&check, 1, 1}};
    assert_guards(state, &failure,
                  (const char *[]){"n + 1", "if (n)", "return 7;", "cudaMalloc(&out, 4);", "sum<<<",
                                   "cudaMemcpy", "got != 8", "return 1;", NULL},
                  (const char *[]){"__global__ void bystander", "cudaMalloc(&other, 8);", "bystander<<<",
                                   "cudaFree", NULL});
}

static void a_wrong_result_keeps_the_way_to_its_exit_status(void **state) {
    const Program *program = testing_program("a.cu",
                                             "#include <stdio.h>\n"
                                             "__managed__ int got;\n"
                                             "__global__ void sum() { got = 7; }\n"
                                             "int other() { return 0; }\n"
                                             "int main() {\n"
                                             "    int wrong = 0;\n"
                                             "    sum<<<1, 1>>>();\n"
                                             "    if (got != 8) { puts(\"mismatch\"); wrong++; }\n"
                                             "    wrong += other();\n"
                                             "    printf(\"%d\", wrong);\n"
                                             "    bool is_right = !wrong;\n"
                                             "    if (is_right) { puts(\"ok\"); return 0; }\n"
                                             "    return 1;\n"
                                             "}\n",
                                             NULL);
    Frame launch = {"main", "a.cu", 7, NULL}, check = {"main", "a.cu", 8, NULL};
    Failure failure = {.error = "wrong-result",
                       .kernel = "sum",
                       .guard = GUARD_KERNEL,
                       .stack = {&launch, 1, 1},
                       .reported = {&check, 1, 1}};
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_guarded(analysis, &failure,
                   (const char *[]){"!wrong", "is_right)", "return 0; }\n    return", NULL},
                   (const char *[]){"wrong += other", "printf(\"%d", "puts(\"ok", NULL});
    analysis_delete(analysis);
    program_release(program);
}

static void a_guessed_field_keeps_no_class_of_its_own(void **state) {
    const Program *program = testing_program("a.cu",
                                             "#define BOX_H\n"
                                             "struct Box { int x; };\n"
                                             "template <class T> __global__ void sum(T *p) { p->x++; }\n"
                                             "int main() { sum<<<1, 1>>>((int2 *)0); }\n",
                                             NULL);
    Frame launch = {"main", "a.cu", 4, NULL};
    Failure failure = {
        .error = "wrong-result", .kernel = "sum", .guard = GUARD_KERNEL, .stack = {&launch, 1, 1}};
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_guarded(analysis, &failure, (const char *[]){"p->x++", NULL},
                   (const char *[]){"struct Box", "#define BOX_H", NULL});
    analysis_delete(analysis);
    program_release(program);
}

static void a_fault_keeps_its_statement(void **state) {
    Failure failure = {
        .error = "cudaErrorIllegalAddress", .guard = GUARD_STATEMENT, .fault = {"sum", "a.cu", 2, NULL}};
    assert_guards(state, &failure, (const char *[]){"*out = ", NULL},
                  (const char *[]){"if (n)", "n + 1", "cudaMemcpy", NULL});
}

/* CUDA 12.0 and before define this attribute as a macro, and libstdc++ uses the same name. */
static void the_standard_library_is_understood_beside_cuda_attributes(void **state) {
    const Program *program =
        testing_program("a.cu", "#include <memory>\n__device__ __noinline__ int one() { return 1; }\n", NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(analysis_graph(analysis)->units.items[0].understood);
    analysis_delete(analysis);
    program_release(program);
}

static void an_invalid_argument_keeps_the_calls_pointers(void **state) {
    Frame site = {"main", "a.cu", 11, NULL};
    Failure failure = {.error = "cudaErrorInvalidValue",
                       .call = "cudaMemcpy",
                       .guard = GUARD_ARGUMENTS,
                       .stack = {&site, 1, 1}};
    assert_guards(state, &failure, (const char *[]){"&got", "out, 4, cuda", NULL},
                  (const char *[]){"4, cudaMemcpyDeviceToHost", "sum<<<", "cudaFree", NULL});
}

static void deep_parentheses_do_not_overflow_libclang(void **state) {
    Text text = {0};
    text_add(&text, "int one = ");
    for (int index = 0; index <= 4000; index++) {
        text_add(&text, index < 2000 ? "(" : index == 2000 ? "1" : ")");
    }
    text_add(&text, ";\n");
    const Program *program = testing_program("a.cpp", text_string(&text), NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_false(analysis_graph(analysis)->units.items[0].understood);
    analysis_delete(analysis);
    program_release(program);
    text_free(&text);
}

static void a_fault_keeps_its_shared_memory(void **state) {
    const Program *program = testing_program(
        "a.cu", "__global__ void k(int *p) { *p = 1; }\nint main() { k<<<2, 3, 540>>>(0); }\n", NULL);
    const Source *source = program->sources.items[0];
    Frame site = {"main", "a.cu", 2, NULL};
    Failure failure = {.error = "cudaErrorMisalignedAddress",
                       .kernel = "k",
                       .guard = GUARD_STATEMENT,
                       .fault = {"k", "a.cu", 1, NULL},
                       .launch.shared_bytes = 540,
                       .stack = {&site, 1, 1}};
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    assert_true(analysis_is_guarded(analysis, &failure, source, span_of(source, "540")));
    assert_false(analysis_is_guarded(analysis, &failure, source, span_of(source, "2, 3")));
    analysis_delete(analysis);
    program_release(program);
}

static void the_size_of_a_heap_block_is_known(void **state) {
    (void)state;
    const Program *program = testing_program(
        "a.cpp", "void f() { use(calloc(7, sizeof(Net)), 8); p = new a::T *[rows + 2]; q[9] = 0; }", NULL);
    const Source *source = program->sources.items[0];
    const char *const inside[] = {"7", "sizeof(Net)", "Net", "rows + 2"}, *const outside[] = {
                                                                              "8", "9",
                                                                              "calloc(7, sizeof(Net))",
                                                                              "p = new"};
    for (size_t i = 0; i < COUNT_OF(inside); i++) {
        assert_true(allocations_size_holds(source, span_of(source, inside[i])));
        assert_false(allocations_size_holds(source, span_of(source, outside[i])));
    }
    program_release(program);
}

static void without_libclang_everything_is_admitted(void **state) {
    (void)state;
    setenv("CURED_LIBCLANG", "/no/such/libclang.so", 1);
    Analyzer *analyzer = analyzer_new(&(Machine){0}, ".", 1, NULL);
    unsetenv("CURED_LIBCLANG");
    const Program *program = testing_program("a.cpp", "int a; int main() { return a; }", NULL);
    Analysis *analysis = analysis_new(analyzer, program);
    assert_non_null(strstr(analyzer_warning(analyzer), "libclang"));
    assert_int_equal(analysis_graph(analysis)->decls.count, 0);
    assert_true(admits_without(analysis, "a.cpp", "int a;"));
    analysis_delete(analysis);
    analyzer_delete(analyzer);
    program_release(program);
}

static void a_project_is_read_as_its_own_compiler_reads_it(void **state) {
    static const char *const texts[] = {
        "#if defined(__clang__) || !defined(__NVCC__)\n#include \"absent.h\"\n#else\nint taken;\n#endif\n",
        "#ifdef __NVCC__\nint taken = only_nvcc_knows();\n#else\nint taken;\n#endif\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const Program *program = testing_program("a.cu", texts[i], NULL);
        Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
        assert_true(analysis_graph(analysis)->units.items[0].understood);
        assert_true(span_is_empty(find(analysis_graph(analysis), "taken")->initializer));
        analysis_delete(analysis);
        program_release(program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_are_split_into_their_parts),
        cmocka_unit_test(units_and_views_are_united),
        cmocka_unit_test(the_gate_may_want_what_is_uploaded_written),
        cmocka_unit_test(the_gate_wants_the_headers_that_only_clang_includes_unasked),
        cmocka_unit_test(the_gate_refuses_what_cannot_build_or_is_undefined),
        cmocka_unit_test(the_gate_keeps_an_index_within_its_array),
        cmocka_unit_test(the_gate_keeps_the_last_write_of_a_field_behind_a_pointer),
        cmocka_unit_test(the_gate_keeps_a_field_set_while_it_is_read),
        cmocka_unit_test(the_gate_keeps_the_start_of_a_field_that_builds_on_itself),
        cmocka_unit_test(the_gate_keeps_the_size_of_a_field_that_a_call_fills),
        cmocka_unit_test(the_gate_keeps_a_destructor_virtual_while_an_heir_needs_it),
        cmocka_unit_test(the_gate_lets_an_old_flaw_change_its_name),
        cmocka_unit_test(the_gate_keeps_the_copies_of_a_class_alike),
        cmocka_unit_test(the_gate_refuses_what_only_clang_accepts),
        cmocka_unit_test(the_gate_counts_only_new_errors),
        cmocka_unit_test(a_build_that_is_meant_to_fail_gets_no_more_errors),
        cmocka_unit_test(the_gate_refuses_c_that_only_older_compilers_accept),
        cmocka_unit_test(precompiled_headers_hide_no_missing_include),
        cmocka_unit_test(a_unit_with_errors_is_precompiled_unless_that_hides_one),
        cmocka_unit_test(a_wrong_result_keeps_kernel_launch_inputs_and_check),
        cmocka_unit_test(a_project_is_read_as_its_own_compiler_reads_it),
        cmocka_unit_test(a_wrong_result_keeps_the_way_to_its_exit_status),
        cmocka_unit_test(a_guessed_field_keeps_no_class_of_its_own),
        cmocka_unit_test(a_fault_keeps_its_statement),
        cmocka_unit_test(the_standard_library_is_understood_beside_cuda_attributes),
        cmocka_unit_test(an_invalid_argument_keeps_the_calls_pointers),
        cmocka_unit_test(deep_parentheses_do_not_overflow_libclang),
        cmocka_unit_test(a_fault_keeps_its_shared_memory),
        cmocka_unit_test(the_size_of_a_heap_block_is_known),
        cmocka_unit_test(without_libclang_everything_is_admitted),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
