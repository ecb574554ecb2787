#!/bin/bash
# Stands for cuda-gdb on a dump of the emulated GPU, which has its answers ready: see tools/dump.h.
dump=/dev/null focus=

answer() { awk -F '\t' -v question="$1" '$1 == question { print substr($0, length(question) + 2) }' "$dump"; }

while [ $# -gt 0 ]; do
    [ "$1" = -ex ] && shift && case $1 in
    'target cudacore '*)
        dump=${1#target cudacore }
        [ -s "$dump" ] || exit 1
        echo "Opening GPU coredump: $dump"
        ;;
    'echo '*) printf %b "${1#echo }" ;;
    'cuda '*) focus=${1#cuda } ;;
    backtrace) answer "backtrace $focus" ;;
    *) answer "$1" ;;
    esac
    shift
done
