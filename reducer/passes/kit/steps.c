/* Questions about steps and small changes to them. */
#include "passes/kit/steps.h"

#include "base/map.h"
#include "base/path.h"
#include "base/shell.h"

bool step_links(const Step *step) {
    return step->kind == STEP_LINK || step->kind == STEP_SHARED;
}

bool step_is_linked_library(const Recipe *recipe, const Step *step) {
    return (step->kind == STEP_ARCHIVE || step->kind == STEP_SHARED) &&
           steps_reading(recipe, step->output) > 0;
}

size_t step_count_role(const Step *step, ArgumentRole role) {
    size_t count = 0;
    array_each (argument, &step->arguments) {
        count += argument->role == role;
    }
    return count;
}

void step_adopt(Step *step, const Argument *argument) {
    if (!step_has(step, argument)) {
        array_push(&step->arguments, argument_copy(argument));
    }
}

void step_adopt_role(Step *step, const Step *from, ArgumentRole role) {
    array_each (argument, &from->arguments) {
        if (argument->role == role) {
            step_adopt(step, argument);
        }
    }
}

void step_drop_all(Step *step, const char *option, const char *value) {
    for (size_t index = step->arguments.count; index-- > 0;) {
        const Argument *argument = &step->arguments.items[index];
        if (string_starts(argument->option, option) && string_starts(argument->value, value)) {
            step_drop(step, index);
        }
    }
}

size_t steps_count_kind(const Recipe *recipe, StepKind kind) {
    size_t count = 0;
    array_each (step, &recipe->steps) {
        count += step->kind == kind;
    }
    return count;
}

size_t steps_reading(const Recipe *recipe, const char *path) {
    size_t count = 0;
    array_each (step, &recipe->steps) {
        count += step_reads(step, path);
    }
    return count;
}

size_t steps_having(const Recipe *recipe, const Argument *argument) {
    size_t count = 0;
    array_each (step, &recipe->steps) {
        count += step_has(step, argument);
    }
    return count;
}

ArgumentList steps_arguments(const Recipe *recipe) {
    ArgumentList list = {0};
    Map seen = {0};
    Arena arena = {0};
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            const char *spelling = argument_spelling(&arena, argument);
            if (!map_has(&seen, spelling)) {
                map_put(&seen, spelling, NULL);
                array_push(&list, argument);
            }
        }
    }
    map_free(&seen, NULL);
    arena_free(&arena);
    return list;
}

bool argument_is_input(const Argument *argument) {
    return argument->role == ARGUMENT_INPUT || (argument->reads && argument->role != ARGUMENT_FORCED_INCLUDE);
}

const char *argument_spelling(Arena *arena, const Argument *argument) {
    Strings words = {0};
    argument_words(argument, &words);
    char *joined = shell_join(&words);
    const char *spelling = arena_string(arena, joined);
    free(joined);
    strings_free(&words);
    return spelling;
}

const char *file_stem(Arena *arena, const char *path) {
    const char *name = path_name(path);
    return arena_copy(arena, name, strlen(name) - strlen(path_extension(name)));
}

bool file_is_mentioned(const Program *program, const char *path) {
    const char *name = path_name(path);
    bool mentioned = program->recipe.run && strstr(program->recipe.run, name);
    array_each (variable, &program->recipe.environment) {
        mentioned = mentioned || strstr(*variable, name);
    }
    array_each (item, &program->sources) {
        const Source *source = *item;
        mentioned = mentioned ||
                    (source->kind == SOURCE_CODE && memmem(source->text, source->size, name, strlen(name)));
    }
    return mentioned;
}
