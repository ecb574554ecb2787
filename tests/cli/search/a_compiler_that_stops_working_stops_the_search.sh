#!/bin/bash
# A host compiler that breaks after the project's build refuses no candidate: cured stops with the cause, and
# resumes once it is mended.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir project bin
{
    seq 20 | sed 's/.*/int unused&(void) { return &; }/'
    echo 'int main(void) { int n = 3; n += unused1(); return *(volatile int *)0 + n; }'
} >project/main.c
# While `words` exists, it compiles only the whole project.
cat >bin/gcc <<END
#!/bin/sh
case " \$* " in *main.c*) if [ -e "$WORK/words" ] && ! cmp -s main.c "$WORK/project/main.c"; then
    cat "$WORK/words" >&2
    exit 1
fi ;; esac
exec $(command -v gcc) "\$@"
END
chmod +x bin/gcc
export PATH=$WORK/bin:$PATH

echo 'virtual memory exhausted: Cannot allocate memory' >words
expect 2 "$CURED" --gpu=sm_90 -j2 --build='nvcc main.c -o app' -o out project
has log 'a compiler ran out of memory'
has log 'cured resume out'
equal "$(field out/result.json status)" stopped

echo 'gcc: error: the licence has expired' >words
expect 2 "$CURED" resume out
has log 'the licence has expired'
equal "$(field out/result.json status)" stopped

rm words
expect 0 "$CURED" resume out
equal "$(field out/result.json status)" minimal
lacks out/repro unused
