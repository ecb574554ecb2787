#!/bin/bash
# Output that cured cannot read is never "no failure", and only a wrong command line is status 2.
. "$(dirname "$0")/../../lib.sh"

expect 1 "$CURED" check --gpu=9.0 --match=BAD -- printf 'a\0b\nBAD\n'
expect 0 "$CURED" check --gpu='RTX 4090' --timeout=10 -- printf 'a\0b\n'
has log 'modelled sm_89'
expect 125 "$CURED" check --gpu=sm90 --match='(*LIMIT_MATCH=9)^(a|b)+[cd]' -- echo abababababababababab
has log 'could not be finished'
expect 1 "$CURED" check --gpu=sm_90a --error=SIGTERM -- sh -c 'kill $$'

for architecture in $(nvcc --list-gpu-code); do
    expect 0 "$CURED" check --gpu="$architecture" -- true
done

mkdir project
for setting in 'build = "make' 'error = "nonsense"' 'colour = 1'; do
    echo "$setting" >project/cured.toml
    expect 125 "$CURED" check project
    expect 2 "$CURED" project
    expect 2 "$CURED" check --error=banana project
    has log banana
done
