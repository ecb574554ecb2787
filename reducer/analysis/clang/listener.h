/* Who hears what the user should know about the analysis. A zeroed Listener is nobody. */
#pragma once

#include <stdlib.h>

typedef struct Listener {
    void (*warn)(void *context, const char *message);
    void *context;
} Listener;

/* Takes the message. */
static inline void listener_warn(const Listener *listener, char *message) {
    if (listener->warn) {
        listener->warn(listener->context, message);
    }
    free(message);
}
