/* With exact arithmetic in all statements up to some one, the program passes; that one is to blame. If it is
 * not enough alone, the search goes on among those before it. */
#include "reduction/results/rounding.h"

#include "analysis/graph/call_path.h"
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

/* That all of them mend it is taken for granted, until the last one seems to be to blame. */
static Answer find_guilty(RoundingSearch *search, bool in_templates, size_t jobs) {
    array_free(&search->statements);
    array_free(&search->guilty);
    search->statements = rounding_statements(search->graph, in_templates);
    Answer answer = ANSWER_NO;
    for (uint64_t left = search->statements.count;
         answer == ANSWER_NO && left && search->guilty.count < MOST_GUILTY;) {
        left = parallel_threshold((Threshold){passes_with_first, search, .high = left}, jobs);
        if (!left) {
            return ANSWER_UNKNOWN;
        }
        array_insert(&search->guilty, 0, search->statements.items[--left]);
        answer = passes_with_first(search, 0);
        bool is_last = left + 1 == search->statements.count;
        if (answer == ANSWER_NO && is_last && passes_with_first(search, left) != ANSWER_YES) {
            break;
        }
    }
    return answer;
}

const Program *rounding_locate(const Setup *setup, Subject *subject, Analysis *analysis,
                               const Cancel *cancel) {
    RoundingSearch search = {.judge = subject->judge, .graph = analysis_graph(analysis), .cancel = cancel};
    Lead *lead = judge_lead(subject->judge);
    const Program *marked = NULL;
    console_status(setup->console, "making statements exact, to see whose rounding matters");
    Answer is_found = find_guilty(&search, true, setup->options->jobs);
    if (is_found == ANSWER_UNKNOWN) { /* a template may multiply what cannot be made exact */
        is_found = find_guilty(&search, false, setup->options->jobs);
    }
    if (is_found == ANSWER_YES) {
        marked = rounding_mark(search.graph, &search.guilty, &lead->control.rounding);
        Text words = {0};
        text_format(&words, "%s It is enough to round each operation", subject->failure.explanation);
        array_each (statement, &search.guilty) {
            const Code *code = *statement;
            decl_add_kernels(code->owner, &lead->kernels);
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
