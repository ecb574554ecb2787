# shellcheck shell=bash
# Shared by the test scripts. Each runs in an empty folder of its own, which is removed afterwards.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CURED=${CURED:-$ROOT/build/bin/cured}
# shellcheck disable=SC2034 # for the scripts
CORPUS=$ROOT/corpus PARTS=$(dirname "$CURED")/../lib/cured
WORK=$(mktemp -d)
trap 'chmod -R u+w "$WORK"; rm -rf "$WORK"' EXIT
cd "$WORK"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# toolkit_of NVCC
toolkit_of() { sh "$ROOT/scripts/toolkit-of.sh" "$1"; }

have_gpu() { nvidia-smi -L 2>/dev/null | grep -q '^GPU '; }
need_gpu() { have_gpu || skip "no GPU"; }
# For tests that hold on the model and on a real sm_90 alike: TEST_GPU=auto takes the real one.
# shellcheck disable=SC2034 # for the scripts
GPU=${TEST_GPU:-sm_90}

# expect STATUS COMMAND...: runs the command, with all that it prints in ./log.
expect() {
    local wanted=$1 status=0
    shift
    "$@" >"$WORK/log" 2>&1 || status=$?
    [ "$status" = "$wanted" ] || {
        cat "$WORK/log" >&2
        fail "exit status $status, not $wanted: $*"
    }
}

# stop_before_any_cut OUT COMMAND...: a reduction that is interrupted when it has examined the project and cut nothing,
# at any speed. It waits there until somebody opens its trace.
stop_before_any_cut() {
    local out=$1 status=0
    shift
    mkfifo "$out.trace"
    "$@" --trace="$out.trace" -o "$out" <&0 >"$WORK/log" 2>&1 &
    local running=$!
    until grep -qs '"judge"' "$out/.cured/state/reduction.json"; do
        kill -0 $running || fail "it ended by itself: $(cat "$WORK/log")"
        sleep 0.05
    done
    kill -TERM $running
    wait $running 8<>"$out.trace" || status=$?
    [ $status = 130 ] || fail "exit status $status, not 130: $(cat "$WORK/log")"
    rm "$out.trace"
}

# has FILE REGEX, lacks FILE REGEX; a folder stands for all its files.
has() { grep -rqE -- "$2" "$1" || {
    grep -rh '' "$1" >&2
    fail "$1 lacks /$2/"
}; }
lacks() {
    [ -e "$1" ] || fail "$1 is missing"
    ! grep -rE -- "$2" "$1" >&2 || fail "$1 has /$2/"
}

# field FILE a.b.0: a value of a JSON file.
field() {
    python3 -c '
import json, sys
value = json.load(open(sys.argv[1]))
for key in sys.argv[2].split("."):
    value = value[int(key)] if isinstance(value, list) else value[key]
print(value if isinstance(value, str) else json.dumps(value))' "$1" "$2"
}

equal() { [ "$1" = "$2" ] || fail "got '$1', expected '$2'"; }
at_most() { [ "$1" -le "$2" ] || fail "$1 is more than $2"; }
