#include "search/health.h"

/* Nearly all candidates build, but many fail in some other way. */
enum { MOST_BROKEN = 12, MOST_SUSPECTS = 64, ATTEMPTS = 3 };

void health_note(Search *search, const Program *program, const Verdict *verdict) {
    if (verdict->ruling == RULED_SAME || verdict->ruling == RULED_PASSES) {
        search->suspects.count = 0;
    } else {
        array_push(&search->suspects, {search_journal_key(search, program), verdict->ruling == RULED_BROKEN});
        program_release(search->last_suspect);
        search->last_suspect = program_retain(program);
    }
}

bool health_is_doubtful(const Search *search) {
    size_t broken = 0;
    array_each (suspect, &search->suspects) {
        broken += suspect->broken;
    }
    return broken >= MOST_BROKEN || search->suspects.count >= MOST_SUSPECTS;
}

static bool is_built(const Source *source) {
    return source->kind == SOURCE_CODE || source->kind == SOURCE_PTX;
}

static bool is_changed(const Source *source, const Program *candidate) {
    const Source *other = program_source(candidate, source->path);
    return is_built(source) && other && !hash_equal(other->hash, source->hash);
}

/* The best Program with blank lines that no cache has seen. */
static const Program *padded_best(const Search *search, const Program *candidate, size_t lines) {
    const Program *best = search_judged_best(search);
    Text padding = {0};
    while (padding.size < lines) {
        text_char(&padding, '\n');
    }
    bool changes_any = false;
    array_each (source, &best->sources) {
        changes_any |= is_changed(*source, candidate);
    }
    Proposals edits = {0};
    proposals_begin(&edits);
    for (size_t i = 0; best->recipe.steps.count && i < best->sources.count; i++) {
        const Source *source = best->sources.items[i];
        if (changes_any ? is_changed(source, candidate) : is_built(source)) {
            proposals_replace(&edits, source, (Span){source->size, source->size}, text_string(&padding));
        }
    }
    const Proposal *all = &edits.list.items[0];
    const Program *padded = program_apply(best, all->edits.items, all->edits.count);
    proposals_free(&edits);
    text_free(&padding);
    return padded ? padded : program_retain(best);
}

void health_check(Search *search, const Program *candidate) {
    const Checker *checker = &search->options.fast;
    Verdict verdict = {.ruling = RULED_NOTHING};
    bool works = false;
    for (size_t i = 0; i < ATTEMPTS && !works && !search_is_over(search); i++) {
        const Program *fresh = padded_best(search, candidate, ++search->health_checks);
        verdict_free(&verdict);
        verdict = checker->rule(checker->context, fresh, search->cancel);
        works = verdict.ruling == RULED_SAME || verdict.by_chance;
        i = verdict.ruling == RULED_NOTHING ? ATTEMPTS : i; /* the runner has retried that */
        program_release(fresh);
    }
    if (!works && !search_is_over(search)) {
        array_each (suspect, &search->suspects) {
            journal_add(search->journal, suspect->key, &(Verdict){.ruling = RULED_NOTHING}, NULL);
        }
        const char *detail = verdict.detail ? verdict.detail : "it passes";
        error_set(
            &search->trouble,
            verdict.ruling == RULED_NOTHING
                ? "candidates can no longer be built or run\n  %s"
                : "the best program so far no longer fails as it did, so no candidate can be judged\n  %s",
            detail);
    }
    search->suspects.count = 0;
    verdict_free(&verdict);
}
