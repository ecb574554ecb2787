#!/bin/bash
# lint.sh BUILD JOBS: clang-format, check-layout.py, shellcheck and clang-tidy over all of cured's own code. Each runs
# even if an earlier one fails. The corpus is exempt: it stands for other people's projects.
set -uo pipefail

build=$(realpath "$1") jobs=$2
cd "$(dirname "$0")/.." || exit 2

# The version that install-packages.sh prefers.
linter() { command -v "$1-14" || echo "$1"; }

ours() {
    find . \( -path './build*' -o -path ./corpus -o -path ./dist -o -name .git \) -prune -o -type f \( "$@" \) -print0
}

# The unit tests compile each source a second time, and clang-tidy would check it once for each.
write_database() {
    mkdir -p "$build/lint"
    python3 -c '
import json, sys
json.dump(list({entry["file"]: entry for entry in reversed(json.load(sys.stdin))}.values()), sys.stdout)
' <"$build/compile_commands.json" >"$build/lint/compile_commands.json"
}

check_format() { ours -name '*.[ch]' | xargs -0 "$(linter clang-format)" --dry-run --Werror; }

check_scripts() { ours -name '*.sh' -o -name '*.bash' -o -path ./.ci/run | xargs -0 shellcheck -x -P SCRIPTDIR:tests; }

# At its default depth the path analyser alone would take most of CI's time.
analyser_steps=${ANALYSER_STEPS:-40000}

check_code() {
    write_database &&
        ours -name '*.c' |
        xargs -0 -n 1 -P "$jobs" "$(linter clang-tidy)" -p "$build/lint" --quiet \
            --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics \
            --extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang --extra-arg="max-nodes=$analyser_steps"
}

failed=
check_format || failed+=" clang-format"
python3 scripts/check-layout.py . || failed+=" check-layout"
check_scripts || failed+=" shellcheck"
check_code || failed+=" clang-tidy"
if [ -n "$failed" ]; then
    echo "lint: findings by$failed"
    exit 1
fi
echo "lint: clean"
