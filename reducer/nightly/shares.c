#include "nightly/shares.h"

#include <math.h>

#include "base/memory.h"

void share_time(const Sharing *sharing) {
    bool *finished = memory_new((sharing->count + 1) * sizeof *finished);
    for (size_t open = sharing->count, before = 0; open && open != before;) {
        size_t waiting = before = open;
        for (size_t i = 0; i < sharing->count; i++) {
            if (!finished[i]) {
                double now = sharing->now(), share = fmax(sharing->deadline - now, 0) / (double)waiting--;
                finished[i] = !sharing->work(sharing->context, i, sharing->deadline > 0 ? now + share : 0);
                open -= finished[i];
            }
        }
        if (sharing->deadline - sharing->now() < (double)open * sharing->fewest_seconds) {
            break;
        }
    }
    free(finished);
}
