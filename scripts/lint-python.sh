#!/bin/bash
# lint-python.sh BUILD: flake8 and mypy over cured's own Python. Each runs even if the other fails.
set -uo pipefail

cache=$(realpath "$1")/lint/mypy
cd "$(dirname "$0")/.." || exit 2
mapfile -t files < <(find bench scripts tests -name '*.py')

status=0
flake8 --max-line-length=120 "${files[@]}" || status=1
mypy --strict --no-error-summary --cache-dir="$cache" "${files[@]}" || status=1
exit $status
