#!/bin/bash
# Where a fix lands in a reproducer whose text was cut, moved, inlined or laid out.
. "$(dirname "$0")/../../lib.sh"

PYTHONPATH=$ROOT/bench python3 -B "$ROOT/tests/cli/bench/carry_test.py"
