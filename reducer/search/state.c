#include "search/state.h"

#include "search/private/record.h"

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
    return search->trouble.message || search->hope.is_dashed || cancel_is_raised(search->cancel);
}

bool search_has_spare_cores(const Search *search) {
    enum { FEWEST_JOBS = 4 };
    size_t jobs = search->options.jobs;
    return jobs >= FEWEST_JOBS && jobs >= search->best.program->recipe.steps.count;
}

size_t search_width(const Search *search) {
    enum { MOST_TOKENS = 5000 }; /* a larger Program takes longer to build than many take to run */
    const SearchOptions *options = &search->options;
    bool waits = options->width && options->width < options->jobs && search->best_size.tokens <= MOST_TOKENS;
    return waits ? options->width : options->jobs;
}

const Program *search_judged_best(const Search *search) {
    return search->history.items[search->history.count - 1 - search->hope.is_open];
}

void search_report(Search *search, bool improved) {
    static const Activity activities[] = {[PHASE_OF_OPENING] = ACTIVITY_FIRST_CUTS,
                                          [PHASE_OF_MAIN] = ACTIVITY_REMOVING,
                                          [PHASE_OF_POLISH] = ACTIVITY_SIMPLIFYING,
                                          [PHASE_OF_LAYOUT] = ACTIVITY_LAYING_OUT,
                                          [PHASE_OF_SWEEP] = ACTIVITY_CONFIRMING};
    if (search->options.report) {
        unsigned phase = search->position.phase;
        Progress progress = {
            search->finishing || phase >= PHASE_OF_END ? ACTIVITY_FINISHING : activities[phase],
            search->hope.is_open ? program_size(search_judged_best(search)) : search->best_size,
            search->counts, improved};
        search->options.report(search->options.report_context, &progress);
    }
}

void search_warn(const Search *search, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    if (search->options.warn) {
        search->options.warn(search->options.report_context, text);
    }
    free(text);
}

Hash search_journal_key(const Search *search, const Program *program) {
    Hash key = search->distrustful ? hash_add_string(program->hash, "plain") : program->hash;
    return search->careful ? hash_add_string(key, "audited") : key;
}

const Verdict *search_verdict(const Search *search, const Program *program) {
    const Verdict *own = journal_find(search->journal, search_journal_key(search, program));
    const Verdict *earlier = journal_find(search->journal, program->hash);
    return own ? own : earlier && earlier->ruling != RULED_SAME ? earlier : NULL;
}

static void set_best(Search *search, const Program *program) {
    Base best = base_new(search, program);
    base_free(&search->best);
    search->best = best;
    search->best_size = program_size(program);
}

void search_watch(Search *search, const Cancel *cancel) {
    search->cancel = cancel;
    analyzer_watch(search->options.analyzer, cancel);
    set_best(search, search->best.program); /* its analysis may hold the answers of cancelled parses */
}

void search_start_from(Search *search, const Program *program) {
    /* No pass brings in a secret, so what comes of reduced items is reduced. */
    if (search->best.program && private_record_is_done(&search->reduced, search->best.program)) {
        private_record_add(&search->reduced, program, NULL);
    }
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
    search->held = search->held <= search->history.count ? search->held : 0;
    search->audited = search->audited <= index ? search->audited : 0;
    set_best(search, search->history.items[index]);
}

void search_restart(Search *search) {
    search->only_shrinks = false;
    search->position = (Position){.fewest_tokens = search->best_size.tokens};
    map_free(&search->refused, NULL);
    map_free(&search->visited, NULL);
    array_each (program, &search->history) {
        map_put(&search->visited, hash_name((*program)->hash).text, NULL);
    }
}

size_t search_before_growth(const Search *search) {
    for (size_t i = search->history.count; search->options.deep && i-- > 0;) {
        if (MOST_GROWTH * program_size(search->history.items[i]).tokens < search->best_size.tokens) {
            return i;
        }
    }
    return search->history.count - 1;
}
