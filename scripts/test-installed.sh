#!/bin/bash
# Runs the test scripts against an installed or unpacked cured, where there may be no CMake and no network.
set -euo pipefail

usage() {
    cat >&2 <<'END'
usage: test-installed.sh [-j JOBS] [-t SECONDS] [-l LOG-FOLDER] CURED [TEST...]
  CURED  an archive from `make dist`, the folder that it unpacks to, or an installation's prefix
  TEST   gpu (the default), cli, or one script, such as cli/search/NAME or tests/gpu/NAME.sh
END
    exit 2
}

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
jobs=4 seconds=300 logs=$work/logs
while getopts j:t:l: option; do
    case $option in
    j) jobs=$OPTARG ;;
    t) seconds=$OPTARG ;;
    l) logs=$OPTARG ;;
    *) usage ;;
    esac
done
shift $((OPTIND - 1))
[ $# -ge 1 ] || usage

prefix=$1
shift
if [ -f "$prefix" ]; then
    mkdir "$work/cured"
    tar -xJf "$prefix" -C "$work/cured" --strip-components=1
    prefix=$work/cured
fi
[ -x "$prefix/bin/cured" ] || {
    echo "test-installed.sh: $prefix has no bin/cured" >&2
    exit 2
}
CURED=$(realpath "$prefix/bin/cured")

names=()
for wanted in "${@:-gpu}"; do
    wanted=${wanted#tests/}
    for script in "$root/tests/${wanted%/}"/{,*/}*.sh "$root/tests/${wanted%.sh}.sh"; do
        [ -f "$script" ] || continue
        name=${script#"$root/tests/"}
        names+=("${name%.sh}")
        wanted=
    done
    [ -z "$wanted" ] || {
        echo "test-installed.sh: there is no test '$wanted'" >&2
        exit 2
    }
done

run_test() {
    local log=$logs/${1//\//-}.log status=0 start=$SECONDS
    timeout -k 10 "$seconds" bash "$root/tests/$1.sh" >"$log" 2>&1 </dev/null || status=$?
    case $status in
    0) echo "passed  $1 ($((SECONDS - start)) s)" ;;
    77) echo "skipped $1 ($(tail -n 1 "$log"))" ;;
    *)
        [ $status != 124 ] || echo "stopped after $seconds s" >>"$log"
        printf 'failed  %s (%s s)\n%s\n' "$1" $((SECONDS - start)) "$(tail -n 15 "$log" | sed 's/^/    /')"
        ;;
    esac
}

mkdir -p "$logs"
export -f run_test
export CURED root logs seconds
# shellcheck disable=SC2016 # for the inner shell
printf '%s\0' "${names[@]}" | xargs -0 -n 1 -P "$jobs" bash -c 'run_test "$1"' run_test | tee "$work/results"

count() { grep -c "^$1 " "$work/results" || true; }
echo "$(count passed) passed, $(count failed) failed, $(count skipped) skipped"
[ "$(count failed)" = 0 ]
