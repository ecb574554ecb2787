/* nvcc hands each listed line to a shell, so the lines are shell text. Preprocessing reads nothing that
 * another stage writes, so all of it can come first. */
#include "runner/build/prelude/stages.h"

#include "base/pattern.h"
#include "base/shell.h"

#define PRELUDE "cuda_runtime.h"
#define LISTED "#$ "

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
        strings_add(&stages->rest, line);
    }
    return true;
}

char *stages_last_tool(const char *output) {
    const char *last = NULL;
    for (const char *at = output; (at = strstr(at, LISTED)); at++) {
        last = at == output || at[-1] == '\n' ? at : last;
    }
    Strings groups = {0};
    char *tool = NULL;
    /* A line that sets a variable names no stage. */
    if (last && pattern_search("\\A#\\$ (?:[^\\s=]*/)?([^\\s=/\"]+)\"?\\s", last, &groups)) {
        tool = string_copy(groups.items[1]);
    }
    strings_free(&groups);
    return tool;
}

static size_t count_up_to(const Strings *lines, const char *last_tool) {
    for (size_t count = lines->count; last_tool && count > 0; count--) {
        const char *line = lines->items[count - 1];
        char *tool = strstr(line, last_tool) ? stages_last_tool(line) : NULL;
        bool is_last = string_equal(tool, last_tool);
        free(tool);
        if (is_last) {
            return count;
        }
    }
    return lines->count;
}

bool stages_list(const Command *nvcc, const char *last_tool, Stages *stages) {
    *stages = (Stages){.environment = strings_copy(nvcc->environment)};
    Strings words = strings_copy(nvcc->words);
    strings_add(&words, "--dryrun");
    Outcome listing = stages_run(stages, nvcc, words);
    bool understood = outcome_succeeded(&listing);
    Strings lines = strings_split(text_string(&listing.output), "\n");
    for (size_t i = 0, count = count_up_to(&lines, last_tool); understood && i < count; i++) {
        const char *line = lines.items[i];
        understood = !string_starts(line, LISTED) || add_line(stages, line + strlen(LISTED));
    }
    strings_free(&lines);
    outcome_free(&listing);
    return understood && stages->views.count + stages->rest.count > 0;
}

void stages_free(Stages *stages) {
    array_each (view, &stages->views) {
        strings_free(&view->words);
        free(view->unit);
        free(view->output);
    }
    array_free(&stages->views);
    strings_free(&stages->environment);
    strings_free(&stages->rest);
}

Outcome stages_run(const Stages *stages, const Command *nvcc, Strings words) {
    Command command = *nvcc;
    command.words = &words;
    command.environment = &stages->environment;
    Outcome outcome = process_run(&command);
    strings_free(&words);
    return outcome;
}

Outcome stages_run_rest(const Stages *stages, const Command *nvcc) {
    Text script = {0};
    array_each (line, &stages->rest) {
        char *tool = string_format(LISTED "%.*s ", (int)strcspn(*line, " "), *line);
        text_add(&script, "echo ");
        shell_quote(&script, tool);
        text_format(&script, "\n%s || exit\n", *line);
        free(tool);
    }
    Strings words = strings_split("sh -c", " ");
    strings_take(&words, text_take(&script));
    return stages_run(stages, nvcc, words);
}
