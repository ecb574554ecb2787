/* A key covers the compiler, the words, the keys of the steps before it, and for a compile the files that the
 * compiler said it read. */
#include "runner/build/tasks.h"

#include "program/nvcc/nvcc_flags.h"
#include "program/nvcc/ptxas_flags.h"
#include "runner/scratch.h"

bool step_is_link(const Step *step) {
    return step->kind == STEP_LINK || step->kind == STEP_SHARED;
}

static Hash add_source(Hash key, const Source *source) {
    return hash_add(hash_add_string(key, source->path), source->hash);
}

static Hash own_key(const Task *task) {
    Hash key = hash_add_string((Hash){0}, task->compiler);
    Strings words = step_words(&task->step);
    array_each (word, &words) {
        key = hash_add_string(key, *word);
    }
    strings_free(&words);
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
        } else if (source && !step_unit(&task->step)) {
            task->key = add_source(task->key, source);
        }
    }
}

static char *compiler_of(const Step *step, const Request *request, const Machine *machine) {
    if (step_is_ptxas(step) && request->nvcc) {
        return ptxas_beside(request->nvcc);
    }
    return string_copy(step->compiler ? step->compiler : request_nvcc(request, machine));
}

Tasks tasks_new(const Request *request, const Machine *machine) {
    Tasks tasks = {0};
    Map producers = {0};
    Arguments flags = request->flags ? nvcc_arguments(request->flags) : (Arguments){0};
    array_each (step, &request->program->recipe.steps) {
        Task task = {.step = step_copy(step), .compiler = compiler_of(step, request, machine)};
        if (step->kind != STEP_ARCHIVE) {
            step_add_arguments(&task.step, &flags);
        }
        task.key = own_key(&task);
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
        free(task->compiler);
        array_free(&task->inputs);
    }
    array_free(tasks);
}

Keys task_keys(const Task *task, const Program *program, Cache *cache) {
    Keys keys = {0};
    if (step_unit(&task->step)) {
        return manifests_keys(cache_manifests(cache), task->key, program);
    }
    array_push(&keys, task->key);
    return keys;
}

bool task_peek(const Task *task, const Program *program, Cache *cache, const char *path, StepResult *result,
               Hash *key) {
    Keys keys = task_keys(task, program, cache);
    bool found = false;
    for (size_t i = 0; !found && i < keys.count; i++) {
        *key = keys.items[i];
        found = cache_peek(cache, *key, path, result);
    }
    array_free(&keys);
    return found;
}

Hash task_result_key(const Task *task, const Program *program, Cache *cache, const StepResult *result) {
    return step_unit(&task->step)
               ? manifests_add(cache_manifests(cache), task->key, program, &task->step, &result->reads)
               : task->key;
}
