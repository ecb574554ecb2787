#include "testing.h"

#include "base/path.h"
#include "program/token.h"

const Program *testing_program(const char *path, ...) {
    static const char *const unit_extensions[] = {".cu", ".cpp", ".c", NULL};
    Sources sources = {0};
    Recipe recipe = {.run = string_copy("./app")};
    Step link = {.kind = STEP_LINK, .output = string_copy("app")};
    va_list arguments;
    va_start(arguments, path);
    for (; path; path = va_arg(arguments, const char *)) {
        const char *text = va_arg(arguments, const char *), *extension = path_extension(path);
        array_push(&sources, source_new(path, string_equal(extension, ".ptx") ? SOURCE_PTX : SOURCE_CODE,
                                        text, strlen(text)));
        if (string_among(extension, unit_extensions)) {
            Step compile = {.kind = STEP_COMPILE, .output = string_format("%s.o", path)};
            array_push(&compile.arguments, argument_input(path));
            array_push(&link.arguments, argument_input(compile.output));
            array_push(&recipe.steps, compile);
        }
    }
    va_end(arguments);
    array_push(&recipe.steps, link);
    return program_new(sources, recipe);
}

static char *spell_tokens(const char *text) {
    Text out = {0};
    Tokens tokens = tokens_split(text, strlen(text), false);
    array_each (token, &tokens) {
        text_append(&out, text + token->span.start, token->span.end - token->span.start);
        text_char(&out, ' ');
    }
    array_free(&tokens);
    return text_take(&out);
}

void assert_tokens_equal(const Source *source, const char *expected) {
    char *actual_tokens = spell_tokens(source ? source->text : "no such file"),
         *expected_tokens = spell_tokens(expected);
    assert_string_equal(actual_tokens, expected_tokens);
    free(actual_tokens);
    free(expected_tokens);
}

uint32_t testing_random(uint64_t *state, uint32_t bound) {
    *state = hash_add_number((Hash){0}, *state).low;
    return (uint32_t)(*state % bound);
}

uint64_t testing_seeds(uint64_t usual) {
    return getenv("CURED_TEST_EMULATED") ? (usual + 9) / 10 : usual;
}
