#!/bin/sh
# On the remote machine: tries the probe and the supervisor that were sent, builds anew one that does not load,
# and says which it has in the end.
cd "$(dirname "$0")/.." || exit

# shellcheck disable=SC2317 # called by name
probe_works() { [ -f libcured-probe.so ] && [ -z "$(LD_PRELOAD=./libcured-probe.so sh -c : 2>&1)" ]; }
# shellcheck disable=SC2317
supervisor_works() { LD_PRELOAD=./libcured-writes.so ./supervisor 2>&1 | head -n 1 | grep -q '^supervisor: this is'; }

for part in probe supervisor; do
    if "${part}_works" || { sh board/build.sh $part >/dev/null 2>&1 && "${part}_works"; }; then
        echo "has $part"
    elif [ $part = supervisor ]; then
        rm -f supervisor
    fi
done
