#!/bin/sh
# Builds the probe or the keeper with $CC, in a copy of lib/cured.
# usage: build.sh probe|keeper
set -eu
cd "$(dirname "$0")/.."
case $1 in
probe)
    sh probe-source/build.sh
    mv probe-source/libcured-probe.so .
    ;;
keeper)
    "${CC:-cc}" -std=gnu11 -D_GNU_SOURCE -O2 -Iboard board/base/keeper/*.c -o keeper
    ;;
esac
