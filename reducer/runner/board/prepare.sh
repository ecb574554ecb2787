#!/bin/sh
# On the remote machine: tries the probe and the keeper that were sent, builds anew one that does not load,
# and says which it has in the end.
cd "$(dirname "$0")/.." || exit

# shellcheck disable=SC2317 # called by name
probe_works() { [ -f libcured-probe.so ] && [ -z "$(LD_PRELOAD=./libcured-probe.so sh -c : 2>&1)" ]; }
# shellcheck disable=SC2317
keeper_works() { ./keeper 2>&1 | grep -q '^keeper: this is'; }

for part in probe keeper; do
    if "${part}_works" || { sh board/build.sh $part >/dev/null 2>&1 && "${part}_works"; }; then
        echo "has $part"
    elif [ $part = keeper ]; then
        rm -f keeper
    fi
done
