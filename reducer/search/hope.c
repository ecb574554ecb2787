#include "search/hope.h"

#include "search/batch.h"

bool hope_is_allowed(const Search *search) {
    unsigned phase = search->position.phase;
    return search_has_spare_cores(search) && phase >= PHASE_OF_MAIN && phase <= PHASE_OF_LAYOUT &&
           !search->hope.is_barred && !search->finishing && search->options.failure->repeats <= 1;
}

void hope_begin_step(Search *search) {
    search->hope.step = (Bookmark){.position = search->position,
                                   .history = search->history.count,
                                   .refused = search->refused.entries.count,
                                   .visited = search->visited.entries.count,
                                   .reduced = search->reduced.entries.count,
                                   .accepted = search->counts.accepted};
}

void hope_accept(Search *search, const Program *program) {
    Hope *hope = &search->hope;
    if (hope->is_open) {
        program_release(search->history.items[--search->history.count]);
    } else {
        hope->start = hope->step;
        hope->pass = search->pass;
    }
    hope->is_open = true;
    search_start_from(search, program);
}

void hope_settle(Search *search) {
    if (search->hope.is_open) {
        Batch batch = {.premise = search->best.program};
        batch_run(search, &batch);
    }
}

bool hope_attend(Search *search) {
    Hope *hope = &search->hope;
    hope->is_barred = hope->is_dashed;
    if (!hope->is_dashed) {
        return false;
    }
    hope->is_open = hope->is_dashed = false;
    search_back_up(search, hope->start.history - 1);
    search->position = hope->start.position;
    search->counts.accepted = hope->start.accepted;
    search->suspects.count = 0;
    map_truncate(&search->refused, hope->start.refused);
    map_truncate(&search->visited, hope->start.visited);
    map_truncate(&search->reduced, hope->start.reduced);
    return true;
}

void hope_abandon(Search *search) {
    if (search->hope.is_open) {
        search->hope = (Hope){0};
        search_back_up(search, search->history.count - 2);
    }
}
