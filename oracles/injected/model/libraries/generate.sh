#!/bin/sh
# Prints the source of a stand-in that exports all that the real library does.
# usage: generate.sh LIBRARY VERSION_MACROS HEADERS PREPROCESSOR...; the first two lists are separated by commas
set -eu
library=$1 versions=$2 headers=$3
shift 3

# As C++, since the functions on half-precision numbers are hidden from C.
declarations=$({
    echo "$headers" | tr , '\n' | sed 's/.*/#include <&>/'
    echo "; library_versions $versions;"
} | "$@" -E -P -w -x c++ '-D__attribute__(x)=' -)

{
    readelf --dyn-syms -W "$library" |
        awk '$4 == "FUNC" && $7 != "UND" && $8 !~ /^_(init|fini)/ { sub(/@.*/, "", $8); print "exported " $8 ";" }'
    printf '%s\n' "$declarations"
} | awk -f "$(dirname "$0")/../../probe/libraries/declarations.awk" -f "$(dirname "$0")/functions.awk"
