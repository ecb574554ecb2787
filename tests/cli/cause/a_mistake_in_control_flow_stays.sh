#!/bin/bash
# A bound, a choice or a branch may be the mistake. Each project's fix is applied to its reproducer, and must mend it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# mended_by SED_SCRIPT FOLDER
mended_by() {
    sed -i -E "$1" "$2"/repro/*.c*
    expect 1 "$CURED" verify --gpu="$GPU" "$2"
}

# A loop makes one turn too many, and a case falls through. Either fix is enough.
mkdir levels
cat >levels/a.cpp <<'END'
#include <cstdlib>
enum class Filter { Box, Cubic, Sinc };
static int margin(Filter filter) {
    int pixels = 0;
    switch (filter) {
    case Filter::Cubic: pixels += 2;
    case Filter::Sinc: pixels += 3; break;
    default: break;
    }
    return pixels;
}
static void shrink(int side, Filter filter) {
    if (side < margin(filter)) abort();
}
int main(int argc, char **argv) {
    int levels = argc > 1 ? atoi(argv[1]) : 1;
    Filter filter = Filter(atoi(argv[2]));
    for (int level = 0; level <= levels; level++) shrink(256 >> level, filter);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='g++ a.cpp -o app' --run='./app 6 1' -o turns levels
lacks turns/repro 'atoi|shrink'
cp -r turns cases
mended_by 's/level <= levels/level < levels/' turns
mended_by 's/pixels \+= 2;/& break;/' cases

# A condition is inverted, and the second operand of the check never ran.
mkdir modes
cat >modes/a.cpp <<'END'
#include <cstdlib>
struct Job { bool padded = false; int most = 64; };
int main(int argc, char **) {
    Job job;
    job.padded = argc > 1;
    int size = 30 * argc;
    if (job.padded) size -= 64;
    if (size < 0 || size > job.most * 2) abort();
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='g++ a.cpp -o app' --run='./app x' -o chosen modes
lacks chosen/repro 'struct'
mended_by 's/if \(padded\)/if (!padded)/' chosen

# The allocation goes to a local that hides the pointer. The options go in the first cut.
mkdir hidden
cat >hidden/a.c <<'END'
#include <stdlib.h>
#include <string.h>
struct options { int pooled, rows; };
static char *open_rows(const struct options *options) {
    char *rows = NULL;
    if (options->pooled) {
        char *rows = calloc(options->rows, 8);
        rows[0] = 1;
    }
    return rows;
}
int main(int argc, char **argv) {
    struct options options = {0, 1};
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--pooled")) options.pooled = 1;
        else if (!strcmp(argv[i], "--rows")) options.rows = atoi(argv[++i]);
        else return 2;
    }
    char *rows = open_rows(&options);
    rows[options.rows] = 1;
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='gcc a.c -o app' --run='./app --rows 7 --pooled' -o lost hidden
lacks lost/repro 'argv'
has lost/result.json '"used/recorded-values"'
mended_by 's/char \*rows = calloc\([^;]*;/rows = calloc(64, 8);/' lost
