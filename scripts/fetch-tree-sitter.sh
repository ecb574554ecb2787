#!/bin/sh
# Unpacks the pinned tree-sitter runtime and its CUDA and TOML grammars into the folder $1.
# Debian's runtime is too old for the grammars, so all come from their makers' npm packages.
set -eu

fetch() {
    package=$1 version=$2 sum=$3
    name=${package#*/}
    [ -d "$folder/$name-$version" ] && return
    echo "fetching $name $version"
    work=$(mktemp -d "$folder/fetch.XXXXXX")
    (cd "$work" && archive=$(npm pack --silent "$package@$version") &&
        echo "$sum  $archive" | sha256sum --check --quiet &&
        tar -xzf "$archive" && mv -T package "$folder/$name-$version") || {
        rm -rf "$work"
        exit 1
    }
    rm -rf "$work"
}

folder=$1
mkdir -p "$folder"
fetch tree-sitter 0.25.1 07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3
fetch tree-sitter-cuda 0.21.1 53b5c000d5a61618a2ec614adcd94cfd9d5a2e8f6cf61258b623a130507542a4
fetch @tree-sitter-grammars/tree-sitter-toml 0.7.0 b3a7834caf2e5266d09fc5df0b166a665412b9688b86ac02ab172c48bdab7e13
