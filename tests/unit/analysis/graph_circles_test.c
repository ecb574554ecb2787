/* Passes walk up the declaration graph without counting their steps, so it must have no circle. */
#include "support/analyzing.h"

#include "analysis/graph/graph.h"

static void a_macro_that_writes_a_class_and_its_method_leaves_no_circle(void **state) {
    const Program *program = testing_program(
        "a.cpp",
        "struct Base { virtual void body() = 0; };\n"
        "#define CASE(name) struct name : Base { void body() override; struct In { int f(); }; }; \\\n"
        "    void name::body()\n"
        "#define INNER(name) struct name { struct In { int f(); }; }; int name::In::f()\n"
        "CASE(First) { int local = 1; }\n"
        "INNER(Second) { return 2; }\n",
        NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    const DeclGraph *graph = analysis_graph(analysis);
    size_t methods = 0;
    array_each (decl, &graph->decls) {
        size_t steps = 0;
        for (const Decl *scope = (*decl)->scope; scope; scope = scope->scope) {
            assert_true(steps++ < graph->decls.count);
        }
        /* The class lies within the text of its own method. */
        const Decl *method = (*decl)->parent;
        methods += (*decl)->kind == DECL_CLASS && method && method->kind == DECL_METHOD && method->scope &&
                   method->scope->kind == DECL_CLASS && (*decl)->scope != method;
    }
    assert_int_equal(methods, 2);
    analysis_delete(analysis);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_macro_that_writes_a_class_and_its_method_leaves_no_circle),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
