/* nvcc hands each listed line to a shell, so the lines are shell text. Preprocessing reads nothing that
 * another stage writes, so all of it can come first. */
#include "runner/build/prelude/stages.h"

#include "base/pattern.h"
#include "base/shell.h"

#define PRELUDE "cuda_runtime.h"

static bool forces_include(const char *word) {
    return string_starts(word, "-include") || string_starts(word, "--include") || strstr(word, "-imacros");
}

static bool add_view(Stages *stages, const char *line) {
    PreludeView view = {0};
    Strings *words = &view.words;
    bool understood = shell_split(line, words) && words->count > 5;
    size_t first = 0;
    while (understood && first < words->count && !forces_include(words->items[first])) {
        first++;
    }
    understood = understood && first + 4 < words->count && string_equal(words->items[first + 1], PRELUDE) &&
                 string_equal(words->items[words->count - 2], "-o");
    if (understood) {
        view.prelude = first + 1;
        view.unit = string_copy(words->items[words->count - 3]);
        view.output = string_copy(words->items[words->count - 1]);
        for (int i = 0; i < 3; i++) {
            strings_remove(words, words->count - 1);
        }
    }
    array_push(&stages->views, view);
    return understood;
}

static bool add_line(Stages *stages, const char *line) {
    if (pattern_search("\\A\\w+=", line, NULL)) {
        strings_add(&stages->environment, line);
    } else if (strstr(line, " -E ")) {
        return add_view(stages, line);
    } else if (!string_starts(line, "rm ")) {
        text_format(&stages->rest, "%s || exit\n", line);
    }
    return true;
}

bool stages_list(const Command *nvcc, Stages *stages) {
    *stages = (Stages){.environment = strings_copy(nvcc->environment)};
    Strings words = strings_copy(nvcc->words);
    strings_add(&words, "--dryrun");
    Outcome listing = stages_run(stages, nvcc, words);
    bool understood = outcome_succeeded(&listing);
    Strings lines = strings_split(text_string(&listing.output), "\n");
    array_each (line, &lines) {
        understood = understood && (!string_starts(*line, "#$ ") || add_line(stages, *line + strlen("#$ ")));
    }
    strings_free(&lines);
    outcome_free(&listing);
    return understood && stages->views.count > 0;
}

void stages_free(Stages *stages) {
    array_each (view, &stages->views) {
        strings_free(&view->words);
        free(view->unit);
        free(view->output);
    }
    array_free(&stages->views);
    strings_free(&stages->environment);
    text_free(&stages->rest);
}

Outcome stages_run(const Stages *stages, const Command *nvcc, Strings words) {
    Command command = *nvcc;
    command.words = &words;
    command.environment = &stages->environment;
    Outcome outcome = process_run(&command);
    strings_free(&words);
    return outcome;
}
