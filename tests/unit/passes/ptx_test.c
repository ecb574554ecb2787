/* Reading and cutting PTX, and device code that is held in strings. */
#include "analysis/ptx/ptx.h"
#include "analysis/ptx/registers.h"
#include "support/proposing.h"

#define HEADER ".version 8.0\n.target sm_90\n"
#define TILE ".shared .align 4 .b8 tile[300000];\n"
#define HELPER ".func (.param .b32 result) helper(.param .b32 x)\n{\nret;\n}\n"
#define CALL "{\n.param .b32 p;\ncall.uni (p), helper, (p);\n}\n"
#define ENTRY_HEAD ".visible .entry big(.param .u64 out, .param .u32 n)\n.maxntid 256, 1, 1\n{\n"
#define REGISTERS ".reg .b32 %r<3>;\nld.param.u32 %r1, [n];\nst.shared.v2.u32 [tile], {%r1, %r2};\n"
#define LOOP "$L__1:\nbra $L__1;\n"

static const char module[] = HEADER TILE HELPER ENTRY_HEAD REGISTERS CALL LOOP "}\n";

static void assert_rival(const char *pass, const Failure *failure, size_t index, const char *expected) {
    PassInput input = {.program = testing_program("k.ptx", module, NULL), .failure = failure};
    const Program *program = proposing_pick(pass, input, index);
    assert_string_equal(program ? program_source(program, "k.ptx")->text : "none", expected);
    program_release(program);
}

static void a_global_goes_with_its_uses(void **state) {
    (void)state;
    assert_rival("ptx-globals", NULL, 0,
                 HEADER HELPER ENTRY_HEAD ".reg .b32 %r<3>;\nld.param.u32 %r1, [n];\n" CALL LOOP "}\n");
    assert_rival("ptx-globals", NULL, 1, HEADER TILE ENTRY_HEAD REGISTERS LOOP "}\n");
    assert_rival("ptx-globals", NULL, 2, HEADER TILE HELPER);
    assert_rival("ptx-globals", NULL, 3, "none");
}

static void parameters_registers_and_labels_go_with_their_uses(void **state) {
    (void)state;
    assert_rival("ptx-declarations", NULL, 3,
                 HEADER TILE HELPER ".visible .entry big(.param .u64 out)\n.maxntid 256, 1, 1\n{\n"
                                    ".reg .b32 %r<3>;\nst.shared.v2.u32 [tile], {%r1, %r2};\n" CALL LOOP
                                    "}\n");
    assert_rival("ptx-declarations", NULL, 4, HEADER TILE HELPER ENTRY_HEAD CALL LOOP "}\n");
    assert_rival("ptx-statements", NULL, 6, HEADER TILE HELPER ENTRY_HEAD REGISTERS CALL "}\n");
}

static void a_guarded_kernel_loses_no_part(void **state) {
    (void)state;
    Failure failure = {.guard = GUARD_KERNEL};
    assert_rival("ptx-statements", &failure, 0, "none");
    assert_rival("ptx-globals", &failure, 0, HEADER TILE HELPER);
}

static void the_opening_cut_follows_the_log(void **state) {
    (void)state;
    Failure failure = {.payload = (char *)module, .message = "line 13; error : in function 'helper'"};
    assert_rival("ptx-opening", &failure, 0, HEADER);
    assert_rival("ptx-opening", &failure, 1,
                 HEADER TILE ".visible .entry big(.param .u64 out, .param .u32 n)\n{\n"
                             ".reg .b32 %r<3>;\nst.shared.v2.u32 [tile], {%r1, %r2};\n}\n");
    assert_rival("ptx-opening", &failure, 2, HEADER HELPER);
    failure.payload = HEADER;
    assert_rival("ptx-opening", &failure, 0, "none");
}

static void only_sizes_and_limits_are_numbers(void **state) {
    (void)state;
    const Program *program =
        proposing_exhaust("plain-numbers", (PassInput){.program = testing_program("k.ptx", module, NULL)});
    char *expected = string_replace(module, "300000", "1");
    string_set(&expected, string_replace(expected, "256", "1"));
    assert_string_equal(program_source(program, "k.ptx")->text, expected);
    free(expected);
    program_release(program);
}

static void layout_drops_comments_and_debug_data(void **state) {
    (void)state;
    const char *text =
        "//\n// Generated\n\n" HEADER "\n\n.entry k(\n\n) // k\n{\n\t.loc 1 2 3\n\tret; /* ; */\n}\n"
        ".file 1 \"a;b.cu\"\n.section .debug_str\n{\n$L0:\n.b8 1\n}\n";
    const Program *program =
        proposing_exhaust("ptx-layout", (PassInput){.program = testing_program("k.ptx", text, NULL)});
    assert_string_equal(program_source(program, "k.ptx")->text, HEADER ".entry k()\n{\n\tret;\n}\n");
    program_release(program);
}

static void ptx_in_strings_is_cut_in_place(void **state) {
    (void)state;
    const char *text =
        "auto p = \".version 8.0\\n\" // new\n \".target sm_90\\n.entry k() {\\n\" R\"x(ret; })x\";";
    const Program *program =
        proposing_exhaust("ptx-strings", (PassInput){.program = testing_program("a.cu", text, NULL)});
    program = proposing_exhaust("ptx-globals", (PassInput){.program = program});
    assert_string_equal(program_source(program, "a.cu")->text, "auto p = R\"(" HEADER ")\";");
    program_release(program);
}

static void cuda_in_a_string_moves_to_a_file_and_back(void **state) {
    (void)state;
    const char *text = "auto s = \"__global__ void k() {\\n\" \"printf(\\\"()\\\"); }\";";
    const Program *program =
        proposing_exhaust("nvrtc-strings-out", (PassInput){.program = testing_program("a.cu", text, NULL)});
    assert_string_equal(program_source(program, "string_1.cuh")->text,
                        "__global__ void k() {\nprintf(\"()\"); }");
    assert_string_equal(program_source(program, "a.cu")->text,
                        "auto s = \"#include \\\"string_1.cuh\\\"\\n\";");
    program = proposing_exhaust("nvrtc-strings-back", (PassInput){.program = program});
    assert_int_equal(program->sources.count, 1);
    assert_string_equal(program_source(program, "a.cu")->text,
                        "auto s = R\"end1(__global__ void k() {\nprintf(\"()\"); })end1\";");
    program_release(program);
}

static void assert_items_nest(const char *text, size_t size) {
    Ptx ptx = ptx_parse(text, (Span){0, (uint32_t)size});
    array_each (item, &ptx.items) {
        Span around =
            item->parent == PTX_TOP ? (Span){0, (uint32_t)size} : ptx.items.items[item->parent].span;
        assert_true(!span_is_empty(item->span) && span_contains(around, item->span));
    }
    array_each (token, &ptx.tokens) {
        assert_true(span_contains(ptx.items.items[token->item].span, token->span));
    }
    ptx_free(&ptx);
}

static void damaged_ptx_still_parses_and_its_cuts_apply(void **state) {
    (void)state;
    static const char marks[] = "{}();,:<\"/*.\n\0\xff";
    static const char *const passes[] = {"ptx-layout", "ptx-declarations", "ptx-statements", "ptx-globals"};
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 1000; trial++) {
        size_t size = 1 + testing_random(&seed, sizeof module - 1);
        char *text = string_slice(module, size);
        for (int damage = 0; damage < 8; damage++) {
            text[testing_random(&seed, (uint32_t)size)] = marks[testing_random(&seed, sizeof marks)];
        }
        assert_items_nest(text, size);
        PassInput input = {.program = testing_program("k.ptx", text, NULL)};
        program_release(proposing_exhaust(passes[trial % COUNT_OF(passes)], input));
        free(text);
    }
}

#define BRANCHING(before, inside)                                                             \
    ".reg .pred p; .reg .b32 %r<4>;\n" before "setp.eq.u32 p, %r0, 0;\n@p bra done;\n" inside \
    "done:\nst.global.u32 [out], %r1;\n"

static void assert_unset(const char *text, const char *expected) {
    const Program *program = testing_program("k.ptx", text, NULL);
    Strings unset = ptx_unset_in(program);
    char *names = strings_join(&unset, " ");
    assert_string_equal(names, expected);
    free(names);
    strings_free(&unset);
    program_release(program);
}

static void a_register_is_set_only_if_every_path_sets_it(void **state) {
    (void)state;
    assert_unset(BRANCHING("mov.u32 %r0, %tid.x; mov.u32 %r1, 1;\n", "mov.u32 %r1, 2;\n"), "");
    assert_unset(BRANCHING("mov.u32 %r0, %tid.x;\n", "mov.u32 %r1, 2;\n"), "%r1");
    assert_unset(BRANCHING("mov.b64 {%r0, %r2}, 0; @!p mov.u32 %r1, %r2;\n", ""), "p %r1");
    assert_unset(".reg .b32 a, b;\nbra set;\nuse: add.u32 a, b, 1; ret;\nset: mov.u32 b, 1; bra use;\n", "");
    assert_unset(".reg .b32 a, b;\nbra late;\nuse: add.u32 a, b, 1; ret;\nlate: bra use;\n", "b");
}

static void assembly_is_cut_under_a_control_and_keeps_its_registers_set(void **state) {
    (void)state;
    static const char text[] =
        "asm volatile(\"{ .reg .b32 r0, r1;\\n\" \"mov.u32 r0, %%tid.x;\\n\" \"not.b32 r1, r0;\\n\"\n"
        "\"st.global.u32 [%0], r1; }\" :: \"l\"(out));";
    const Failure controlled = {.phase = PHASE_KERNEL},
                  guarded = {.phase = PHASE_KERNEL, .guard = GUARD_KERNEL};
    assert_pass_offers("ptx-strings", &guarded, text, NULL);
    const Program *raw = proposing_exhaust(
        "ptx-strings", (PassInput){.program = testing_program("a.cu", text, NULL), .failure = &controlled});
    const char *written = raw->sources.items[0]->text;
    assert_pass_offers("ptx-globals", &guarded, written, NULL);
    assert_pass_offers(
        "ptx-statements", &controlled, written,
        "asm volatile(R\"({ .reg .b32 r0, r1;\nmov.u32 r0, %%tid.x;\nnot.b32 r1, r0;\n })\" :: \"l\"(out));",
        NULL);
    assert_pass_offers("ptx-copies", &controlled, written,
                       "asm volatile(R\"({ .reg .b32 r0, r1;\nmov.u32 r0, %%tid.x;\nst.global.u32 [%0], r0; "
                       "})\" :: \"l\"(out));",
                       NULL);
    program_release(raw);
}

#define PLACED(rest)                                                                                \
    "asm(R\"({ .reg .b32 a, b, t; .reg .b64 d; mov.u32 t, %%tid.x; mad.wide.u32 d, t, 4, %0; " rest \
    " })\" :: \"l\"(out));"

static void running_ptx_gets_constants_and_keeps_its_addresses(void **state) {
    (void)state;
    const Failure controlled = {.phase = PHASE_KERNEL};
    static const char text[] = PLACED("not.b32 a, t; xor.b32 b, a, t; st.global.u32 [d], b;");
    assert_pass_offers("ptx-constants", &controlled, text,
                       PLACED("mov.u32 a, 0; xor.b32 b, a, t; st.global.u32 [d], b;"),
                       PLACED("mov.u32 a, 1; xor.b32 b, a, t; st.global.u32 [d], b;"),
                       PLACED("not.b32 a, t; mov.u32 b, 0; st.global.u32 [d], b;"),
                       PLACED("not.b32 a, t; mov.u32 b, 1; st.global.u32 [d], b;"),
                       PLACED("not.b32 a, t; xor.b32 b, 0, t; st.global.u32 [d], b;"),
                       PLACED("not.b32 a, t; xor.b32 b, 1, t; st.global.u32 [d], b;"), NULL);
    assert_pass_offers("ptx-constants", &controlled,
                       PLACED("mul.wide.u32 d, t, 4; add.s64 d, %0, d; st.global.u32 [d], t;"),
                       PLACED("mad.wide.u32 d, t, 4, %0; st.global.u32 [d], t;"), NULL);
    /* Without the sum, all threads would store in one place. */
    assert_pass_offers("ptx-statements", &controlled, PLACED("add.u64 d, d, d; st.global.u32 [d], t;"),
                       PLACED("add.u64 d, d, d;"), NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_global_goes_with_its_uses),
        cmocka_unit_test(running_ptx_gets_constants_and_keeps_its_addresses),
        cmocka_unit_test(parameters_registers_and_labels_go_with_their_uses),
        cmocka_unit_test(a_guarded_kernel_loses_no_part),
        cmocka_unit_test(the_opening_cut_follows_the_log),
        cmocka_unit_test(only_sizes_and_limits_are_numbers),
        cmocka_unit_test(layout_drops_comments_and_debug_data),
        cmocka_unit_test(ptx_in_strings_is_cut_in_place),
        cmocka_unit_test(cuda_in_a_string_moves_to_a_file_and_back),
        cmocka_unit_test(damaged_ptx_still_parses_and_its_cuts_apply),
        cmocka_unit_test(a_register_is_set_only_if_every_path_sets_it),
        cmocka_unit_test(assembly_is_cut_under_a_control_and_keeps_its_registers_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
