/* These lines are read by whoever answers the bug report, so they hold nothing that the recipe does not need.
 */
#include "report/commands.h"

#include "base/path.h"
#include "base/shell.h"
#include "program/libraries.h"
#include "program/nvcc/nvcc_flags.h"
#include "program/variables.h"
#include "report/fold.h"
#include "report/privacy.h"

static void quote_part(Text *out, const char *bytes, size_t size) {
    if (size > 0) {
        char *part = string_slice(bytes, size);
        shell_quote(out, part);
        free(part);
    }
}

void commands_quote(Text *out, const char *word) {
    Privacy privacy = privacy_of_folders(NULL, NULL);
    size_t start = 0, at = 0;
    while (word[at]) {
        const PrivateFolder *home = privacy_folder_at(&privacy, word, at);
        size_t end = home ? at + strlen(home->path) : at + 1;
        if (home && (!word[end] || strchr("/:,", word[end]))) {
            quote_part(out, word + start, at - start);
            text_add(out, "\"$HOME\"");
            start = end;
        }
        at = end;
    }
    if (start == 0 || word[start]) {
        shell_quote(out, word + start);
    }
    privacy_free(&privacy);
}

static void add_words(Text *out, const Strings *words) {
    array_each (word, words) {
        if (word != words->items) {
            text_char(out, ' ');
        }
        commands_quote(out, *word);
    }
}

static bool folder_has_source(const Program *program, const char *folder) {
    array_each (source, &program->sources) {
        if (path_below(folder, (*source)->path)) {
            return true;
        }
    }
    return false;
}

static void need_folder(Strings *missing, const Program *program, const char *folder) {
    if (folder && !string_equal(folder, ".") && !folder_has_source(program, folder)) {
        char *word = string_format("%s%s", folder[0] == '-' ? "./" : "", folder);
        strings_add_new(missing, word);
        free(word);
    }
}

static void add_folders(Strings *lines, const Program *program, const Recipe *recipe) {
    Strings missing = {0};
    array_each (step, &recipe->steps) {
        char *folder = path_folder(step->output);
        need_folder(&missing, program, folder);
        free(folder);
    }
    need_folder(&missing, program, recipe->run_folder);
    if (missing.count > 0) {
        Text line = {0};
        text_add(&line, "mkdir -p ");
        add_words(&line, &missing);
        strings_take(lines, text_take(&line));
    }
    strings_free(&missing);
}

static char *step_line(const Step *step, const Control *control) {
    Text line = {0};
    if (step_is_ptxas(step) && control && control->nvcc) {
        text_add(&line, "\"$(dirname \"$(realpath \"$(command -v \"$GOOD_NVCC\")\")\")/ptxas\"");
    } else if (step_is_ptxas(step)) {
        commands_quote(&line, step->compiler);
    } else if (step->compiler) {
        shell_quote(&line, path_name(step->compiler));
    } else {
        text_add(&line, control && control->nvcc ? "\"$GOOD_NVCC\"" : COMMANDS_NVCC);
    }
    Strings words = step_words(step);
    text_char(&line, ' ');
    add_words(&line, &words);
    strings_free(&words);
    return text_take(&line);
}

void commands_add_build(Strings *lines, const Program *program, const Control *control, bool folded) {
    Recipe recipe = folded ? fold_recipe(&program->recipe) : recipe_copy(&program->recipe);
    Arguments flags = control ? nvcc_arguments(&control->flags) : (Arguments){0};
    add_folders(lines, program, &recipe);
    array_each (step, &recipe.steps) {
        if (step->kind != STEP_ARCHIVE) {
            step_add_arguments(step, &flags);
        }
        strings_take(lines, step_line(step, control));
    }
    nvcc_arguments_free(&flags);
    recipe_free(&recipe);
}

static void add_variables(Text *out, const Strings *variables, Strings *library_path) {
    array_each (variable, variables) {
        size_t name_size = strcspn(*variable, "=");
        const char *value = *variable + name_size + ((*variable)[name_size] ? 1 : 0);
        if (string_starts(*variable, "LD_LIBRARY_PATH=")) {
            Strings folders = strings_split(value, ":");
            array_each (folder, &folders) {
                strings_add_new(library_path, *folder);
            }
            strings_free(&folders);
        } else if (variable_is_valid(*variable) && variable_value(*variable)) {
            text_append(out, *variable, name_size + 1);
            commands_quote(out, value);
            text_char(out, ' ');
        }
    }
}

static void add_environment(Text *out, const Program *program, const Control *control) {
    Strings library_path = program_library_folders(program);
    Strings shown = {0};
    array_each (variable, &program->recipe.environment) {
        if (variable_is_valid(*variable) && !variable_value(*variable)) {
            text_format(out, "env -u %s ", *variable);
        } else if (variable_is_public(program, *variable)) {
            strings_add(&shown, *variable);
        }
    }
    add_variables(out, &shown, &library_path);
    strings_free(&shown);
    if (control) {
        add_variables(out, &control->environment, &library_path);
    }
    if (library_path.count > 0) {
        char *joined = strings_join(&library_path, ":");
        text_add(out, "LD_LIBRARY_PATH=");
        commands_quote(out, joined);
        /* The driver's own library may be found only through the user's setting. */
        text_add(out, "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ");
        free(joined);
    }
    strings_free(&library_path);
}

static void add_user_command(Text *out, const char *command) {
    Strings words = {0};
    if (shell_split(command, &words) && words.count > 0 && !strchr(words.items[0], '=')) {
        add_words(out, &words);
    } else {
        text_add(out, "sh -c ");
        commands_quote(out, command);
    }
    strings_free(&words);
}

char *commands_run(const Program *program, const Control *control, const char *wrapper) {
    const Recipe *recipe = &program->recipe;
    bool elsewhere = recipe->run_folder && !string_equal(recipe->run_folder, ".");
    Text line = {0};
    if (elsewhere) {
        text_add(&line, "(cd ./");
        shell_quote(&line, recipe->run_folder);
        text_add(&line, " && ");
    }
    add_environment(&line, program, control);
    text_format(&line, "%s%s", wrapper, wrapper[0] ? " " : "");
    add_user_command(&line, recipe->run);
    if (elsewhere) {
        text_char(&line, ')');
    }
    if (program_source(program, RECIPE_INPUT)) {
        text_add(&line, " <" RECIPE_INPUT);
    }
    return text_take(&line);
}

char *commands_test(const Program *program, const char *name) {
    Text line = {0};
    add_environment(&line, program, NULL);
    text_format(&line, "./%s", name);
    return text_take(&line);
}
