#!/bin/bash
# What git shows to be changed in a public library, or added to it, is the user's own code.
# The library is a stand-in with CUTLASS's marker and notice.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

notice='/* NVIDIA CORPORATION. SPDX-License-Identifier: BSD-3-Clause */'
lib=project/vendor/include
mkdir -p $lib/cute $lib/cutlass
header() { printf '%s\n' "$notice" "${@:2}" >>"$lib/$1"; }
commit() { git -C "$1" add . && git -C "$1" -c user.name=a -c user.email=a@example.org commit -qm "$2"; }
header cute/config.hpp '#define CUTE_HOST_DEVICE static'
header cutlass/version.h '#define CUTLASS_'{'MAJOR 4','MINOR 1','PATCH 0'}
header cute/tensor.hpp '#include "'{config,committed,edited}'.hpp"' 'CUTE_HOST_DEVICE void store(int *p) { *p = 1; }'
header cute/committed.hpp
header cute/edited.hpp
printf '%s\n' '#include <cute/tensor.hpp>' 'int main(void) { store(0); }' >project/main.c

# sends REPOSITORY: its next commit is the library as published.
sends() {
    git init -q "$1"
    commit "$1" import
    git -C "$1" tag published
    header cute/committed.hpp '// hushed once'
    commit "$1" tune
    header cute/edited.hpp '// hushed twice' '#include "added.hpp"'
    header cute/added.hpp '// hushed thrice'
    touch $lib/cute/tensor.hpp
    expect 0 "$CURED" --gpu=sm_90 --max-time=0.01 --build='cc -Ivendor/include main.c -o app' -o out project
    equal "$(field out/result.json libraries.0.files)" 2
    tar -xzOf out/repro.tar.gz >sent
    lacks sent hushed
}

cp -r project pristine
sends project
rm -rf project out
mv pristine project
sends project/vendor
