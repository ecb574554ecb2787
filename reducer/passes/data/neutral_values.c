/* Puts values that tell nothing in the place of real ones: x for a word, 1 for a number, zeros for bytes.
 * Where that loses the failure, a word may keep its length and its punctuation. */
#include <ctype.h>

#include "passes/data/data_cuts.h"
#include "passes/kit/steps.h"

typedef enum ValueLikeness { LIKENESS_NONE, LIKENESS_SHAPE } ValueLikeness;

/* NULL if the word is that already. A number's digits are what matters about it, so it has no shape. */
static const char *neutral_word(const char *text, Span word, ValueLikeness likeness, Arena *arena) {
    bool is_number = private_word_is_number(text, word);
    if (likeness == LIKENESS_NONE || is_number) {
        return likeness != LIKENESS_NONE ? NULL : is_number ? "1" : "x";
    }
    char *shape = arena_copy(arena, text + word.start, word.end - word.start);
    for (char *at = shape; *at; at++) {
        *at = (char)(isdigit((unsigned char)*at) ? '1' : ispunct((unsigned char)*at) ? *at : 'x');
    }
    return string_starts(text + word.start, shape) ? NULL : shape;
}

static void add_words(const Source *file, Span span, Spans *words) {
    Spans found = private_words(file->text, span);
    array_each (word, &found) {
        array_push(words, *word);
    }
    array_free(&found);
}

/* A script's names are code. Its values stand in strings and comments. */
static void add_quoted_words(const Source *file, Spans *words) {
    const char *text = file->text;
    for (const char *at = text + (string_starts(text, "#!") ? source_line(file, 1).end : 0);
         (at = strpbrk(at, "\"'#"));) {
        bool is_triple = *at != '#' && at[1] == *at && at[2] == *at;
        char closing[] = {(char)(*at == '#' ? '\n' : *at), (char)(is_triple ? *at : 0), *at, 0};
        const char *end = at + strlen(closing);
        while (*end && !string_starts(end, closing)) {
            end += 1 + (*end == '\\' && end[1]);
        }
        add_words(file, (Span){(uint32_t)(at - text), (uint32_t)(end - text)}, words);
        at = *end ? end + strlen(closing) : end;
    }
}

static Spans value_words(const Source *file, DataForm form) {
    Spans words = {0};
    if (form == DATA_SCRIPT) {
        add_quoted_words(file, &words);
    } else if (form < DATA_BINARY) {
        uint32_t start = string_starts(file->text, "#!") ? source_line(file, 1).end : 0;
        add_words(file, (Span){start, (uint32_t)file->size}, &words);
    }
    return words;
}

static void propose_words(const PassInput *input, const Source *file, ValueLikeness likeness, Hash premise,
                          Proposals *out) {
    DataForm form = private_data_form(file);
    /* Where a kernel's inputs stay whole, so do the sizes among the settings. */
    bool keeps_sizes = input->failure->guard == GUARD_KERNEL || input->failure->phase == PHASE_KERNEL;
    Spans words = value_words(file, form);
    size_t group = data_group_size(form, words.count);
    for (size_t i = 0; i < words.count; i++) {
        Span word = words.items[i];
        if (i % group == 0) {
            data_begin(premise, file->path, out);
        }
        const char *neutral = neutral_word(file->text, word, likeness, &out->arena);
        if (neutral && !(keeps_sizes && private_word_is_short_number(file->text, word))) {
            proposals_replace(out, file, word, neutral);
        }
    }
    array_free(&words);
}

static void visit_values(const PassInput *input, const Source *file, Hash premise, Proposals *out) {
    propose_words(input, file, LIKENESS_NONE, premise, out);
}

static void visit_shapes(const PassInput *input, const Source *file, Hash premise, Proposals *out) {
    propose_words(input, file, LIKENESS_SHAPE, premise, out);
    Spans blocks = private_data_form(file) == DATA_BINARY ? data_blocks(file) : (Spans){0};
    array_each (block, &blocks) {
        size_t size = block->end - block->start;
        const char *zeros = arena_new(&out->arena, size);
        if (memcmp(file->text + block->start, zeros, size) != 0) {
            data_begin(hash_add_number(premise, block->start), file->path, out);
            proposals_rewrite(out, file, *block);
            proposals_write_bytes(out, zeros, size);
        }
    }
    array_free(&blocks);
}

static void propose_values(const PassInput *input, Proposals *out) {
    data_visit_files(input, out, visit_values);
}

static void propose_shapes(const PassInput *input, Proposals *out) {
    data_visit_files(input, out, visit_shapes);
}

static void propose_defines(const PassInput *input, Proposals *out) {
    Hash premise = data_premise(input->program);
    ArgumentList arguments = steps_arguments(&input->program->recipe);
    array_each (argument, &arguments) {
        if (private_define_value(*argument)) {
            char *name = private_define_name(*argument);
            data_begin(premise, name, out);
            proposals_remove_argument(out, NULL, *argument);
            free(name);
        }
    }
    array_free(&arguments);
}

/* The text with the words replaced, but for sizes and counts. The caller frees it. */
static char *with_neutral_words(const char *text, const Span *words, size_t count, ValueLikeness likeness,
                                Arena *arena) {
    Text result = {0};
    uint32_t done = 0;
    for (const Span *word = words; word < words + count; word++) {
        const char *neutral = neutral_word(text, *word, likeness, arena);
        if (neutral && !private_word_is_short_number(text, *word)) {
            text_format(&result, "%.*s%s", (int)(word->start - done), text + done, neutral);
            done = word->end;
        }
    }
    text_add(&result, text + done);
    return text_take(&result);
}

static void propose_in_define(const Program *program, const Argument *flag, ValueLikeness likeness,
                              Proposals *out) {
    uint32_t start = (uint32_t)(private_define_value(flag) - flag->value);
    Spans words = private_words(flag->value, (Span){start, (uint32_t)strlen(flag->value)});
    char *value = with_neutral_words(flag->value, words.items, words.count, likeness, &out->arena);
    char *name = private_define_name(flag);
    if (!string_equal(value, flag->value)) {
        data_begin((Hash){0}, name, out);
        Recipe *recipe = proposals_change_recipe(out, &program->recipe);
        array_each (step, &recipe->steps) {
            array_each (argument, &step->arguments) {
                if (argument_equal(argument, flag)) {
                    string_set(&argument->value, string_copy(value));
                }
            }
        }
    }
    free(name);
    free(value);
    array_free(&words);
}

static void propose_in_run(const Program *program, ValueLikeness likeness, Proposals *out) {
    Spans words = private_run_words(program);
    array_each (word, &words) {
        if (neutral_word(program->recipe.run, *word, likeness, &out->arena)) {
            data_begin((Hash){0}, PRIVATE_ARGUMENTS_NAME, out);
            string_set(&proposals_change_recipe(out, &program->recipe)->run,
                       with_neutral_words(program->recipe.run, word, 1, likeness, &out->arena));
        }
    }
    array_free(&words);
}

static void propose_in_recipe(const PassInput *input, Proposals *out) {
    ArgumentList arguments = steps_arguments(&input->program->recipe);
    for (ValueLikeness likeness = LIKENESS_NONE; likeness <= LIKENESS_SHAPE; likeness++) {
        array_each (argument, &arguments) {
            if (private_define_value(*argument)) {
                propose_in_define(input->program, *argument, likeness, out);
            }
        }
        propose_in_run(input->program, likeness, out);
    }
    array_free(&arguments);
}

const Pass pass_neutral_values = {.name = "neutral-values", .style = PASS_COMBINE, .propose = propose_values};
const Pass pass_neutral_shapes = {
    .name = "neutral-shapes", .style = PASS_COMBINE, .may_grow = true, .propose = propose_shapes};
const Pass pass_valued_defines = {
    .name = "valued-defines", .style = PASS_COMBINE, .propose = propose_defines};
const Pass pass_neutral_arguments = {
    .name = "neutral-arguments", .style = PASS_CHOOSE, .may_grow = true, .propose = propose_in_recipe};
