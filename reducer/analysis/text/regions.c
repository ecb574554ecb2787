/* Regions are kept sorted and disjoint. */
#include "analysis/text/regions.h"

#include "program/lexical.h"

/* The index of the first region that ends after the offset. */
static size_t first_after(const Regions *regions, const Source *source, uint32_t offset) {
    size_t low = 0, high = regions->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Region *region = &regions->items[middle];
        if (region->source == source ? region->span.end <= offset
                                     : strcmp(region->source->path, source->path) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static const Region *overlapping(const Regions *regions, size_t index, const Source *source, Span span) {
    const Region *region = index < regions->count ? &regions->items[index] : NULL;
    return region && region->source == source && span_overlaps(region->span, span) ? region : NULL;
}

void regions_add(Regions *regions, const Source *source, Span span) {
    if (span_is_empty(span)) {
        return;
    }
    size_t index = first_after(regions, source, span.start);
    while (overlapping(regions, index, source, span)) {
        span = span_union(span, regions->items[index].span);
        array_remove(regions, index);
    }
    array_insert(regions, index, (Region){source, span});
}

bool regions_hold(const Regions *regions, const Source *source, Span span) {
    const Region *region = overlapping(regions, first_after(regions, source, span.start), source, span);
    return region && span_contains(region->span, span);
}

bool regions_touch(const Regions *regions, const Source *source, Span span) {
    return overlapping(regions, first_after(regions, source, span.start), source, span) != NULL;
}
