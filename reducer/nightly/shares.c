#include "nightly/shares.h"

#include <math.h>

#include "base/memory.h"

/* Gives each of the `open` pieces a turn, and returns how many are still open. */
static size_t take_turns(const Sharing *sharing, bool *finished, size_t open) {
    double end = fmax(sharing->deadline, sharing->now());
    for (size_t i = 0, waiting = open; waiting; i++) {
        if (!finished[i]) {
            double now = sharing->now(), turn_end = now + fmax(end - now, 0) / (double)waiting--;
            finished[i] = !sharing->work(sharing->context, i, sharing->deadline > 0 ? turn_end : 0);
            open -= finished[i];
            end += fmax(sharing->now() - turn_end, 0);
        }
    }
    return open;
}

void share_time(const Sharing *sharing) {
    bool *finished = memory_new((sharing->count + 1) * sizeof *finished);
    size_t open = sharing->count, before = 0;
    do {
        before = open;
        open = take_turns(sharing, finished, open);
    } while (open && open < before &&
             sharing->deadline - sharing->now() >= (double)open * sharing->fewest_seconds);
    free(finished);
}
