#!/bin/sh
# Unpacks the pinned tree-sitter runtime and CUDA grammar into the folder $1.
# Debian's runtime is too old for the grammar, so both come from their makers' npm packages.
set -eu

fetch() {
    name=$1 version=$2 sum=$3
    [ -d "$folder/$name-$version" ] && return
    echo "fetching $name $version"
    work=$(mktemp -d "$folder/fetch.XXXXXX")
    (cd "$work" && npm pack --silent "$name@$version" >/dev/null &&
        echo "$sum  $name-$version.tgz" | sha256sum --check --quiet &&
        tar -xzf "$name-$version.tgz" && mv -T package "$folder/$name-$version") || {
        rm -rf "$work"
        exit 1
    }
    rm -rf "$work"
}

folder=$1
mkdir -p "$folder"
fetch tree-sitter 0.25.1 07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3
fetch tree-sitter-cuda 0.21.1 53b5c000d5a61618a2ec614adcd94cfd9d5a2e8f6cf61258b623a130507542a4
