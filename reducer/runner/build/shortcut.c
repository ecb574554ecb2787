#include "runner/build/shortcut.h"

/* They run only in compiles, and before the object is made. */
static const char *const device_compilers[] = {"cudafe++", "cicc", "ptxas", NULL};
static const char device_linker[] = "nvlink";
/* It preprocesses and compiles for nvcc, and so is the last stage as it is. */
static const char *const host_compilers[] = {"gcc", "g++", "cc", "c++", "clang", "clang++", NULL};

static bool may_fail_in(const Step *step, const char *tool) {
    if (step->compiler) {
        return false;
    }
    if (string_equal(tool, device_linker)) {
        return step->kind == STEP_DEVICE_LINK || step_is_link(step);
    }
    return step_unit(step) && step_is_cuda(step) &&
           (string_among(tool, device_compilers) || string_among(tool, host_compilers));
}

void shortcut_plan(Tasks *tasks, const char *failing_tool) {
    if (!failing_tool) {
        return;
    }
    bool fails_in_unit = string_among(failing_tool, device_compilers);
    bool *is_read = memory_new(tasks->count + 1);
    for (size_t i = tasks->count; i-- > 0;) {
        Task *task = &tasks->items[i];
        task->is_moot = fails_in_unit && !is_read[i] && !step_unit(&task->step);
        bool stays_whole = is_read[i] && !string_among(failing_tool, host_compilers);
        task->last_tool = !stays_whole && may_fail_in(&task->step, failing_tool) ? failing_tool : NULL;
        array_each (input, &task->inputs) {
            is_read[*input] |= !task->is_moot;
        }
    }
    free(is_read);
}
