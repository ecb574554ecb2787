#include "oracles/judge/connections.h"

#include "oracles/evidence/evidence.h"

/* A setting of the user's may be part of the failure, and must not seem needless. */
static bool is_set_by_user(const Recipe *recipe) {
    bool is_set = getenv(CONNECTIONS_VARIABLE) || (recipe->run && strstr(recipe->run, CONNECTIONS_VARIABLE));
    array_each (setting, &recipe->environment) {
        is_set = is_set || string_starts(*setting, CONNECTIONS_VARIABLE "=");
    }
    return is_set;
}

bool connections_may_be_one(const Reference *kept, const JudgeContext *context, const Program *program) {
    return context->machine->gpu.kind == GPU_REAL &&
           (kept->oracle->is_timeless || control_is_timeless(&context->goal->control)) &&
           kept->failure.repeats == 1 && !is_set_by_user(&program->recipe);
}

bool connections_may_be_one_aside(const JudgeContext *context, const Program *program) {
    return context->goal->control.producer && !is_set_by_user(&program->recipe);
}

Strings connections_environment(const Reference *kept) {
    Strings environment = strings_copy(&kept->environment);
    if (kept->notes.one_connection) {
        strings_add(&environment, CONNECTIONS_VARIABLE "=1");
    }
    if (kept->notes.one_connection && kept->notes.patience) { /* only then is a launch seen to be stuck */
        strings_add_new(&environment, BLOCKING_LAUNCHES);
    }
    return environment;
}
