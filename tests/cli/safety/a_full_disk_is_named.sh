#!/bin/bash
# With TMPDIR on 12 MB, cured says that the disk is full and goes on; with nothing left it stops, and resumes.
if [ -z "${HAS_OWN_MOUNTS:-}" ] && unshare --map-root-user --mount true 2>/dev/null; then
    HAS_OWN_MOUNTS=1 exec unshare --map-root-user --mount bash "$0"
fi
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir project bin small
{ [ -n "${HAS_OWN_MOUNTS:-}" ] && mount -t tmpfs -o size=12m small small; } || skip "cannot mount a small disk"
trap 'umount -l "$WORK/small"; rm -rf "$WORK"' EXIT
cat >project/main.c <<'END'
#include <stdio.h>
int unused(void) { return puts("unused"); }
int main(void) { FILE *none = 0; int other = 3; return *(volatile int *)none + other; }
END
# While `hold` exists, candidates wait.
cat >bin/gcc <<END
#!/bin/sh
case " \$* " in *main.c*) while [ -e "$WORK/hold" ] && ! cmp -s main.c "$WORK/project/main.c"; do sleep 0.1; done ;; esac
exec $(command -v gcc) "\$@"
END
chmod +x bin/gcc
export PATH=$WORK/bin:$PATH TMPDIR=$WORK/small

touch hold
"$CURED" --gpu=sm_90 -j1 --build='gcc main.c -o app' -o out project >first.log 2>&1 &
running=$!
until grep -q reducing first.log; do
    kill -0 $running || fail "it ended by itself: $(cat first.log)"
    sleep 0.1
done
cat /dev/zero >small/filler 2>/dev/null || true
rm hold
expect 2 wait $running
has first.log '^  the disk is full'
has first.log 'cured resume out'

rm small/filler
expect 0 "$CURED" resume out
has log 'the disk is full .* headers are not precompiled'
equal "$(field out/result.json status)" minimal
lacks out/repro unused
