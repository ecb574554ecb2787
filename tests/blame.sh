# shellcheck shell=bash
# blames NAME [OPTION...]: `cured check` on a corpus case finds its error and names its culprit,
# as the kernel, the failing call, the function that makes it, or the one where a NaN is born.
# The answer is left in ./NAME.json.
blames() (
    local name=$1 error build run culprit status=0
    shift
    # shellcheck source=/dev/null
    . "$CORPUS/$name/CASE"
    "$CURED" check --json --error="$error" --build="$build" --run="$run" "$@" "$CORPUS/$name/project" \
        >"$name.json" 2>"$name.log" || status=$?
    [ "$status" = 1 ] || fail "$name: exit status $status: $(cat "$name.log")"
    [ -z "$culprit" ] || has "$name.json" "\"(kernel|function|call)\": \"(.*::)?$culprit\"|is born .*, in $culprit:"
    echo "$name: $(field "$name.json" cause)"
)
