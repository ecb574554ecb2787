#!/bin/sh
# toolkit-of.sh NVCC: prints the toolkit's folder. NVCC is asked, since it may be a wrapper that lies elsewhere.
set -eu
tools=$("$1" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p')
[ -d "$tools" ] || {
    echo "toolkit-of.sh: '$1 --dryrun' names no toolkit; check that it compiles a .cu file" >&2
    exit 1
}
dirname "$(realpath "$tools")"
