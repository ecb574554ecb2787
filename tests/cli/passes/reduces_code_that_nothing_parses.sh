#!/bin/bash
# Under a test script, code that is not even C++ still reduces, by its lines and tokens.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/odd.cu <<'CODE'
#define SPARE 1
namespace outer {
int spare() { return SPARE; }
BEGIN_TABLE @ first $$ (
    row @ 1 @ spare,
    row @ 2 @ needle,
) END_TABLE
}
CODE
echo 'int other;' >project/other.cu
printf '#!/bin/sh\ngrep -q "@ *needle" odd.cu\n' >test.sh
chmod +x test.sh

expect 0 "$CURED" --test=test.sh -j2 -o out project
has out/repro/odd.cu needle
lacks out/repro/odd.cu 'spare|SPARE|outer|row|TABLE'
equal "$(field out/result.json after.files)" 1
