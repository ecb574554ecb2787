#!/bin/bash
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=completions/cured.bash
. "$ROOT/completions/cured.bash"

complete_line() {
    COMP_WORDS=("$CURED" "$@")
    COMP_CWORD=$#
    _cured "$CURED"
    echo "${COMPREPLY[*]}"
}
equal "$(complete_line ver)" verify
equal "$(complete_line --anon)" --anonymize
equal "$(complete_line --error = no-k)" no-kernel-image

sed 's/\\-/-/g' "$ROOT/docs/cured.1" >manual
options=$(complete_line --)
at_most 25 "$(wc -w <<<"$options")"
for option in $options; do
    has manual "${option%=}\\b"
    has "$ROOT/docs/command-line.md" "\`${option%=}\\b"
done
