#include "support/testing.h"

#include "base/file.h"
#include "passes/proposals.h"
#include "program/store.h"
#include "program/token.h"

static const Program *apply_last(const Program *base, const Proposals *proposals) {
    const Proposal *last = array_last(&proposals->list);
    return program_apply(base, last->edits.items, last->edits.count);
}

enum { LINES = 26 };

/* Line n is three times the nth letter, so each letter says where it came from. */
static const Program *lettered_program(void) {
    Text text = {0};
    for (int line = 0; line < LINES; line++) {
        text_format(&text, "%c%c%c\n", 'a' + line, 'a' + line, 'a' + line);
    }
    const Program *program = testing_program("main.cu", text.bytes, NULL);
    text_free(&text);
    return program;
}

static Span random_span(uint64_t *seed, const Source *source) {
    uint32_t start = testing_random(seed, (uint32_t)source->size + 1), end = start + testing_random(seed, 9);
    return (Span){start, end < source->size ? end : (uint32_t)source->size};
}

static void propose_at_random(uint64_t *seed, const Source *source, Proposals *out) {
    proposals_begin(out);
    proposals_rewrite(out, source, random_span(seed, source));
    uint32_t kind = testing_random(seed, 3);
    if (kind == 1) {
        proposals_copy(out, source, random_span(seed, source));
    } else if (kind == 2) {
        proposals_write(out, "0");
    }
}

static void assert_letters_know_their_lines(const Source *source) {
    for (uint32_t at = 0; at < source->size; at++) {
        Place origin = source_origin(source, (Span){at, at + 1});
        bool is_letter = source->text[at] >= 'a';
        assert_int_equal(origin.path != NULL, is_letter);
        assert_int_equal(origin.line, is_letter ? source->text[at] - 'a' + 1 : 0);
    }
}

static void origins_survive_any_edits_and_the_store(void **state) {
    (void)state;
    char *store = folder_make_unique("/tmp/cured-test-", NULL);
    for (uint64_t round = 0, seed = 7; round < 20; round++) {
        const Program *program = lettered_program();
        for (int step = 0; step < 30; step++) {
            Proposals proposals = {0};
            propose_at_random(&seed, program->sources.items[0], &proposals);
            const Program *next = apply_last(program, &proposals);
            proposals_free(&proposals);
            program_release(program);
            program = next;
        }
        json_t *stored = program_store(program, store, NULL);
        const Program *loaded = program_load(stored, store, NULL);
        assert_true(hash_equal(loaded->hash, program->hash));
        assert_letters_know_their_lines(loaded->sources.items[0]);
        json_decref(stored);
        program_release(loaded);
        program_release(program);
    }
    folder_remove(store);
    free(store);
}

/* The search relies on this: it combines proposals after asking edits_conflict about each pair. */
static void edits_without_a_conflict_always_apply(void **state) {
    (void)state;
    const Program *base = lettered_program();
    size_t conflicts = 0;
    for (uint64_t round = 0, seed = 11; round < 2000; round++) {
        Proposals proposals = {0};
        Edits fitting = {0};
        for (int i = 0; i < 16; i++) {
            propose_at_random(&seed, base->sources.items[0], &proposals);
            const Edit *edit = array_last(&proposals.list)->edits.items;
            bool fits = true;
            array_each (other, &fitting) {
                fits &= !edits_conflict(edit, 1, other, 1);
            }
            conflicts += !fits;
            if (fits) {
                array_push(&fitting, *edit);
            }
        }
        const Program *result = program_apply(base, fitting.items, fitting.count);
        assert_non_null(result);
        assert_letters_know_their_lines(result->sources.items[0]);
        program_release(result);
        array_free(&fitting);
        proposals_free(&proposals);
    }
    assert_true(conflicts > 1000);
    program_release(base);
}

static void deletions_unite_and_swallow_but_replacements_conflict(void **state) {
    (void)state;
    const Program *base = testing_program("main.cu", "0123456789", NULL);
    const Source *source = base->sources.items[0];
    Proposals proposals = {0};
    proposals_begin(&proposals);
    proposals_replace(&proposals, source, (Span){3, 4}, "x");
    proposals_delete(&proposals, source, (Span){4, 7});
    proposals_delete(&proposals, source, (Span){2, 5});
    proposals_replace(&proposals, source, (Span){2, 2}, "<");
    proposals_replace(&proposals, source, (Span){8, 9}, "y");
    proposals_replace(&proposals, source, (Span){8, 9}, "y");
    const Program *result = apply_last(base, &proposals);
    assert_string_equal(result->sources.items[0]->text, "01<7y9");
    proposals_replace(&proposals, source, (Span){8, 10}, "z");
    assert_null(apply_last(base, &proposals));
    proposals_free(&proposals);
    program_release(result);
    program_release(base);
}

static void a_unit_goes_with_its_step_and_the_headers_only_it_read(void **state) {
    (void)state;
    const Program *base =
        testing_program("main.cu", "#include \"both.h\"\n", "lib/other.cu", "#include \"own.h\"\n",
                        "lib/own.h", "#if 0\n#include \"../both.h\"\n#endif\n", "both.h", "int x;\n", NULL);
    Proposals proposals = {0};
    proposals_begin(&proposals);
    proposals_remove_file(&proposals, "lib/other.cu");
    const Program *result = apply_last(base, &proposals);
    assert_int_equal(result->sources.count, 2);
    assert_non_null(program_source(result, "both.h"));
    Strings link = step_words(recipe_step(&result->recipe, "app"));
    char *command = strings_join(&link, " ");
    assert_string_equal(command, "main.cu.o -o app");
    free(command);
    strings_free(&link);
    proposals_free(&proposals);
    program_release(result);
    program_release(base);
}

static void tokens_are_those_of_cplusplus(void **state) {
    (void)state;
    const Program *program =
        testing_program("main.cu",
                        "\xef\xbb\xbf#include <a/b.h> // c \\\n still a comment\r\n\r\n"
                        "k<<<1'000, 1e-3f>>>(R\"x(a\n)\" b)x\", u8\"\\\"\", '\\'' /* \xe9 */);",
                        NULL);
    const Source *source = program->sources.items[0];
    Strings spelled = {0};
    array_each (token, tokens_of(source)) {
        strings_take(&spelled, source_slice(source, token->span));
    }
    char *joined = strings_join(&spelled, "|");
    assert_string_equal(
        joined, "#|include|<a/b.h>|k|<<<|1'000|,|1e-3f|>>>|(|R\"x(a\n)\" b)x\"|,|u8\"\\\"\"|,|'\\''|)|;");
    assert_int_equal(program_size(program).lines, 3);
    free(joined);
    strings_free(&spelled);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(origins_survive_any_edits_and_the_store),
        cmocka_unit_test(edits_without_a_conflict_always_apply),
        cmocka_unit_test(deletions_unite_and_swallow_but_replacements_conflict),
        cmocka_unit_test(a_unit_goes_with_its_step_and_the_headers_only_it_read),
        cmocka_unit_test(tokens_are_those_of_cplusplus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
