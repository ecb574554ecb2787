#include "snapshot/replay.h"

void kernel_lines_free(KernelLines *lines) {
    array_each (line, lines) {
        free(line->file);
    }
    array_free(lines);
}

const ReplayBuffer *replay_buffer_at(const Replay *replay, uint64_t address) {
    const ReplayBuffer *found = NULL;
    array_each (buffer, &replay->buffers) {
        found = address - buffer->address <= buffer->size ? buffer : found;
    }
    return found;
}

bool replay_has_exact_places(const Replay *replay) {
    bool has = replay->is_exact || replay->hangs;
    array_each (launch, &replay->launches) {
        has |= launch->has_exact_place;
    }
    return has;
}

void replay_free(Replay *replay) {
    array_each (launch, &replay->launches) {
        array_each (parameter, &launch->parameters) {
            text_free(parameter);
        }
        array_free(&launch->parameters);
        kernel_lines_free(&launch->cause);
        free(launch->ptx);
    }
    array_each (buffer, &replay->buffers) {
        free(buffer->variable);
    }
    array_free(&replay->launches);
    array_free(&replay->buffers);
    array_free(&replay->elements);
}

void replays_free(Replays *replays) {
    array_each (replay, replays) {
        replay_free(replay);
    }
    array_free(replays);
}
