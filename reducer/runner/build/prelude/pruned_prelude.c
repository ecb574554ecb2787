/* Only the prelude is pruned. It comes before all of the project's text, so no edit can break what is left
 * out. */
#include "runner/build/prelude/pruned_prelude.h"

#include "base/file.h"
#include "runner/build/prelude/prelude.h"
#include "runner/build/prelude/prune.h"

/* Compilers look them up for `<=>`. They need much of the standard library. */
static const char orderings[] = "strong_ordering weak_ordering partial_ordering";

struct PrunedPrelude {
    Preludes *preludes;
    _Atomic size_t hits, misses;
};

PrunedPrelude *pruned_prelude_new(const char *folder) {
    PrunedPrelude *pruned = memory_new(sizeof *pruned);
    pruned->preludes = preludes_new(folder);
    return pruned;
}

void pruned_prelude_delete(PrunedPrelude *pruned) {
    preludes_delete(pruned->preludes);
    free(pruned);
}

void pruned_prelude_note_miss(PrunedPrelude *pruned) {
    pruned->misses++;
}

static bool preprocess(const Command *nvcc, const Stages *stages, const PreludeView *view,
                       const Prelude *prelude, Text *out) {
    Strings words = strings_copy(&view->words);
    string_set(&words.items[view->prelude], string_copy(prelude->macros));
    strings_add(&words, view->unit);
    strings_add(&words, "-o");
    strings_add(&words, view->output);
    Outcome outcome = stages_run(stages, nvcc, words);
    bool done = outcome_succeeded(&outcome) && file_read(view->output, out, NULL);
    outcome_free(&outcome);
    return done;
}

static Text with_prelude(const Prelude *prelude, const Text *unit) {
    Map spelt = {0};
    array_each (name, &prelude->names->entries) {
        map_put(&spelt, name->key, NULL);
    }
    const char *text = text_string(unit);
    words_collect(&spelt, text, unit->size);
    if (strstr(text, "<=>")) {
        words_collect(&spelt, orderings, strlen(orderings));
    }
    /* The first line marker tells the compilers which file is the unit. */
    Text whole = {0};
    text_format(&whole, "%.*s\n", (int)strcspn(text, "\n"), text);
    prune(prelude->outline, &spelt, &whole);
    text_append(&whole, text, unit->size);
    map_free(&spelt, NULL);
    return whole;
}

static bool write_view(PrunedPrelude *pruned, const Command *nvcc, const Stages *stages,
                       const PreludeView *view) {
    const Prelude *prelude = preludes_get(pruned->preludes, nvcc, stages, view);
    Text unit = {0};
    bool written = prelude && preprocess(nvcc, stages, view, prelude, &unit);
    if (written) {
        Text whole = with_prelude(prelude, &unit);
        written = file_write(view->output, whole.bytes, whole.size, NULL);
        text_free(&whole);
    }
    text_free(&unit);
    return written;
}

static bool finish(const Command *nvcc, const Stages *stages, const char *failing_tool, Outcome *outcome) {
    *outcome = stages_run_rest(stages, nvcc);
    char *tool = failing_tool ? stages_last_tool(text_string(&outcome->output)) : NULL;
    bool is_trusted = outcome_succeeded(outcome) || (tool && string_equal(tool, failing_tool));
    if (!is_trusted) {
        outcome_free(outcome);
    }
    free(tool);
    return is_trusted;
}

bool pruned_prelude_compile(PrunedPrelude *pruned, const Command *nvcc, const char *failing_tool,
                            Outcome *outcome) {
    const size_t misses_forgiven = 3;
    if (pruned->misses > misses_forgiven + pruned->hits) {
        return false;
    }
    Stages stages;
    bool done = stages_list(nvcc, failing_tool, &stages) && stages.views.count > 0;
    array_each (view, &stages.views) {
        done = done && write_view(pruned, nvcc, &stages, view);
    }
    done = done && finish(nvcc, &stages, failing_tool, outcome);
    pruned->hits += done;
    stages_free(&stages);
    return done;
}
