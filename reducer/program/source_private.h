/* The inside of a Source, for the files of this folder. */
#pragma once

#include "program/source.h"

/* From `offset` up to the next run, the text came from one line. */
typedef struct OriginRun {
    uint32_t offset;
    uint32_t path; /* an index into `paths`, plus one; 0 for text without an origin */
    uint32_t line;
} OriginRun;

typedef Array(OriginRun) OriginRuns;

typedef struct MarkedSpan {
    Span span;
    Mark mark;
} MarkedSpan;

/* Sorted, and apart. There are few. */
typedef Array(MarkedSpan) MarkedSpans;

struct SourceMap {
    _Atomic size_t references;
    Array(uint32_t) line_starts;
    Strings paths;
    OriginRuns runs;
    MarkedSpans marks;
    /* Computed when first asked for; the first thread to finish wins. Each is one block. */
    _Atomic(void *) tokens, includes;
};

/* Takes over the text, the paths and the runs, which are sorted and begin at offset 0. */
Source *source_assemble(const char *path, SourceKind kind, Text text, Strings paths, OriginRuns runs);
