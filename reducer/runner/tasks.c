/* A key covers the compiler, the words, every file that the step may include, and the keys of the steps
 * before it. So all keys are known before anything is built, and are the same on every node. */
#include "runner/tasks.h"

#include "program/includes.h"
#include "program/nvcc_flags.h"
#include "runner/workshop.h"

bool step_is_link(const Step *step) {
    return step->kind == STEP_LINK || step->kind == STEP_SHARED;
}

static Hash add_source(Hash key, const Source *source) {
    return hash_add(hash_add_string(key, source->path), source->hash);
}

static Hash own_key(const Task *task, const Program *program) {
    Hash key = hash_add_string((Hash){0}, task->compiler);
    Strings words = step_words(&task->step);
    array_each (word, &words) {
        key = hash_add_string(key, *word);
    }
    strings_free(&words);
    if (step_unit(&task->step)) {
        Sources closure = includes_closure(program, &task->step);
        array_each (source, &closure) {
            key = add_source(key, *source);
        }
        array_free(&closure);
    }
    return key;
}

/* `producers` maps the outputs of earlier tasks to their index plus one. */
static void add_inputs(Task *task, const Tasks *tasks, const Program *program, const Map *producers) {
    array_each (argument, &task->step.arguments) {
        if (!argument->reads) {
            continue;
        }
        size_t producer = (uintptr_t)map_get(producers, argument->reads);
        const Source *source = program_source(program, argument->reads);
        if (producer > 0 && producer <= tasks->count) {
            array_push(&task->inputs, producer - 1);
            task->key = hash_add(task->key, tasks->items[producer - 1].key);
        } else if (source) {
            task->key = add_source(task->key, source);
        }
    }
}

Tasks tasks_new(const Request *request, const Machine *machine) {
    Tasks tasks = {0};
    Map producers = {0};
    Arguments flags = request->flags ? nvcc_arguments(request->flags) : (Arguments){0};
    array_each (step, &request->program->recipe.steps) {
        Task task = {.step = step_copy(step),
                     .compiler = step->compiler ? step->compiler : request_nvcc(request, machine)};
        if (step->kind != STEP_ARCHIVE) {
            step_add_arguments(&task.step, &flags);
        }
        task.key = own_key(&task, request->program);
        add_inputs(&task, &tasks, request->program, &producers);
        array_push(&tasks, task);
        map_put(&producers, step->output, (void *)(uintptr_t)tasks.count);
    }
    nvcc_arguments_free(&flags);
    map_free(&producers, NULL);
    return tasks;
}

void tasks_free(Tasks *tasks) {
    array_each (task, tasks) {
        step_free(&task->step);
        array_free(&task->inputs);
    }
    array_free(tasks);
}
