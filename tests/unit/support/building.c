#include "building.h"

#include "base/path.h"
#include "program/nvcc/nvcc_flags.h"

/* The output or file that the argument names, as capture would find it. */
static const char *what_it_reads(const Recipe *recipe, const Argument *argument) {
    const char *reads = argument->role == ARGUMENT_INPUT ? argument->value : NULL;
    char *prefix = string_format("lib%s.", argument->value);
    array_each (step, &recipe->steps) {
        if (argument->role == ARGUMENT_LIBRARY && string_starts(path_name(step->output), prefix)) {
            reads = step->output;
        }
    }
    free(prefix);
    return reads;
}

static void add_step(Recipe *recipe, const char *text) {
    Strings words = strings_split(text, " ");
    NvccLine line = nvcc_parse(&words, NULL);
    array_each (argument, &line.arguments) {
        string_set(&argument->reads, string_copy(what_it_reads(recipe, argument)));
    }
    array_push(&recipe->steps, step_copy(&(Step){line.kind, line.output, NULL, line.arguments}));
    nvcc_line_free(&line);
    strings_free(&words);
}

const Program *building_program(const Program *files, const char *steps, const char *run) {
    static const char *const code[] = {".cu", ".cuh", ".cpp", ".h", ".ptx", NULL};
    Sources sources = {0};
    array_each (item, &files->sources) {
        const Source *file = *item;
        SourceKind kind = string_among(path_extension(file->path), code) ? file->kind : SOURCE_DATA;
        array_push(&sources, source_new(file->path, kind, file->text, file->size));
    }
    program_release(files);
    Recipe recipe = {.run = string_copy(run)};
    Strings lines = strings_split(steps, "\n");
    array_each (line, &lines) {
        add_step(&recipe, *line);
    }
    strings_free(&lines);
    return program_new(sources, recipe);
}

void assert_recipe_is(const Program *program, const char *steps, const char *run) {
    assert_non_null(program);
    Text actual = {0};
    array_each (step, &program->recipe.steps) {
        Strings words = step_words(step);
        char *line = strings_join(&words, " ");
        text_format(&actual, "%s\n", line);
        free(line);
        strings_free(&words);
    }
    assert_string_equal(text_string(&actual), steps);
    assert_string_equal(program->recipe.run, run);
    text_free(&actual);
    program_release(program);
}
