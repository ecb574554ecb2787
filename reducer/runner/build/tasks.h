/* The steps of a Request as they will really run, and the keys that name their results. */
#pragma once

#include "program/machine.h"
#include "program/observation.h"
#include "runner/build/cache.h"

typedef struct Task {
    Step step; /* with the Request's flags */
    char *compiler;
    Hash key;             /* of the command and its prebuilt inputs; the builder adds the keys of `inputs` */
    Array(size_t) inputs; /* the earlier tasks whose outputs it reads */
    /* Of a Request with a failing tool; see shortcut.h. */
    const char *last_tool; /* the stages after it are left out; may be NULL */
    bool is_moot;          /* it cannot fail in that tool, nor does a step that can need it */
} Task;

typedef Array(Task) Tasks;

Tasks tasks_new(const Request *request, const Machine *machine);
void tasks_free(Tasks *tasks);
bool step_is_link(const Step *step);

/* The keys that its result may have in the cache, the likeliest first. The caller frees the array. */
Keys task_keys(const Task *task, const Program *program, Cache *cache);
/* Tries them all, as cache_peek does one, and sets `key` to the one that is found. */
bool task_peek(const Task *task, const Program *program, Cache *cache, const char *path, StepResult *result,
               Hash *key);
/* The key to store a result under, by which task_keys then finds it. */
Hash task_result_key(const Task *task, const Program *program, Cache *cache, const StepResult *result);
