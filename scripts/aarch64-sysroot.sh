#!/bin/bash
# aarch64-sysroot.sh FOLDER PACKAGE...: unpacks Debian's arm64 packages, with what they depend on, into FOLDER.
# apt keeps its lists in there too, so this needs no root and changes nothing on the machine.
set -euo pipefail

sysroot=$(realpath -m "$1")
shift
apt=$sysroot/apt
[ "$(cat "$sysroot/packages" 2>/dev/null)" != "$*" ] || exit 0

arm_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt" -o Debug::NoLocking=1 "$@"
}

echo "Unpacking for arm64: $*"
mkdir -p "$apt/lists/partial" "$apt/archives/partial"
: >"$apt/status"
arm_apt update || echo "aarch64-sysroot.sh: some of apt's sources have no arm64 packages" >&2
arm_apt install --download-only --no-install-recommends "$@"

for package in "$apt"/archives/*.deb; do
    case ${package##*/} in
    # The C library must match its loader, which is the cross compiler's.
    libc6* | libc-*) ;;
    *) dpkg-deb -x "$package" "$sysroot" ;;
    esac
done
# Absolute links would lead to this machine's own files.
find "$sysroot" -type l -lname '/*' ! -lname "$sysroot/*" -exec sh -c 'ln -sfn "$0$(readlink "$1")" "$1"' "$sysroot" {} \;
rm -r "$apt"
echo "$*" >"$sysroot/packages"
