/* Puts values that tell nothing in the place of real ones: x for a word, 1 for a number, zeros for bytes.
 * Where that loses the failure, a word may keep its length and its punctuation. */
#include <ctype.h>

#include "analysis/guard/policy.h"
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

/* The same, but a kernel that is fed less has a new bug, so its sizes and counts stay. */
static const char *neutral_input(const PassInput *input, const char *text, Span word, ValueLikeness likeness,
                                 Arena *arena) {
    return policy_keeps_input_sizes(input->failure) && private_word_is_short_number(text, word)
               ? NULL
               : neutral_word(text, word, likeness, arena);
}

/* What may take the value's place; NULL if nothing. */
static const char *neutral_value(const PassInput *input, const Source *file, DataForm form, Span value,
                                 ValueLikeness likeness, Arena *arena) {
    if (form == DATA_BINARY) {
        bool is_real = likeness == LIKENESS_SHAPE && !private_value_is_neutral(file, form, value);
        return is_real ? arena_new(arena, value.end - value.start) : NULL;
    }
    return neutral_input(input, file->text, value, likeness, arena);
}

static void propose_groups(const PassInput *input, const Source *file, const Spans *values,
                           ValueLikeness likeness, Hash premise, Proposals *out) {
    DataForm form = private_data_form(file);
    size_t group = private_group_size(form, values->count);
    for (size_t i = 0; i < values->count; i++) {
        Span value = values->items[i];
        if (i % group == 0) {
            data_begin(form == DATA_BINARY ? hash_add_number(hash_add_number(premise, value.start), group)
                                           : premise,
                       file->path, out);
        }
        const char *neutral = neutral_value(input, file, form, value, likeness, &out->arena);
        if (neutral && form == DATA_BINARY) {
            proposals_rewrite(out, file, value);
            proposals_write_bytes(out, neutral, value.end - value.start);
        } else if (neutral) {
            proposals_replace(out, file, value, neutral);
        }
    }
}

/* Of many values, the real ones are grouped apart, so that their groups shrink until each stands alone. */
static void propose_words(const PassInput *input, const Source *file, ValueLikeness likeness, Hash premise,
                          Proposals *out) {
    DataForm form = private_data_form(file);
    Spans values = private_values(file), real = {0}, neutral = {0};
    bool are_many = private_group_size(form, values.count) > 1;
    array_each (value, &values) {
        Spans *list = are_many && private_value_is_neutral(file, form, *value) ? &neutral : &real;
        array_push(list, *value);
    }
    propose_groups(input, file, &real, likeness, premise, out);
    propose_groups(input, file, &neutral, likeness, premise, out);
    array_free(&neutral);
    array_free(&real);
    array_free(&values);
}

static void visit_values(const PassInput *input, const Source *file, Hash premise, Proposals *out) {
    propose_words(input, file, LIKENESS_NONE, premise, out);
}

static void visit_shapes(const PassInput *input, const Source *file, Hash premise, Proposals *out) {
    propose_words(input, file, LIKENESS_SHAPE, premise, out);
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

/* The text with the words replaced. The caller frees it. */
static char *with_neutral_words(const PassInput *input, const char *text, const Span *words, size_t count,
                                ValueLikeness likeness, Arena *arena) {
    Text result = {0};
    uint32_t done = 0;
    for (const Span *word = words; word < words + count; word++) {
        const char *neutral = neutral_input(input, text, *word, likeness, arena);
        if (neutral) {
            text_format(&result, "%.*s%s", (int)(word->start - done), text + done, neutral);
            done = word->end;
        }
    }
    text_add(&result, text + done);
    return text_take(&result);
}

static void propose_in_define(const PassInput *input, const Argument *flag, ValueLikeness likeness,
                              Proposals *out) {
    uint32_t start = (uint32_t)(private_define_value(flag) - flag->value);
    Spans words = private_words(flag->value, (Span){start, (uint32_t)strlen(flag->value)});
    char *value = with_neutral_words(input, flag->value, words.items, words.count, likeness, &out->arena);
    char *name = private_define_name(flag);
    if (!string_equal(value, flag->value)) {
        data_begin((Hash){0}, name, out);
        Recipe *recipe = proposals_change_recipe(out, &input->program->recipe);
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

static void propose_in_run(const PassInput *input, ValueLikeness likeness, Proposals *out) {
    const Program *program = input->program;
    Spans words = private_run_words(program);
    array_each (word, &words) {
        if (neutral_input(input, program->recipe.run, *word, likeness, &out->arena)) {
            data_begin((Hash){0}, PRIVATE_ARGUMENTS_NAME, out);
            string_set(&proposals_change_recipe(out, &program->recipe)->run,
                       with_neutral_words(input, program->recipe.run, word, 1, likeness, &out->arena));
        }
    }
    array_free(&words);
}

static void propose_in_recipe(const PassInput *input, Proposals *out) {
    ArgumentList arguments = steps_arguments(&input->program->recipe);
    for (ValueLikeness likeness = LIKENESS_NONE; likeness <= LIKENESS_SHAPE; likeness++) {
        array_each (argument, &arguments) {
            if (private_define_value(*argument)) {
                propose_in_define(input, *argument, likeness, out);
            }
        }
        propose_in_run(input, likeness, out);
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
