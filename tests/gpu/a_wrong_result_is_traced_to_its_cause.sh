#!/bin/bash
# Waits tell the two sides of a missing dependency, and exact arithmetic the statement whose rounding matters.
. "$(dirname "$0")/../lib.sh"
need_gpu

expect 1 "$CURED" check --build='nvcc -arch=native vault.cu -o app' "$CORPUS/stream-dependency-keys/project"
has log 'It is encrypt at vault.cu:60 that does not wait for derive_keys at vault.cu:56'

expect 1 "$CURED" check --build='nvcc -arch=native meshcheck.cu terrain.cpp -o app' "$CORPUS/rounding-slivers/project"
has log 'round each operation at meshcheck.cu:13, in cross'
has log 'kernel +classify'
