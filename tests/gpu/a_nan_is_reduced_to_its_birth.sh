#!/bin/bash
# Of four kernels, the one that divides by zero is left, and not the one that masks with infinity.
. "$(dirname "$0")/../lib.sh"
need_gpu

expect 0 "$CURED" --error=nan -o out "$CORPUS/nan-pooling/project"
has out/report.md 'The NaN is born at encoder.cu:34'
has out/repro '= v / norm;'
has out/repro 'assert\(!isnan'
lacks out/repro 'INFINITY|attention_pool|distill_loss'
