#!/bin/bash
# run.sh FUZZERS SECONDS OUT [JOBS]: runs each FUZZERS/NAME_fuzz for that long, JOBS of them at once (default: all).
# It leaves OUT/NAME.log, the inputs that it learnt in OUT/corpus/NAME, and findings in OUT/findings.
set -uo pipefail

here=$(dirname "$(realpath "$0")")
fuzzers=$1 seconds=$2 out=$3 jobs=${4:-0}

fuzz() {
    local name=$1 options=()
    [ -e "$here/$name.dict" ] && options+=("-dict=$here/$name.dict")
    mkdir -p "$out/corpus/$name" "$out/findings"
    [ -d "$here/seeds/$name" ] && options+=("$here/seeds/$name")
    if "$fuzzers/${name}_fuzz" "$out/corpus/$name" "${options[@]}" -max_total_time="$seconds" -max_len=16384 \
        -timeout=20 -print_final_stats=1 -artifact_prefix="$out/findings/$name-" >"$out/$name.log" 2>&1; then
        echo "$name: no finding in $(awk '/number_of_executed_units/ { print $2 }' "$out/$name.log") inputs"
    else
        echo "$name: FAILED; see $out/$name.log"
        return 1
    fi
}

export -f fuzz
export here fuzzers seconds out
mkdir -p "$out" || exit 2
# shellcheck disable=SC2016 # the inner shell expands it
basename -a -s _fuzz "$fuzzers"/*_fuzz | xargs -n 1 -P "$jobs" bash -c 'fuzz "$0"'
