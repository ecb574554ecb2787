/* A flag that asks work to stop. Any thread or signal handler may raise it. A zeroed Cancel is lowered. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "base/clock.h"

typedef struct Cancel {
    atomic_bool raised;
    const struct Cancel *parent; /* raising the parent raises this one too */
    double deadline;             /* unless 0, it raises itself at this time of clock_now() */
} Cancel;

static inline void cancel_raise(Cancel *cancel) {
    atomic_store(&cancel->raised, true);
}

/* NULL is never raised. */
bool cancel_is_raised(const Cancel *cancel);
