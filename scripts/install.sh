#!/bin/sh
# install.sh BUILD PREFIX: copies a built cured. It finds its parts relative to itself, so any prefix will do.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
build=$1 prefix=$2

install_document() {
    [ ! -e "$root/$1" ] || install -D -m 644 "$root/$1" "$prefix/share/$2"
}

install -D "$build/bin/cured" "$prefix/bin/cured"
mkdir -p "$prefix/lib/cured"
cp -RP --remove-destination "$build/lib/cured/." "$prefix/lib/cured"
install_document LICENSE doc/cured/LICENSE
install_document docs/cured.1 man/man1/cured.1
install_document completions/cured.bash bash-completion/completions/cured
install_document completions/cured.zsh zsh/site-functions/_cured
