/* Keeps the last values of the expressions that cured has instrumented, and tells of them before each event
 * that may be the failure. A site is a number from 1; a negative one also asks for the stack. */
#include "event.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* A stack costs microseconds, which a hot loop cannot afford. */
enum { SITES = 1024, SAMPLES_PER_SITE = 16, STACKS_PER_SITE = 4096, MOST_TOLD = 50000 };

typedef struct KeptValue {
    _Atomic uint64_t time; /* 0 once it is told */
    const char *type;      /* "*" for a pointer, "" for another number, NULL if there is no value */
    const char *function;  /* as __PRETTY_FUNCTION__ gives it; NULL outside templates */
    long double value;
    Stack stack;
} KeptValue;

typedef struct KeptSite {
    _Atomic uint64_t count;
    KeptValue values[SAMPLES_PER_SITE];
} KeptSite;

/* The pages of a site are not touched until it runs. */
static KeptSite sites[SITES];
static _Atomic uint64_t now;
static _Atomic int last_site;

__attribute__((visibility("default"))) void cured_note_value(int site, const char *function, const char *type,
                                                             long double value);
__attribute__((visibility("default"))) void cured_flush_values(bool is_urgent);

void cured_note_value(int site, const char *function, const char *type, long double value) {
    int number = abs(site);
    if (number >= SITES) {
        return;
    }
    if (number > last_site) {
        last_site = number;
    }
    uint64_t count = sites[number].count++;
    KeptValue *kept = &sites[number].values[count % SAMPLES_PER_SITE];
    kept->function = function;
    kept->type = type;
    kept->value = value;
    kept->stack.depth = 0;
    if (site < 0 && count < STACKS_PER_SITE) {
        kept->stack = native_stack_here();
    }
    kept->time = ++now;
}

static void tell(int site, uint64_t time, const KeptValue *kept) {
    Event event = event_begin("value");
    event_number(&event, "site", site);
    event_number(&event, "time", (int64_t)time);
    if (kept->type && isfinite(kept->value)) {
        char digits[48];
        if (*kept->type == '*') {
            snprintf(digits, sizeof digits, "0x%llx", (unsigned long long)kept->value);
        } else {
            snprintf(digits, sizeof digits, "%.20Lg", kept->value);
        }
        event_text(&event, "value", digits);
        event_text(&event, "type", *kept->type && *kept->type != '*' ? kept->type : NULL);
    }
    event_text(&event, "instance", kept->function);
    if (kept->stack.depth) {
        event_stack(&event, &kept->stack);
    }
    event_end(&event);
}

void cured_flush_values(bool is_urgent) {
    static _Atomic unsigned told;
    for (int site = 1; site <= last_site; site++) {
        for (size_t i = 0; sites[site].count && i < SAMPLES_PER_SITE && (is_urgent || told < MOST_TOLD);
             i++) {
            KeptValue *kept = &sites[site].values[i];
            uint64_t time = atomic_exchange(&kept->time, 0);
            if (time) {
                told++;
                tell(site, time, kept);
            }
        }
    }
}

__attribute__((destructor)) static void flush_at_exit(void) {
    cured_flush_values(true);
}
