#!/bin/bash
# A project as Windows and other editors save it, in an awkward read-only folder, gives the same reproducer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
clean=$ROOT/tests/projects/too-many-threads
odd="it's \$HOME \"é\" 项目"
mkdir "$odd"
{
    printf '\xef\xbb\xbf// caf\xe9 \\\n continued\n/* 注释 */\n'
    sed -e 's/^    /\t/' -e 's/squared(40)/squared( \\\n 40)/' -e 's/"done"/R"x(do"ne \/\/ })x"/' "$clean/main.cu"
} | sed 's/$/\r/' | head -c -2 >"$odd/main.cu"
sed 's/$/\r/' "$clean/kernels.cuh" >"$odd/kernels.cuh"
chmod -R a-w "$odd"

expect 0 "$CURED" --gpu=sm_90 -j2 -o clean "$clean"
expect 0 "$CURED" --gpu=sm_90 -j2 -o 'odd out' "$odd"
diff -r clean/repro 'odd out/repro' || fail "the reproducers differ"
equal "$(field 'odd out/result.json' origin.line)" 14
