#include "runner/replay/protocol.h"

static bool is_pointer(const SnapshotLaunch *launch, const Text *parameter, size_t offset) {
    uint64_t word = 0;
    size_t start = offset - offset % sizeof word;
    if (start + sizeof word <= parameter->size) {
        memcpy(&word, parameter->bytes + start, sizeof word);
    }
    return snapshot_region_at(launch, word) != NULL;
}

ParameterBytes trial_parameters(const SnapshotLaunch *launch, uint64_t bound, const uint64_t *listed,
                                size_t count) {
    ParameterBytes parameters = {0};
    uint64_t word = 0;
    array_each (parameter, &launch->parameters) {
        Text copy = {0};
        text_append(&copy, parameter->bytes, parameter->size);
        for (size_t at = 0; at < parameter_words(parameter) * REPLAY_WORD_BYTES;
             at += REPLAY_WORD_BYTES, word++) {
            bool stays = word < bound || is_pointer(launch, parameter, at);
            for (size_t index = 0; index < count; index++) {
                stays |= listed[index] == word;
            }
            memset(copy.bytes + at, 0, stays ? 0 : REPLAY_WORD_BYTES);
        }
        array_push(&parameters, copy);
    }
    return parameters;
}
