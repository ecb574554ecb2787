/* A set of stretches of text in a Program's files. Those that overlap are joined. Zeroed is empty. */
#pragma once

#include "program/source.h"

typedef struct Region {
    const Source *source;
    Span span;
} Region;

typedef Array(Region) Regions;

void regions_add(Regions *regions, const Source *source, Span span);
/* Whether one region holds all of the span. */
bool regions_hold(const Regions *regions, const Source *source, Span span);
/* An empty span touches only a region that goes on at both of its sides. */
bool regions_touch(const Regions *regions, const Source *source, Span span);
