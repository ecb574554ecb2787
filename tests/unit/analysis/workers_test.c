/* libclang's crashes, endless parses and blow-ups, all of them real; and the files of libraries. */
#include "support/testing.h"

#include "analysis/analysis_private.h"
#include "base/file.h"
#include "program/edit.h"

static const char crashing[] = "#pragma clang __debug parser_crash\n";

typedef struct Bench {
    char *scratch;
    Stats *stats;
    Analyzer *analyzer;
    Text warnings;
} Bench;

static void note_warning(void *bench, const char *message) {
    text_format(&((Bench *)bench)->warnings, "%s\n", message);
}

static int set_up(void **state) {
    Bench *bench = *state = memory_new(sizeof *bench);
    bench->scratch = folder_make_unique("/tmp/cured-test-", NULL);
    bench->stats = stats_new();
    bench->analyzer = analyzer_new(&(Machine){0}, bench->scratch, 1, bench->stats);
    analyzer_warn_by(bench->analyzer, note_warning, bench);
    return analyzer_warning(bench->analyzer) ? -1 : 0;
}

static int tear_down(void **state) {
    Bench *bench = *state;
    analyzer_delete(bench->analyzer);
    stats_delete(bench->stats);
    folder_remove(bench->scratch);
    free(bench->scratch);
    text_free(&bench->warnings);
    free(bench);
    return 0;
}

static long long count_of(const Bench *bench, const char *counter) {
    json_t *all = stats_json(bench->stats);
    long long count = json_get_integer(json_object_get(all, counter), "count");
    json_decref(all);
    return count;
}

static long long losses(const Bench *bench) {
    return count_of(bench, "libclang: crash or limit");
}

/* Takes the Program. */
static Analysis *analyse(const Bench *bench, const Program *program) {
    Analysis *analysis = analysis_new(bench->analyzer, program);
    program_release(program);
    return analysis;
}

static bool understands(const Bench *bench, const char *text) {
    Analysis *analysis = analyse(bench, testing_program("a.cpp", text, NULL));
    bool understood = analysis_graph(analysis)->units.items[0].understood;
    analysis_delete(analysis);
    return understood;
}

static bool admits(Analysis *base, const char *text) {
    const Program *candidate = testing_program("a.cpp", text, NULL);
    bool admitted = analysis_admits(base, candidate);
    program_release(candidate);
    return admitted;
}

/* A macro of 2^60 tokens. The caller frees it. */
static char *endless_text(void) {
    Text text = {0};
    text_add(&text, "#define M0 ;\n");
    for (int level = 1; level <= 60; level++) {
        text_format(&text, "#define M%d M%d M%d\n", level, level - 1, level - 1);
    }
    text_add(&text, "M60\n");
    return text_take(&text);
}

static void a_crash_costs_only_its_unit(void **state) {
    const Bench *bench = *state;
    Analysis *analysis = analyse(bench, testing_program("a.cpp", crashing, "b.cpp", "int main() {}\n", NULL));
    const DeclGraph *graph = analysis_graph(analysis);
    assert_false(graph->units.items[0].understood);
    assert_true(graph->units.items[1].understood);
    assert_non_null(graph->main);
    assert_non_null(strstr(text_string(&bench->warnings), "crashed on a.cpp"));
    analysis_delete(analysis);
}

static void a_lost_unit_is_parsed_again_only_when_it_has_shrunk(void **state) {
    const Bench *bench = *state;
    char *texts[] = {string_format("%sint a, b, c, d, e, f, g, h; int main() {}\n", crashing),
                     string_format("%sint a, b, c, d, e, f, g; int main() {}\n", crashing),
                     string_format("%sint main() {}\n", crashing)};
    Analysis *base = analyse(bench, testing_program("a.cpp", texts[0], NULL));
    assert_false(analysis_graph(base)->units.items[0].understood);
    assert_true(admits(base, texts[1]));
    assert_true(admits(base, texts[2]));
    assert_false(understands(bench, texts[1]));
    assert_int_equal(losses(bench), 1);
    assert_false(understands(bench, texts[2]));
    assert_int_equal(losses(bench), 2);
    assert_true(understands(bench, "int main() {}\n"));
    assert_true(understands(bench, "int a, b, c, d, e, f, g, h, i, j, k; int main() {}\n"));
    analysis_delete(base);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        free(texts[i]);
    }
}

static void a_candidate_that_crashes_is_admitted_and_leaves_the_gate_working(void **state) {
    const Bench *bench = *state;
    Analysis *base = analyse(bench, testing_program("a.cpp", "int a; int main() { return a; }\n", NULL));
    assert_true(admits(base, crashing));
    assert_int_equal(losses(bench), 1);
    assert_false(admits(base, "int main() { return a; }\n"));
    assert_int_equal(bench->warnings.size, 0);
    analysis_delete(base);
}

static void assert_ends_at(const Bench *bench, Limits limits, const char *warning) {
    char *text = endless_text();
    analyzer_limit(bench->analyzer, limits);
    assert_false(understands(bench, text));
    assert_non_null(strstr(text_string(&bench->warnings), warning));
    free(text);
}

static void an_endless_parse_ends_at_the_time_limit(void **state) {
    assert_ends_at(*state, (Limits){.seconds = 0.5}, "took too long over a.cpp");
}

static void a_growing_parse_ends_at_the_memory_limit(void **state) {
    assert_ends_at(*state, (Limits){.memory_bytes = (size_t)200 << 20}, "too much memory for a.cpp");
}

static void a_cancel_ends_a_parse_and_is_no_loss(void **state) {
    const Bench *bench = *state;
    char *text = endless_text();
    Cancel soon = {.deadline = clock_now() + 0.3};
    analyzer_watch(bench->analyzer, &soon);
    assert_false(understands(bench, text));
    assert_int_equal(losses(bench), 0);
    analyzer_watch(bench->analyzer, NULL);
    analyzer_limit(bench->analyzer, (Limits){.seconds = 0.3});
    assert_false(understands(bench, text));
    assert_int_not_equal(losses(bench), 0);
    free(text);
}

static void nothing_is_remembered_of_a_cancelled_watch(void **state) {
    const Bench *bench = *state;
    Analysis *base = analyse(bench, testing_program("a.cpp", "int a; int main() { return a; }\n", NULL));
    Cancel raised = {.raised = true};
    analyzer_watch(bench->analyzer, &raised);
    assert_null(analysis_graph(base)->main);
    assert_true(admits(base, "int main() { return a; }\n"));
    analyzer_watch(bench->analyzer, NULL);
    assert_non_null(analysis_graph(base)->main);
    assert_false(admits(base, "int main() { return a; }\n"));
    analysis_delete(base);
}

static const char vector_header[] = "#pragma once\n#include <cstdio>\n#include \"detail/base.h\"\n"
                                    "#ifdef LIB_WIDE\ntemplate <class T> struct Wide : Base {};\n#endif\n";

/* src/a.cpp and src/own.h, with a library in lib/. */
static const Program *with_library(const char *unit, const char *own_header, const char *base_header) {
    const Program *plain = testing_program("src/a.cpp", unit, "src/own.h", own_header, "lib/vec.h",
                                           vector_header, "lib/detail/base.h", base_header, NULL);
    Sources sources = {0};
    array_each (source, &plain->sources) {
        const char *path = (*source)->path;
        array_push(
            &sources,
            string_starts(path, "lib/")
                ? source_in_library(*source, path, &(Library){.name = "lib", .inner = strchr(path, '/') + 1})
                : source_retain(*source));
    }
    Recipe recipe = recipe_copy(&plain->recipe);
    array_push(&recipe.steps.items[0].arguments,
               argument_new(ARGUMENT_INCLUDE_FOLDER, "-I", "lib", false, NULL));
    program_release(plain);
    return program_new(sources, recipe);
}

static const char base_header[] = "#pragma once\nstruct Base { int size; };\n";
static const char wide_header[] = "#ifndef OWN_H\n#define OWN_H\n// wide\n#define LIB_WIDE \\\n 1\n"
                                  "#include \"../lib/vec.h\"\nint own();\n#endif\n";

static Analysis *analyse_round(const Bench *bench, int round, const char *own_header, const char *base) {
    char *unit = string_format("#include \"own.h\"\n#include <vec.h>\nWide<int> wide%d;\n"
                               "int main() { return wide%d.size + own(); }\n",
                               round, round);
    Analysis *analysis = analyse(bench, with_library(unit, own_header, base));
    free(unit);
    return analysis;
}

static size_t files_read_as_text(Analysis *analysis) {
    Parses parses = analysis_parse_unit(analysis, &analysis->units.items[0]);
    size_t count = parses.items[0]->system_file_count;
    parses_free(&parses);
    return count;
}

static void assert_library_is_outside(const DeclGraph *graph) {
    assert_true(graph->units.items[0].understood);
    array_each (decl, &graph->decls) {
        assert_true(string_starts((*decl)->source->path, "src/"));
    }
    const SystemUse *size = array_last(&graph->system_uses);
    for (; !string_equal(size->name, "size"); size--) {
    }
    assert_string_equal(size->file, "lib/detail/base.h");
    assert_string_equal(size->provider, "../lib/vec.h");
}

static void a_library_is_precompiled_after_the_macros_that_it_reads(void **state) {
    const Bench *bench = *state;
    for (int round = 0; round < 4; round++) {
        Analysis *analysis = analyse_round(bench, round, wide_header, base_header);
        assert_library_is_outside(analysis_graph(analysis));
        assert_int_equal(files_read_as_text(analysis) == 0, round >= 2);
        analysis_delete(analysis);
    }
    assert_int_equal(count_of(bench, "libclang: parse"), 4);
    char *narrow_header = string_replace(wide_header, "#define LIB_WIDE", "#define LIB_OTHER");
    Analysis *narrow = analyse_round(bench, 0, narrow_header, base_header),
             *changed = analyse_round(bench, 0, wide_header, "struct Base {};\n");
    assert_false(analysis_graph(narrow)->units.items[0].understood);
    assert_false(analysis_graph(changed)->units.items[0].understood);
    analysis_delete(changed);
    analysis_delete(narrow);
    free(narrow_header);
}

/* Each instantiation of fill makes 2 MB of syntax tree. The caller frees it. */
static char *heavy_header(void) {
    Text text = {0};
    text_add(&text, "#pragma once\nstruct Base {};\ntemplate <int N> void fill() {\n    int all[] = {");
    for (int i = 0; i < 20000; i++) {
        text_add(&text, "N,");
    }
    text_add(&text, "};\n    if constexpr (N > 0) fill<N - 1>();\n}\n");
    return text_take(&text);
}

static bool admits_with(Analysis *base, const char *unit, const char *header) {
    const Program *candidate = with_library(unit, "", header);
    bool admitted = analysis_admits(base, candidate);
    program_release(candidate);
    return admitted;
}

#define MISUSE "#include <vec.h>\ntemplate <class T> void use(T t) { t.none(); }\n"

static void a_heavy_unit_is_parsed_without_instantiating_until_it_has_shrunk(void **state) {
    const Bench *bench = *state;
    char *header = heavy_header();
    Analysis *heavy = analyse(
        bench, with_library(MISUSE "int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u;\n"
                                   "int main() { fill<120>(); }\n",
                            "", header));
    assert_true(analysis_graph(heavy)->units.items[0].understood);
    assert_false(admits_with(heavy, MISUSE "int main() { fill<120>(); return a; }\n", header));
    assert_true(admits_with(heavy, MISUSE "int main() { fill<120>(); use(1); }\n", header));
    Analysis *light = analyse(bench, with_library(MISUSE "int main() {}\n", "", header));
    assert_true(analysis_graph(light)->units.items[0].understood);
    assert_false(admits_with(light, MISUSE "int main() { use(1); }\n", header));
    assert_int_equal(bench->warnings.size, 0);
    analysis_delete(light);
    analysis_delete(heavy);
    free(header);
}

#define on_bench(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        on_bench(a_crash_costs_only_its_unit),
        on_bench(a_lost_unit_is_parsed_again_only_when_it_has_shrunk),
        on_bench(a_candidate_that_crashes_is_admitted_and_leaves_the_gate_working),
        on_bench(an_endless_parse_ends_at_the_time_limit),
        on_bench(a_growing_parse_ends_at_the_memory_limit),
        on_bench(a_cancel_ends_a_parse_and_is_no_loss),
        on_bench(nothing_is_remembered_of_a_cancelled_watch),
        on_bench(a_library_is_precompiled_after_the_macros_that_it_reads),
        on_bench(a_heavy_unit_is_parsed_without_instantiating_until_it_has_shrunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
