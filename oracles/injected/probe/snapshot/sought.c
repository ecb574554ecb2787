#include "sought.h"

#include "../events.h"
#include "../tally.h"

#include <stdlib.h>

/* In bytes. A launch costs that of its wait too. */
enum { MOST_SEARCHED = 1 << 30, COST_OF_LAUNCH = 1 << 18 };

static uint64_t searched;

typedef struct SoughtValue {
    uint64_t size, least, leeway, offset;
} SoughtValue;

bool sought_is_asked(void) {
    return getenv(EVENTS_SOUGHT_VARIABLE) && searched < MOST_SEARCHED;
}

static SoughtValue sought_value(void) {
    char *rest = getenv(EVENTS_SOUGHT_VARIABLE);
    uint64_t numbers[4] = {0};
    for (size_t index = 0; rest && index < sizeof numbers / sizeof *numbers; index++) {
        numbers[index] = strtoull(rest + (*rest == ','), &rest, 10);
    }
    return (SoughtValue){numbers[0] && numbers[0] < 8 ? numbers[0] : 8, numbers[1], numbers[2], numbers[3]};
}

/* It is inlined for each size, so that a number is one load. */
static inline bool holds_of_size(const SoughtValue *value, Bytes bytes, size_t size) {
    bool holds = false;
    for (size_t at = 0; at + size <= bytes.size; at += size) {
        uint64_t bits = 0;
        memcpy(&bits, bytes.data + at, size);
        holds |= bits - value->least <= value->leeway;
    }
    return holds;
}

static bool holds_value(const void *context, Bytes bytes) {
    const SoughtValue *value = context;
    return value->size == 4   ? holds_of_size(value, bytes, 4)
           : value->size == 8 ? holds_of_size(value, bytes, 8)
                              : holds_of_size(value, bytes, value->size);
}

void sought_look(const char *kernel, const RegionRoots *roots) {
    static Tally told;
    uint64_t key = key_of_text(0, kernel);
    SoughtValue value = sought_value();
    if (!tally_find(&told, key)->times &&
        (holds_value(&value, roots->parameters) ||
         regions_have(roots, (RegionTest){holds_value, &value, value.offset + value.size}, MOST_SEARCHED,
                      &searched))) {
        tally_find(&told, key)->times++;
        Event event = event_begin("reaches");
        event_text(&event, "kernel", kernel);
        event_end(&event);
    }
    searched += COST_OF_LAUNCH;
}
