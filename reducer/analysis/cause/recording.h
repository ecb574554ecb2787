/* The values that chosen expressions had in the failing run; instrument.h says how they are got. As JSON,
 * which is how it is stored, it is a list of {"path", "hash", "start", "end", "samples"}. An empty span only
 * names a file that the tracing must read. */
#pragma once

#include "analysis/graph/graph.h"
#include "base/map.h"

/* One evaluation. Only the last few of an expression are known. */
typedef struct Sample {
    uint64_t time;        /* from 1; it rises with each evaluation of any expression */
    const char *value;    /* a number, or a pointer as "0x10"; NULL if it has none */
    const char *type;     /* of a number, as a builtin type; may be NULL */
    const json_t *stack;  /* may be NULL */
    const char *instance; /* of a template's function, as __PRETTY_FUNCTION__ gives it; else NULL */
} Sample;

static inline bool sample_is_pointer(const Sample *sample) {
    return sample->value && string_starts(sample->value, "0x");
}

#define END_OF_RUN UINT64_MAX

typedef struct Recording {
    Map sites;
    bool is_outdated; /* a file has changed since, and its samples are lost */
    bool has_samples;
    Sources files; /* of the Program, that hold them */
} Recording;

/* It borrows the JSON, which may be NULL. Files that have changed since have no samples. */
Recording recording_new(const json_t *json, const Program *program);
void recording_free(Recording *recording);

/* Whether the code would have samples if it had run. */
bool recording_watches(const Recording *recording, const Code *code);
/* The last sample up to that time, and the first from it on; NULL if there is none, or no code. */
const Sample *recording_until(const Recording *recording, const Code *code, uint64_t time);
const Sample *recording_since(const Recording *recording, const Code *code, uint64_t time);
/* The last up to that time that has the number. */
const Sample *recording_with_number(const Recording *recording, const Code *code, const char *number,
                                    uint64_t time);

size_t recording_count(const Recording *recording, const Code *code);
/* Whether its samples differ in value. */
bool recording_varies(const Recording *recording, const Code *code);

/* Whether both spell the same number. Either may be NULL. */
bool same_number(const char *left, const char *right);
