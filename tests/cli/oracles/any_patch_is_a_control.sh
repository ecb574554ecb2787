#!/bin/bash
# A fix from git that adds a header to a file with DOS line ends is a control, and the reproducer brings it along.
. "$(dirname "$0")/../../lib.sh"

mkdir project
cd project
echo 'gcc t.c -o app' >build.sh
printf 'int unused(void) { return 7; }\r\nint main(void) {\r\n  int *volatile p = 0;\r\n  return *p;\r\n}' >t.c
git init -q
git add .
sed -i 's/return \*p/return CAREFULLY(p)/; s/^int main/#include "größe.h"\r\n&/' t.c
echo '#define CAREFULLY(p) (p ? *p : 0)' >größe.h
echo 'private words' >NOTES
git add -N .
git -c core.autocrlf=false diff >../fix.diff
git checkout -q t.c
rm -rf .git größe.h NOTES
cd ..
has fix.diff '^\+\+\+ "b/gr\\303'

expect 0 "$CURED" --gpu=sm_90 --good-patch=fix.diff project
has cured-out/repro/control.patch 'define CAREFULLY'
lacks cured-out/repro 'private words'
(cd cured-out/repro && expect 139 sh repro.sh)
has log 'the control passes'
equal "$(field cured-out/result.json archive.complete)" true

# No pass cuts what a patch adds, so its comments are not sent.
sed 's|: 0)$|& /* hushed */|' fix.diff >commented.diff
expect 0 "$CURED" --gpu=sm_90 --good-patch=commented.diff --max-time=0.01 -o commented project
equal "$(field commented/result.json archive.missing)" '["control.patch"]'
tar -xzOf commented/repro.tar.gz >sent
lacks sent hushed

printf -- '--- t.c.orig\n+++ t.c\n@@ -4 +4 @@\n-  return *q;\n+  return 0;\n' >stale.diff
expect 2 "$CURED" --gpu=sm_90 --good-patch=stale.diff -o stale project
has log 'Hunk #1 FAILED'
