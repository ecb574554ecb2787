/* With exact arithmetic in all statements up to some one, the program passes; that one is to blame. If it is
 * not enough alone, the search goes on among those before it. */
#include "reduction/rounding.h"

#include "analysis/results/rounding.h"
#include "analysis/text/exact.h"

enum { MOST_GUILTY = 4 };

typedef struct RoundingSearch {
    const Judge *judge;
    const DeclGraph *graph;
    const Cancel *cancel;
    Codes statements, guilty;
} RoundingSearch;

static Answer passes_with_first(void *context, uint64_t count) {
    RoundingSearch *search = context;
    Codes chosen = {0};
    Strings places = {0};
    for (size_t i = 0; i < count + search->guilty.count; i++) {
        array_push(&chosen, i < count ? search->statements.items[i] : search->guilty.items[i - count]);
    }
    const Program *marked = rounding_mark(search->graph, &chosen, &places),
                  *exact = exact_where_marked(marked, &places);
    Answer answer = exact ? judge_variant_passes(search->judge, exact, search->cancel) : ANSWER_UNKNOWN;
    program_release(exact);
    program_release(marked);
    strings_free(&places);
    array_free(&chosen);
    return answer;
}

static bool all_mend(RoundingSearch *search, bool in_templates) {
    size_t tried = search->statements.count;
    array_free(&search->statements);
    search->statements = rounding_statements(search->graph, in_templates);
    return search->statements.count && search->statements.count != tried &&
           passes_with_first(search, search->statements.count) == ANSWER_YES;
}

static bool find_guilty(RoundingSearch *search, size_t jobs) {
    if (!all_mend(search, true) && !all_mend(search, false)) {
        return false;
    }
    for (uint64_t left = search->statements.count; search->guilty.count < MOST_GUILTY;) {
        left = parallel_threshold((Threshold){passes_with_first, search, .high = left}, jobs);
        if (!left) {
            break;
        }
        array_insert(&search->guilty, 0, search->statements.items[--left]);
        if (!left || passes_with_first(search, 0) == ANSWER_YES) {
            return true;
        }
    }
    return false;
}

const Program *rounding_locate(const Setup *setup, Subject *subject, Analysis *analysis,
                               const Cancel *cancel) {
    RoundingSearch search = {.judge = subject->judge, .graph = analysis_graph(analysis), .cancel = cancel};
    Lead *lead = judge_lead(subject->judge);
    const Program *marked = NULL;
    console_status(setup->console, "making statements exact, to see whose rounding matters");
    if (find_guilty(&search, setup->options->jobs)) {
        marked = rounding_mark(search.graph, &search.guilty, &lead->control.rounding);
        Text words = {0};
        text_format(&words, "%s It is enough to round each operation", subject->failure.explanation);
        array_each (statement, &search.guilty) {
            const Code *code = *statement;
            rounding_add_kernels(code, &lead->kernels);
            text_format(&words, "%s at %s:%u, in %s", statement == search.guilty.items ? "" : ", and",
                        code->source->path, source_line_at(code->source, code->span.start),
                        decl_function(code->owner)->name);
        }
        text_char(&words, '.');
        string_set(&subject->failure.explanation, text_take(&words));
    }
    array_free(&search.statements);
    array_free(&search.guilty);
    return marked;
}
