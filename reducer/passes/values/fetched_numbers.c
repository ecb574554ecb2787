/* Puts a number in the place of a call that fetches one, so that option parsing and configuration can go
 * where a default of 0 would make another failure, or none: 1, or else a number that the failing call or the
 * program was given. */
#include "analysis/guard/policy.h"
#include "base/pattern.h"
#include "passes/kit/cut.h"
#include "program/lexical.h"

/* A call that gives a whole number, as a lookup in a configuration does. clang makes threadIdx.x one too. */
static bool fetches_number(const Code *code) {
    const Source *source = code->source;
    bool is_written =
        lexical_is(source, lexical_index(source, code->span.end), "= += -= *= /= |= &= ++ --") ||
        lexical_is(source, lexical_index(source, code->span.start) - 1, "++ --");
    return code->kind == CODE_CALL && code->type->kind == TYPE_INTEGER && !type_is_handle(code->type) &&
           !code->constant && !is_written && !code_is_statement(code) &&
           !(code->name && string_starts(code->name, "__"));
}

/* With less memory, any access is out of bounds. */
static bool sizes_an_allocation(const Code *code) {
    while (code && !(code->kind == CODE_CALL && code->name && strstr(code->name, "lloc"))) {
        code = code->parent;
    }
    return code != NULL;
}

static Strings numbers_for(const Failure *failure, const char *run) {
    Strings numbers = {0};
    strings_add(&numbers, "1");
    array_each (value, &failure->values) {
        const char *digits = strchr(*value, '=');
        if (digits && !string_equal(digits, "=0") && digits[1] != '-') {
            strings_add_new(&numbers, digits + 1);
        }
    }
    Strings words = strings_split(run ? run : "", " =,");
    array_each (word, &words) {
        if (pattern_search("\\A[1-9]\\d{0,5}\\z", *word, NULL)) { /* a longer one may be private */
            strings_add_new(&numbers, *word);
        }
    }
    strings_free(&words);
    return numbers;
}

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    Strings numbers = numbers_for(input->failure, input->program->recipe.run);
    array_each (number, &numbers) {
        array_each (slot, &context.graph->codes) {
            const Code *code = *slot;
            if (!policy_keeps_numbers(input->failure) && fetches_number(code) &&
                !cut_context_call_in(&context, code->source, code->span) &&
                (!policy_keeps_allocation_sizes(input->failure) || !sizes_an_allocation(code))) {
                proposals_begin(out);
                proposals_replace(out, code->source, code->span, *number);
            }
        }
    }
    strings_free(&numbers);
    cut_context_free(&context);
}

const Pass pass_fetched_numbers = {.name = "fetched-numbers", .propose = propose};
