/* Keeps the last values of the expressions that cured has instrumented, and tells of them before each event
 * that may be the failure, and when one first gives a number of CURED_WANTED. A site is a number from 1; a
 * negative one also asks for the stack. */
#include "event.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* A stack costs microseconds, which a hot loop cannot afford. */
enum { SITES = 1024, STACKS_PER_SITE = 4096, MOST_TOLD = 50000 };
/* A helper that allocates runs some hundred times, long before the failure, and any of those may matter. So a
 * site tells all its values if it has no more than it keeps, and otherwise the last few. */
enum { SAMPLES_KEPT = 512, MOST_TOLD_IN_FULL = 20000 };
enum { MOST_WANTED = 8, SAMPLES_BEFORE_WANTED = 4 };

typedef struct KeptValue {
    _Atomic uint64_t time; /* 0 once it is told */
    const char *type;      /* "*" for a pointer, "" for another number, NULL if there is no value */
    const char *function;  /* as __PRETTY_FUNCTION__ gives it; NULL outside templates */
    long double value;
    Stack stack;
} KeptValue;

typedef struct KeptSite {
    _Atomic uint64_t count;
    _Atomic unsigned had_wanted; /* a bit for each */
    KeptValue *_Atomic values;   /* SAMPLES_KEPT of them, once it has run */
} KeptSite;

static KeptSite sites[SITES];
static _Atomic uint64_t now;
static _Atomic int last_site;
static double wanted[MOST_WANTED];
static unsigned wanted_count;

__attribute__((visibility("default"))) void cured_note_value(int site, const char *function, const char *type,
                                                             long double value);
__attribute__((visibility("default"))) void cured_flush_values(bool is_urgent);

/* NULL if there is no memory. The program's own allocator may be what calls here. */
static KeptValue *values_of(KeptSite *site) {
    if (!site->values) {
        size_t size = SAMPLES_KEPT * sizeof(KeptValue);
        KeptValue *none = NULL,
                  *made = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (made != MAP_FAILED && !atomic_compare_exchange_strong(&site->values, &none, made)) {
            munmap(made, size);
        }
    }
    return site->values;
}

/* False if that was done before. */
static bool tell(int site, uint64_t index) {
    KeptValue *kept = &sites[site].values[index % SAMPLES_KEPT];
    uint64_t time = atomic_exchange(&kept->time, 0);
    if (!time) {
        return false;
    }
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
    return true;
}

__attribute__((constructor)) static void read_wanted(void) {
    for (char *rest = getenv(EVENTS_WANTED_VARIABLE); rest && *rest && wanted_count < MOST_WANTED;) {
        wanted[wanted_count++] = strtod(rest + (*rest == ','), &rest);
    }
}

static bool is_first_wanted(KeptSite *site, double value) {
    bool is = false;
    for (unsigned i = 0; i < wanted_count; i++) {
        is |= value == wanted[i] && !(atomic_fetch_or(&site->had_wanted, 1U << i) >> i & 1);
    }
    return is;
}

/* One bad element may be made long before the last of a million good ones. */
static void tell_latest(void) {
    for (int site = 1; site <= last_site; site++) {
        uint64_t count = sites[site].count;
        for (uint64_t i = count < SAMPLES_BEFORE_WANTED ? 0 : count - SAMPLES_BEFORE_WANTED; i < count; i++) {
            tell(site, i);
        }
    }
}

void cured_note_value(int site, const char *function, const char *type, long double value) {
    int number = abs(site);
    if (number >= SITES || !values_of(&sites[number])) {
        return;
    }
    if (number > last_site) {
        last_site = number;
    }
    uint64_t count = sites[number].count++;
    KeptValue *kept = &sites[number].values[count % SAMPLES_KEPT];
    kept->function = function;
    kept->type = type;
    kept->value = value;
    kept->stack.depth = 0;
    bool is_wanted = is_first_wanted(&sites[number], (double)value);
    if (site < 0 && (count < STACKS_PER_SITE || is_wanted)) {
        kept->stack = native_stack_here();
    }
    kept->time = ++now;
    if (is_wanted) {
        tell_latest();
    }
}

void cured_flush_values(bool is_urgent) {
    static _Atomic unsigned told;
    for (int site = 1; site <= last_site; site++) {
        uint64_t count = sites[site].count;
        bool is_in_full = count <= EVENTS_LAST_SAMPLES || (count <= SAMPLES_KEPT && told < MOST_TOLD_IN_FULL);
        for (uint64_t i = is_in_full ? 0 : count - EVENTS_LAST_SAMPLES;
             i < count && (is_urgent || told < MOST_TOLD); i++) {
            told += tell(site, i);
        }
    }
}

__attribute__((destructor)) static void flush_at_exit(void) {
    cured_flush_values(true);
}
