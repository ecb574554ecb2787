/* Shortens the run: its arguments, its folder and its environment. */
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"

static Recipe *begin(const Recipe *base, Proposals *out) {
    proposals_begin(out);
    return proposals_change_recipe(out, base);
}

/* The executable alone. This also gets rid of a script or a pipeline around it. */
static void propose_bare(const Recipe *base, Proposals *out) {
    array_each (step, &base->steps) {
        if (step->kind != STEP_LINK) {
            continue;
        }
        Text command = {0};
        shell_quote(&command, arena_format(&out->arena, "./%s", step->output));
        if (!string_equal(command.bytes, base->run) || base->run_folder || base->environment.count > 0) {
            Recipe *recipe = begin(base, out);
            string_set(&recipe->run, text_take(&command));
            string_set(&recipe->run_folder, NULL);
            strings_free(&recipe->environment);
        }
        text_free(&command);
    }
}

/* Each of the quiet commands that come first, as the fixtures of a test do. */
static void propose_without_preparation(const Recipe *base, Proposals *out) {
    Strings groups = {0};
    for (const char *at = base->run;
         pattern_search("(?s)\\A\\(.*?\\) </dev/null >/dev/null 2>&1; ", at, &groups);) {
        const char *rest = at + strlen(*array_last(&groups));
        size_t skipped = at == base->run && string_starts(rest, "exec ") ? strlen("exec ") : 0;
        string_set(&begin(base, out)->run,
                   string_format("%.*s%s", (int)(at - base->run), base->run, rest + skipped));
        at = rest;
    }
    strings_free(&groups);
}

static void propose_top_folder(const Program *program, const Strings *words, Proposals *out) {
    Recipe *recipe = begin(&program->recipe, out);
    proposals_condition(out, "if it is not run in %s", recipe->run_folder);
    Strings moved = {0};
    array_each (word, words) {
        char *path = path_join(recipe->run_folder, *word);
        bool is_file = program_source(program, path) || recipe_step(recipe, path);
        strings_take(&moved,
                     is_file ? string_format("%s%s", moved.count ? "" : "./", path) : string_copy(*word));
        free(path);
    }
    string_set(&recipe->run, shell_join(&moved));
    string_set(&recipe->run_folder, NULL);
    strings_free(&moved);
}

static void propose_without_words(const Recipe *base, const Strings *words, size_t first, size_t count,
                                  Proposals *out) {
    Strings kept = {0}, dropped = {0};
    for (size_t index = 0; index < words->count; index++) {
        strings_add(index >= first && index < first + count ? &dropped : &kept, words->items[index]);
    }
    string_set(&begin(base, out)->run, shell_join(&kept));
    char *spelling = shell_join(&dropped);
    proposals_condition(out, "if it is run without `%s`", spelling);
    free(spelling);
    strings_free(&kept);
    strings_free(&dropped);
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *base = &input->program->recipe;
    if (!base->run) {
        return;
    }
    propose_bare(base, out);
    propose_without_preparation(base, out);
    for (size_t index = 0; index < base->environment.count; index++) {
        const char *variable = base->environment.items[index];
        strings_remove(&begin(base, out)->environment, index);
        proposals_condition(out, "if `%.*s` is not set", (int)strcspn(variable, "="), variable);
    }
    for (size_t index = 0; index < base->inherited.count; index++) {
        strings_remove(&begin(base, out)->inherited, index);
        proposals_condition(out, "if `%s` is not set", base->inherited.items[index]);
    }
    Strings words = {0};
    if (shell_split(base->run, &words) && base->run_folder) {
        propose_top_folder(input->program, &words, out);
    }
    for (size_t index = 1; index < words.count; index++) {
        if (words.items[index][0] == '-' && index + 1 < words.count && words.items[index + 1][0] != '-') {
            propose_without_words(base, &words, index, 2, out);
        }
        propose_without_words(base, &words, index, 1, out);
    }
    strings_free(&words);
}

const Pass pass_run_command = {
    .name = "run-command", .style = PASS_CHOOSE, .may_grow = true, .propose = propose};
