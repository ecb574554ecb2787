#include "search/state.h"

Base base_new(const Search *search, const Program *program) {
    return (Base){program_retain(program), analysis_new(search->options.analyzer, program)};
}

void base_free(Base *base) {
    if (base->program) {
        analysis_delete(base->analysis);
        program_release(base->program);
    }
    *base = (Base){0};
}

bool search_is_over(const Search *search) {
    return search->trouble.message || cancel_is_raised(search->cancel);
}

void search_report(Search *search, bool improved) {
    if (search->options.report) {
        Progress progress = {search->pass, search->best_size, search->counts, improved};
        search->options.report(search->options.report_context, &progress);
    }
}

static void set_best(Search *search, const Program *program) {
    Base best = base_new(search, program);
    base_free(&search->best);
    search->best = best;
    search->best_size = program_size(program);
}

void search_start_from(Search *search, const Program *program) {
    array_push(&search->history, program_retain(program));
    map_put(&search->visited, hash_name(program->hash).text, NULL);
    set_best(search, program);
}

void search_accept(Search *search, const Program *program) {
    search_start_from(search, program);
    search->counts.accepted++;
    search_report(search, true);
}

void search_back_up(Search *search, size_t index) {
    while (search->history.count > index + 1) {
        program_release(search->history.items[--search->history.count]);
    }
    set_best(search, search->history.items[index]);
}

size_t search_before_growth(const Search *search) {
    enum { MOST_GROWTH = 4 };
    for (size_t i = search->history.count; search->options.deep && i-- > 0;) {
        if (MOST_GROWTH * program_size(search->history.items[i]).tokens < search->best_size.tokens) {
            return i;
        }
    }
    return search->history.count - 1;
}
