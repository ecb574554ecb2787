/* Only the prelude is pruned. It comes before all of the project's text, so no edit can break what is left
 * out. */
#include "lean/lean.h"

#include "base/file.h"
#include "lean/prelude.h"
#include "lean/prune.h"

struct Lean {
    Preludes *preludes;
    _Atomic size_t hits, misses;
};

Lean *lean_new(const char *folder) {
    Lean *lean = memory_new(sizeof *lean);
    lean->preludes = preludes_new(folder);
    return lean;
}

void lean_delete(Lean *lean) {
    preludes_delete(lean->preludes);
    free(lean);
}

void lean_note_miss(Lean *lean) {
    lean->misses++;
}

static bool preprocess(const Command *nvcc, const Stages *stages, const View *view, const Prelude *prelude,
                       Text *out) {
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
    /* The first line marker tells the compilers which file is the unit. */
    Text whole = {0};
    text_format(&whole, "%.*s\n", (int)strcspn(text, "\n"), text);
    prune(prelude->outline, &spelt, &whole);
    text_append(&whole, text, unit->size);
    map_free(&spelt, NULL);
    return whole;
}

static bool write_view(Lean *lean, const Command *nvcc, const Stages *stages, const View *view) {
    const Prelude *prelude = preludes_get(lean->preludes, nvcc, stages, view);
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

static bool finish(const Command *nvcc, const Stages *stages, Outcome *outcome) {
    Strings words = strings_split("sh -c", " ");
    strings_add(&words, text_string(&stages->rest));
    *outcome = stages_run(stages, nvcc, words);
    if (!outcome_succeeded(outcome)) {
        outcome_free(outcome);
        return false;
    }
    return true;
}

bool lean_compile(Lean *lean, const Command *nvcc, Outcome *outcome) {
    const size_t misses_forgiven = 3;
    if (lean->misses > misses_forgiven + lean->hits) {
        return false;
    }
    Stages stages;
    bool done = stages_list(nvcc, &stages);
    array_each (view, &stages.views) {
        done = done && write_view(lean, nvcc, &stages, view);
    }
    done = done && finish(nvcc, &stages, outcome);
    lean->hits += done;
    stages_free(&stages);
    return done;
}
