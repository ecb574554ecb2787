#include "proposing.h"

enum { MOST_ROUNDS = 50 };

const Pass *proposing_pass(const char *name) {
    const PassEntry *entry = pass_table;
    while (entry->pass && !string_equal(entry->pass->name, name)) {
        entry++;
    }
    assert_non_null(entry->pass);
    return entry->pass;
}

static Proposals propose(const char *pass, PassInput input) {
    static const Failure no_failure;
    static const Machine no_machine;
    Proposals proposals = {0};
    input.failure = input.failure ? input.failure : &no_failure;
    input.machine = input.machine ? input.machine : &no_machine;
    proposing_pass(pass)->propose(&input, &proposals);
    for (size_t i = proposals.list.count; i-- > 0;) {
        if (proposals.list.items[i].edits.count == 0) {
            array_remove(&proposals.list, i);
        }
    }
    return proposals;
}

const Program *proposing_round(const char *pass, PassInput input) {
    Proposals proposals = propose(pass, input);
    Edits edits = {0};
    array_each (proposal, &proposals.list) {
        bool is_rival = edits.count > 0 && proposing_pass(pass)->style == PASS_CHOOSE;
        if (!is_rival &&
            !edits_conflict(edits.items, edits.count, proposal->edits.items, proposal->edits.count)) {
            array_each (edit, &proposal->edits) {
                array_push(&edits, *edit);
            }
        }
    }
    const Program *next = edits.count > 0 ? program_apply(input.program, edits.items, edits.count) : NULL;
    assert_true(next || edits.count == 0);
    array_free(&edits);
    proposals_free(&proposals);
    return next;
}

const Program *proposing_exhaust(const char *pass, PassInput input) {
    size_t rounds = 0;
    for (const Program *next; (next = proposing_round(pass, input)); input.program = next) {
        program_release(input.program);
        assert_true(++rounds < MOST_ROUNDS);
    }
    return input.program;
}

const Program *proposing_pick(const char *pass, PassInput input, size_t index) {
    Proposals proposals = propose(pass, input);
    const Program *picked = NULL;
    if (index < proposals.list.count) {
        const Proposal *proposal = &proposals.list.items[index];
        picked = program_apply(input.program, proposal->edits.items, proposal->edits.count);
        assert_non_null(picked);
    }
    proposals_free(&proposals);
    program_release(input.program);
    return picked;
}

void assert_pass_leaves(const char *pass, const char *text, const char *expected) {
    const Program *result =
        proposing_exhaust(pass, (PassInput){.program = testing_program("a.cu", text, NULL)});
    assert_tokens_equal(program_source(result, "a.cu"), expected);
    program_release(result);
}

void assert_pass_offers(const char *pass, const Failure *failure, const char *text, ...) {
    va_list arguments;
    va_start(arguments, text);
    for (size_t index = 0;; index++) {
        const char *expected = va_arg(arguments, const char *);
        PassInput input = {.program = testing_program("a.cu", text, NULL), .failure = failure};
        const Program *picked = proposing_pick(pass, input, index);
        assert_tokens_equal(picked ? program_source(picked, "a.cu") : NULL,
                            expected ? expected : "no such file");
        if (!picked) {
            break;
        }
        program_release(picked);
    }
    va_end(arguments);
}

void assert_step_is(const Program *program, const char *output, const char *expected) {
    const Step *step = recipe_step(&program->recipe, output);
    assert_non_null(step);
    Strings words = {0};
    array_each (argument, &step->arguments) {
        argument_words(argument, &words);
    }
    char *line = strings_join(&words, " ");
    assert_string_equal(line, expected);
    free(line);
    strings_free(&words);
}
