#include "tests/emulated_gpu/driver/queue.h"

#include "tests/emulated_gpu/device/provided.h"
#include "tests/emulated_gpu/tools/dump.h"
#include "tests/emulated_gpu/tools/findings.h"

#include <cuda.h>

/* Instructions; some hundredths of a second. */
enum { BUDGET = 4 << 20 };

static struct {
    Array(Grid *) grids;
    int error;
    bool is_error_known;
} queue;

static void drop_first(void) {
    grid_delete(queue.grids.items[0]);
    array_remove(&queue.grids, 0);
}

/* Whether the queue is empty. */
static bool advance(void) {
    while (queue.grids.count) {
        Grid *grid = queue.grids.items[0];
        if (!queue.error && !grid_run(grid, BUDGET)) {
            dump_if_asked(grid);
            return false;
        }
        queue.error = queue.error ? queue.error : grid->error;
        drop_first();
    }
    return true;
}

int queue_known_error(void) {
    return queue.is_error_known ? queue.error : 0;
}

int queue_finish(void) {
    while (!advance()) {
    }
    return queue_known_error();
}

int queue_wait(void) {
    queue_finish();
    provided_flush();
    queue.is_error_known = queue.error != 0;
    return queue.error;
}

int queue_query(void) {
    return advance() ? queue_wait() : CUDA_ERROR_NOT_READY;
}

int queue_reset(void) {
    queue_wait();
    queue.error = 0;
    queue.is_error_known = false;
    return 0;
}

int queue_add(Grid *grid) {
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    array_push(&queue.grids, grid);
    if (string_equal(blocking, "1")) {
        return queue_wait();
    }
    if (findings_tool() != TOOL_NONE) {
        return queue_finish();
    }
    if (queue.grids.count == 1) {
        advance();
    }
    return 0;
}
