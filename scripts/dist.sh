#!/bin/bash
# dist.sh BUILD OUT: packs a built cured, with libclang and the shared libraries of both, into
# OUT/cured-VERSION-ARCH.tar.xz, and the same files into a wheel. It runs wherever it is unpacked: libraries are found
# through a RUNPATH relative to $ORIGIN, which, unlike LD_LIBRARY_PATH, the programs that cured starts do not inherit.
#
# LLVM takes minutes to compress and rarely changes, so it is an xz stream of its own, kept in a cache.
# xz reads streams that follow each other as one.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "$0")/.." && pwd)
build=$1 out=$2
cache=${XDG_CACHE_HOME:-$HOME/.cache}/cured

# The C and C++ runtimes and NVIDIA's libraries must be those of the machine that runs cured.
from_machine='^(ld-linux.*|lib(c|m|dl|rt|util|pthread|resolv|gcc_s|stdc\+\+|cuda|cudart|cupti|nv.*)\.so.*)$'
# LLVM links a theorem prover for its static analyser, and libxml2 links ICU for rare encodings.
# cured reaches neither, and they would add a third to the archive, so placeholders stand in for them.
never_called='^lib(z3|icuuc)\.so'

cmake_value() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# Prints "name path" for each library that the ELF file itself needs and the archive must hold.
needed_by() {
    local name path
    for name in $(readelf -d "$1" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ $name =~ $from_machine ]] && continue
        path=$(ldd "$1" | sed -n "s|^\s*$name => \(.*\) (0x.*|\1|p")
        [ -n "$path" ] || {
            echo "dist.sh: $1 needs $name, which was not found" >&2
            return 1
        }
        [ "$(realpath --relative-base="$build" "$path" | cut -c1)" != / ] || echo "$name $path"
    done
}

make_placeholder() {
    nm -D --defined-only "$1" | awk '$2 == "T" && $3 !~ /^_/ { print "void " $3 "(void) { __builtin_trap(); }" }' |
        cc -x c - -O1 -shared -fPIC -s -Wl,-soname,"${2##*/}" -o "$2"
}

# bundle_libraries FILE FOLDER: copies into the folder what the file needs, and in turn what that needs.
bundle_libraries() {
    local needed name path
    needed=$(needed_by "$1")
    while read -r name path; do
        if [ -z "$name" ] || [ -e "$2/$name" ]; then
            continue
        elif [[ $name =~ $never_called ]]; then
            make_placeholder "$path" "$2/$name"
        else
            install -m 644 "$path" "$2/$name"
            # shellcheck disable=SC2016 # for the loader
            patchelf --set-rpath '$ORIGIN' "$2/$name"
            bundle_libraries "$path" "$2"
        fi
    done <<<"$needed"
}

# Writes a tar stream of the files below a folder, the same for the same files.
pack() {
    (cd "$1" && find "$package" ! -type d -print0 | LC_ALL=C sort -z |
        tar --create --null --files-from=- --blocking-factor=1 --owner=0 --group=0 --numeric-owner --mtime=2025-01-01Z)
}

make_llvm_stream() {
    local parts=$work/llvm/$package/lib/cured filter=()
    mkdir -p "$parts/libs" "$parts/clang"
    install -m 644 "$libclang" "$parts/libclang.so"
    # shellcheck disable=SC2016 # for the loader
    patchelf --set-rpath '$ORIGIN/libs' "$parts/libclang.so"
    bundle_libraries "$libclang" "$parts/libs"
    cp -RL "$headers" "$parts/clang/include"
    [ "$(uname -m)" != x86_64 ] || filter=(--x86)
    pack "$work/llvm" | xz "${filter[@]}" --lzma2=preset=6 --threads=0 >"$1"
}

# Names all that the stream is made from.
llvm_stream_key() {
    {
        echo "$package $from_machine $never_called"
        declare -f needed_by make_placeholder bundle_libraries pack make_llvm_stream
        ldd "$libclang" | awk '$2 == "=>" { print $3 }' | xargs stat -L -c '%n %s %Y' "$libclang"
    } | sha256sum | cut -c1-16
}

# Sets $llvm_stream, beside which lies the list of the libraries that it holds.
find_llvm_stream() {
    llvm_stream=$cache/llvm-$(llvm_stream_key).tar.xz
    mkdir -p "$cache"
    exec 9>"$cache/llvm.lock"
    flock 9
    if [ ! -e "$llvm_stream" ]; then
        echo "compressing libclang into $cache; this takes a few minutes, once"
        make_llvm_stream "$llvm_stream.part"
        ls "$work/llvm/$package/lib/cured/libs" >"$llvm_stream.list"
        mv "$llvm_stream.part" "$llvm_stream"
    fi
    exec 9>&-
}

stage_cured() {
    local stage=$work/cured/$package file needed
    local libraries=$stage/lib/cured/libs
    sh "$root/scripts/install.sh" "$build" "$stage"
    mkdir -p "$libraries"
    while IFS= read -r -d '' file; do
        needed=$(needed_by "$build/$file")
        [ -n "$needed" ] || continue
        bundle_libraries "$build/$file" "$libraries"
        patchelf --add-rpath "\$ORIGIN/$(realpath --relative-to="$stage/${file%/*}" "$libraries")" "$stage/$file"
    done < <(cd "$build" && find bin/cured lib/cured -type f -print0)
    (cd "$libraries" && xargs rm -f <"$llvm_stream.list")
}

version=$(cmake_value CMAKE_PROJECT_VERSION)
package=cured-$version-$(uname -m)
llvm=$(dirname "$(cmake_value CURED_CLANG_INCLUDE)")
libclang=$llvm/lib/libclang.so
headers=$(printf '%s\n' "$llvm"/lib/clang/*/include | sort -V | tail -n 1)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

find_llvm_stream
stage_cured
# The two empty blocks that end a tar stream are left to the second part.
{ pack "$work/cured" | head -c -1024 | xz -1 && cat "$llvm_stream"; } >"$work/archive"
size=$(stat -c %s "$work/archive")
if [ "$size" -ge $((50 << 20)) ]; then
    echo "dist.sh: the archive takes $((size >> 20)) MiB, and must stay under 50" >&2
    exit 1
fi
mkdir -p "$out"
mv "$work/archive" "$out/$package.tar.xz"
echo "$out/$package.tar.xz ($((size >> 20)) MiB)"

tar -xJf "$out/$package.tar.xz" -C "$work"
wheel=$(bash "$root/scripts/wheel.sh" "$work/$package" "$version" "$work")
mv "$wheel" "$out"
wheel=$out/${wheel##*/}
echo "$wheel ($(($(stat -c %s "$wheel") >> 20)) MiB)"
