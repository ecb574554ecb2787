/* The number that CURED_SOUGHT describes; see events.h. */
#pragma once

#include "events.h"

#include <stdint.h>
#include <stdlib.h>

typedef struct SoughtValue {
    uint64_t size, least, leeway, offset;
} SoughtValue;

/* Its size is 0 if there is none. */
static inline SoughtValue sought_value(void) {
    char *rest = getenv(EVENTS_SOUGHT_VARIABLE);
    uint64_t numbers[4] = {0};
    for (size_t index = 0; rest && index < sizeof numbers / sizeof *numbers; index++) {
        numbers[index] = strtoull(rest + (*rest == ','), &rest, 10);
    }
    return (SoughtValue){numbers[0] < 8 ? numbers[0] : 8, numbers[1], numbers[2], numbers[3]};
}
