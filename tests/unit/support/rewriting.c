#include "rewriting.h"

#include "analysis/graph/graph.h"

enum { MOST_ROUNDS = 50 };

Analysis *rewriting_analyse(void **state, const Program *program) {
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    array_each (unit, &analysis_graph(analysis)->units) {
        if (!unit->understood) {
            fail_msg("this does not compile:\n%s", unit->source->text);
        }
    }
    return analysis;
}

const Program *rewriting_exhaust(void **state, const char *passes, const Program *program) {
    Strings names = strings_split(passes, " ");
    Analysis *analysis = rewriting_analyse(state, program);
    for (size_t turn = 0, dry = 0; dry < names.count; turn++) {
        assert_true(turn < MOST_ROUNDS * names.count);
        const Program *next = proposing_round(names.items[turn % names.count],
                                              (PassInput){.program = program, .analysis = analysis});
        dry = next ? 0 : dry + 1;
        if (next) {
            analysis_delete(analysis);
            program_release(program);
            program = next;
            analysis = rewriting_analyse(state, program);
        }
    }
    analysis_delete(analysis);
    strings_free(&names);
    return program;
}

void assert_rewrites(void **state, const char *passes, const char *text, const char *expected) {
    const char *path = strstr(text, "__global__") ? "a.cu" : "a.cpp";
    const Program *result = rewriting_exhaust(state, passes, testing_program(path, text, NULL));
    assert_tokens_equal(program_source(result, path), expected);
    program_release(result);
}

void assert_keeps(void **state, const char *passes, const char *text) {
    assert_rewrites(state, passes, text, text);
}

size_t rewriting_apply_each(void **state, const Program *program, const char *passes) {
    Strings names = strings_split(passes, " ");
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    size_t count = 0;
    array_each (name, &names) {
        const Program *result = proposing_round(*name, (PassInput){.program = program, .analysis = analysis});
        count += result != NULL;
        program_release(result);
    }
    analysis_delete(analysis);
    program_release(program);
    strings_free(&names);
    return count;
}
