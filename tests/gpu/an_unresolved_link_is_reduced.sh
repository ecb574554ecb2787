#!/usr/bin/env bash
# Where cuLinkComplete fails, the probe has kept the linker's inputs. The model leaves such a link undecided.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

need_gpu
build_routes
expect 0 "$CURED" -- ./routes linker-data bystander.ptx caller.ptx
cat log
has cured-out/report.md "Undefined reference to 'helper'"
has cured-out/repro/main.cpp cuLinkComplete
lacks cured-out/repro 'spare|bystander'
