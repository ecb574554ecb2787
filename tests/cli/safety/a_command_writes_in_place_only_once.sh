#!/bin/bash
# A named failure that does not show is looked for in more runs. Only the first writes where the user stands.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
"$PARTS/supervisor" can-intercept || skip "writes cannot be intercepted"

mkdir -p here/checkpoints
cat >here/train.sh <<'END'
echo step >>checkpoints/last && echo step >>../beside || exit 0
[ "$(wc -l <checkpoints/last)" = 1 ] || kill -s SEGV $$
END
cd here
expect 1 "$CURED" check --gpu=sm_90 --error=signal -- sh train.sh
has ../log "running the command again; from now on it writes to a private copy"
has ../log SIGSEGV
equal "$(cat checkpoints/last ../beside)" "$(printf 'step\nstep')"
