#include "sought.h"

#include "../events.h"
#include "../tally.h"

#include <stdlib.h>

/* In bytes. A launch costs that of its wait too. */
enum { MOST_SEARCHED = 1 << 30, COST_OF_LAUNCH = 1 << 18 };

static uint64_t searched;

typedef struct SoughtValue {
    uint64_t size, least, leeway, offset;
    uint64_t window, count; /* the second is 0 if it does not matter how many there are */
} SoughtValue;

bool sought_is_asked(void) {
    return getenv(EVENTS_SOUGHT_VARIABLE) && searched < MOST_SEARCHED;
}

static SoughtValue sought_value(void) {
    char *rest = getenv(EVENTS_SOUGHT_VARIABLE);
    uint64_t numbers[6] = {0};
    for (size_t index = 0; rest && index < sizeof numbers / sizeof *numbers; index++) {
        numbers[index] = strtoull(rest + (*rest == ','), &rest, 10);
    }
    return (SoughtValue){numbers[0] && numbers[0] < 8 ? numbers[0] : 8,
                         numbers[1],
                         numbers[2],
                         numbers[3],
                         numbers[4],
                         numbers[5]};
}

/* It is inlined for each size, so that a number is one load. */
static inline uint64_t count_of_size(const SoughtValue *value, Bytes bytes, size_t size) {
    uint64_t count = 0;
    for (size_t at = 0; at + size <= bytes.size; at += size) {
        uint64_t bits = 0;
        memcpy(&bits, bytes.data + at, size);
        count += bits - value->least <= value->leeway;
    }
    return count;
}

static bool holds_value(const void *context, Bytes bytes, uint64_t start) {
    const SoughtValue *value = context;
    (void)start;
    return value->size == 4   ? count_of_size(value, bytes, 4)
           : value->size == 8 ? count_of_size(value, bytes, 8)
                              : count_of_size(value, bytes, value->size);
}

/* The bytes end with the window. */
static bool holds_count(const void *context, Bytes bytes, uint64_t start) {
    const SoughtValue *value = context;
    uint64_t at = value->window - start;
    return at < bytes.size &&
           count_of_size(value, (Bytes){bytes.data + at, bytes.size - at}, value->size) == value->count;
}

static bool is_given(const SoughtValue *value, const RegionRoots *roots) {
    RegionTest anywhere = {holds_value, value, value->offset + value->size},
               as_often = {holds_count, value, value->window + EVENTS_SOUGHT_WINDOW};
    return (holds_value(value, roots->parameters, 0) ||
            regions_have(roots, anywhere, MOST_SEARCHED, &searched)) &&
           (!value->count || regions_have(roots, as_often, MOST_SEARCHED, &searched));
}

void sought_look(const char *kernel, const RegionRoots *roots) {
    static Tally told;
    uint64_t key = key_of_text(0, kernel);
    SoughtValue value = sought_value();
    if (!tally_find(&told, key)->times && is_given(&value, roots)) {
        tally_find(&told, key)->times++;
        Event event = event_begin("reaches");
        event_text(&event, "kernel", kernel);
        event_end(&event);
    }
    searched += COST_OF_LAUNCH;
}
