#!/bin/sh
# Builds ./libcured-probe.so with $CC, on or for a machine that has neither cured nor a toolkit.
set -eu
cd "$(dirname "$0")"
# shellcheck disable=SC2086 # CC may hold options
exec ${CC:-cc} -std=gnu11 -D_GNU_SOURCE -O2 -fPIC -fvisibility=hidden -shared -Wl,-Bsymbolic,-z,nodelete \
    probe/*.c probe/*/*.c facts/*.c -o libcured-probe.so -ldl -pthread
