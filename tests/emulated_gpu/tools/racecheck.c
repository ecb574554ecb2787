#include "tests/emulated_gpu/tools/racecheck.h"

#include "tests/emulated_gpu/tools/findings.h"
#include "tests/emulated_gpu/tools/places.h"

typedef struct PastAccess {
    const PtxInstruction *instruction;
    uint64_t time;
    uint32_t thread;
} PastAccess;

/* Of the reads: the latest, and the latest before it by another warp, or else by another thread. */
typedef struct ByteHistory {
    PastAccess write, reads[2];
} ByteHistory;

struct RaceHistory {
    uint64_t time, barrier_time, warp_barrier_times[32];
    ByteHistory bytes[];
};

typedef struct Race {
    const DecodedModule *module;
    const PtxInstruction *write, *other;
    uint64_t hazards;
    bool is_between_warps;
} Race;

static Array(Race) races;

RaceHistory *racecheck_new(const Grid *grid) {
    return memory_new(sizeof(RaceHistory) + grid->shared_size * sizeof(ByteHistory));
}

void racecheck_pass_barrier(ResidentBlock *block) {
    if (block->races) {
        block->races->barrier_time = block->races->time;
    }
}

void racecheck_pass_warp_barrier(ResidentBlock *block, uint32_t warp) {
    if (block->races) {
        block->races->warp_barrier_times[warp] = block->races->time;
    }
}

static void add_hazard(Race found) {
    array_each (race, &races) {
        if ((race->write == found.write && race->other == found.other) ||
            (race->write == found.other && race->other == found.write)) {
            race->hazards++;
            race->is_between_warps |= found.is_between_warps;
            return;
        }
    }
    array_push(&races, found);
}

static void compare(const MemoryAccess *access, const PastAccess *past) {
    const RaceHistory *history = access->block->races;
    const PtxInstruction *own = access->instruction, *other = past->instruction;
    uint32_t thread = access->thread->index;
    bool is_between_warps = past->thread / 32 != thread / 32;
    if (past->time > history->barrier_time && past->thread != thread &&
        (is_between_warps || past->time > history->warp_barrier_times[thread / 32]) &&
        (own->operation != OP_ATOM || other->operation != OP_ATOM)) {
        add_hazard((Race){access->block->grid->emulation.module, access->writes ? own : other,
                          access->writes ? other : own, 1, is_between_warps});
    }
}

static void note_read(const RaceHistory *history, ByteHistory *byte, PastAccess now) {
    const PastAccess *latest = &byte->reads[0], *earlier = &byte->reads[1];
    bool keeps_earlier = earlier->time > history->barrier_time && earlier->thread / 32 != now.thread / 32 &&
                         latest->thread / 32 == now.thread / 32;
    if (latest->thread != now.thread && !keeps_earlier) {
        byte->reads[1] = *latest;
    }
    byte->reads[0] = now;
}

void racecheck_access(const MemoryAccess *access, bool changes) {
    RaceHistory *history = access->block->races;
    PastAccess now = {access->instruction, ++history->time, access->thread->index};
    uint64_t end = access->address + access->size;
    for (uint64_t at = access->address; at < end && end <= access->block->grid->shared_size; at++) {
        ByteHistory *byte = &history->bytes[at];
        if (access->reads || changes) {
            compare(access, &byte->write);
        }
        if (access->writes) {
            compare(access, &byte->reads[0]);
            compare(access, &byte->reads[1]);
            byte->write = now;
        } else {
            note_read(history, byte, now);
        }
    }
}

static void write_access(Text *out, const DecodedModule *module, const PtxInstruction *instruction) {
    CodePlaces places = places_of(module, NULL, instruction);
    text_format(out, "%s access at ", instruction->operation == OP_LD ? "Read" : "Write");
    place_write(out, places.items);
    array_free(&places);
}

void racecheck_report(void) {
    array_each (race, &races) {
        Text text = {0};
        text_format(&text, "%s: Race reported between ", race->is_between_warps ? "Error" : "Warning");
        write_access(&text, race->module, race->write);
        text_add(&text, "\n    and ");
        write_access(&text, race->module, race->other);
        text_format(&text, " [%llu hazards]\n", (unsigned long long)race->hazards);
        findings_print(text_string(&text), race->is_between_warps);
        text_free(&text);
    }
    array_free(&races);
}
