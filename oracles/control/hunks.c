#include "oracles/control/hunks.h"

#include "base/pattern.h"
#include "oracles/control/diff.h"
#include "program/token.h"

enum { OLD, NEW, SIDES };

/* On each side, the lines from `start` up to, not including, `end`. */
typedef struct Hunk {
    uint32_t start[SIDES], end[SIDES];
} Hunk;

typedef Array(Hunk) Hunks;

typedef struct Versions {
    const Source *sources[SIDES];
    bool *continued[SIDES]; /* by line: it goes on with the last one's token or comment */
} Versions;

static bool *continued_lines(const Source *source) {
    uint32_t count = source_line_count(source);
    bool *continued = memory_new(count + 2);
    Tokens tokens = tokens_split(source->text, source->size, true);
    array_each (token, &tokens) {
        uint32_t last = source_line_at(source, token->span.end - 1);
        for (uint32_t line = source_line_at(source, token->span.start) + 1; line <= last; line++) {
            continued[line] = true;
        }
    }
    array_free(&tokens);
    return continued;
}

static bool splits_a_token(const Versions *versions, const uint32_t *lines) {
    return versions->continued[OLD][lines[OLD]] || versions->continued[NEW][lines[NEW]];
}

static bool has_token(const Versions *versions, const Hunk *hunk, int side) {
    const Source *source = versions->sources[side];
    if (hunk->start[side] == hunk->end[side]) {
        return false;
    }
    const Tokens *tokens = tokens_of(source);
    size_t first = tokens_from(tokens, source_line(source, hunk->start[side]).start);
    return first < tokens->count &&
           tokens->items[first].span.start < source_line(source, hunk->end[side] - 1).end;
}

/* New tokens find their place by an old one. */
static bool lacks_foothold(const Versions *versions, const Hunk *hunk) {
    return has_token(versions, hunk, NEW) && !has_token(versions, hunk, OLD);
}

static Hunks read_ranges(const char *ranges) {
    Hunks hunks = {0};
    for (const char *at = ranges; (at = strstr(at, "\n@@ ")); at++) {
        Strings groups = {0};
        char *line = string_slice(at + 1, strcspn(at + 1, "\n"));
        Hunk hunk = {0};
        if (pattern_search("^@@ -(\\d+),?(\\d*) \\+(\\d+),?(\\d*)", line, &groups)) {
            for (size_t side = OLD; side < SIDES; side++) {
                const char *length = groups.items[2 + 2 * side];
                uint32_t count = *length ? (uint32_t)strtoul(length, NULL, 10) : 1;
                hunk.start[side] = (uint32_t)strtoul(groups.items[1 + 2 * side], NULL, 10) + (count == 0);
                hunk.end[side] = hunk.start[side] + count;
            }
            array_push(&hunks, hunk);
        }
        free(line);
        strings_free(&groups);
    }
    return hunks;
}

/* Takes in the line before the hunk, or the hunk that ends there. Returns the hunk's index. */
static size_t widen_backwards(Hunks *hunks, size_t index) {
    Hunk *hunk = &hunks->items[index];
    if (index > 0 && hunk[-1].end[OLD] == hunk->start[OLD]) {
        memcpy(hunk[-1].end, hunk->end, sizeof hunk->end);
        array_remove(hunks, index);
        return index - 1;
    }
    hunk->start[OLD]--;
    hunk->start[NEW]--;
    return index;
}

static void widen_forwards(Hunks *hunks, size_t index) {
    Hunk *hunk = &hunks->items[index];
    if (index + 1 < hunks->count && hunk[1].start[OLD] == hunk->end[OLD]) {
        memcpy(hunk->end, hunk[1].end, sizeof hunk->end);
        array_remove(hunks, index + 1);
        return;
    }
    hunk->end[OLD]++;
    hunk->end[NEW]++;
}

static void widen(const Versions *versions, Hunks *hunks) {
    uint32_t old_end = source_line_count(versions->sources[OLD]) + 1;
    for (size_t index = 0; index < hunks->count;) {
        const Hunk *hunk = &hunks->items[index];
        bool lacks = lacks_foothold(versions, hunk);
        if (hunk->start[OLD] > 1 && (lacks || splits_a_token(versions, hunk->start))) {
            index = widen_backwards(hunks, index);
        } else if (hunk->end[OLD] < old_end && (lacks || splits_a_token(versions, hunk->end))) {
            widen_forwards(hunks, index);
        } else {
            index++;
        }
    }
}

void hunks_write(Text *out, const Source *before, const Source *after, const char *ranges) {
    Versions versions = {{before, after}, {continued_lines(before), continued_lines(after)}};
    Hunks hunks = read_ranges(ranges);
    widen(&versions, &hunks);
    array_each (hunk, &hunks) {
        uint32_t removed = hunk->end[OLD] - hunk->start[OLD], added = hunk->end[NEW] - hunk->start[NEW];
        text_format(out, "@@ -%u,%u +%u,%u @@\n", hunk->start[OLD] - (removed == 0), removed,
                    hunk->start[NEW] - (added == 0), added);
        diff_write_lines(out, '-', before, hunk->start[OLD], hunk->end[OLD] - 1);
        diff_write_lines(out, '+', after, hunk->start[NEW], hunk->end[NEW] - 1);
    }
    array_free(&hunks);
    free(versions.continued[OLD]);
    free(versions.continued[NEW]);
}
