#include "intake/snapshot/race_replays.h"

#include "analysis/emulation/blank_block.h"
#include "analysis/emulation/buffers.h"

enum { MOST_POINTERS = 256 };

static Replay replay_of(const SnapshotLaunch *launch, const DecodedModule *module, const Failure *race,
                        LaunchShape shape, const SnapshotPointers *pointers) {
    Replay replay = {.is_race = true};
    ReplayLaunch replayed = {.original = launch,
                             .shape = shape,
                             .parameters = buffers_parameters(launch, module),
                             .races_by_writes = failure_races_by_writes(race)};
    if (race->fault.file && race->partner.file) {
        array_push(&replayed.cause, {string_copy(race->fault.file), race->fault.line, false});
        array_push(&replayed.cause, {string_copy(race->partner.file), race->partner.line, false});
    }
    array_push(&replay.launches, replayed);
    array_each (region, &launch->regions) {
        array_push(&replay.buffers, {region->address, region->size, false, string_copy(region->variable)});
    }
    for (size_t i = 0; pointers->count <= MOST_POINTERS && i < pointers->count; i++) {
        const SnapshotPointer *pointer = &pointers->items[i];
        array_push(&replay.elements, {pointer->address, pointer->target, 8, ELEMENT_UNSIGNED});
    }
    return replay;
}

/* Takes the Replay. */
static void add_if_sound(Replay replay, const DecodedModule *module, const Cancel *cancel, Replays *replays,
                         Error *why) {
    if (blank_block_shorten(module, &replay, cancel, why)) {
        array_push(replays, replay);
    } else {
        replay_free(&replay);
    }
}

void race_replays_propose(const SnapshotLaunch *launch, const char *ptx, const Failure *race,
                          const Cancel *cancel, Replays *replays, Error *why) {
    DecodedModule *module = decoded_module_read(ptx, launch, why);
    if (!module) {
        return;
    }
    SnapshotPointers pointers = snapshot_pointers(launch);
    LaunchShape least = launch->shape;
    for (size_t axis = 0; axis < 3; axis++) {
        least.grid[axis] = least.cluster[axis] ? least.cluster[axis] : 1;
    }
    add_if_sound(replay_of(launch, module, race, least, &pointers), module, cancel, replays, why);
    if (memcmp(least.grid, launch->shape.grid, sizeof least.grid) != 0) {
        add_if_sound(replay_of(launch, module, race, launch->shape, &pointers), module, cancel, replays, why);
    }
    decoded_module_delete(module);
    array_free(&pointers);
}
