/* The steps of a Request as they will really run, each with the key that names its result. */
#pragma once

#include "program/machine.h"
#include "program/observation.h"

typedef struct Task {
    Step step; /* with the Request's flags */
    const char *compiler;
    Hash key;
    Array(size_t) inputs; /* the earlier tasks whose outputs it reads */
} Task;

typedef Array(Task) Tasks;

/* They borrow from the request and the machine. */
Tasks tasks_new(const Request *request, const Machine *machine);
void tasks_free(Tasks *tasks);
bool step_is_link(const Step *step);
