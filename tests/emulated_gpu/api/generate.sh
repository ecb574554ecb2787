#!/bin/sh
# Writes the entry points that programs call, each of which reports itself and calls the model's, and the list that
# gives the model's other names.
# usage: generate.sh COMPILER INCLUDE_FOLDER HEADER OUTPUT; it makes OUTPUT.c and OUTPUT.names
set -eu
compiler=$1 include=$2 header=$3 output=$4

{
    echo "#include <$header>"
    echo '#include "tests/emulated_gpu/api/reported_call.h"'
    {
        "$compiler" -E -P -x c "$include/$header"
        "$compiler" -E -P -x c -DCUDA_API_PER_THREAD_DEFAULT_STREAM "$include/$header"
    } | awk -v names="$output.names" -f "$(dirname "$0")/entry_points.awk"
} >"$output.c"
