/* A plot of sizes as inline SVG. The page's style sheet gives the colours. */
#pragma once

#include "nightly/night.h"

/* A size holds until the next point. A point of size 0 is a gap. */
typedef struct Series {
    const char *name; /* plain words; also its class */
    Points points;    /* in order of x */
} Series;

/* Sizes span orders of magnitude, so their axis is logarithmic. The other runs from `left` to `right`. */
void plot_sizes(Text *out, const Series *series, size_t count, double left, double right, const char *unit);
