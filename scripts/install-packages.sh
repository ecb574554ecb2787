#!/bin/sh
# install-packages.sh GROUP...: installs what the groups need and this Debian or Ubuntu lacks, and says so.
# With nothing missing it is silent, and needs neither root nor a network.
set -eu

# PACKAGE:COMMAND is not needed where the command is in PATH. LIBCLANG, CLANG and LINTER-* stand for the
# version that choose() picks.
packages_of() {
    case $1 in
    build) echo build-essential:g++ cmake:cmake pkg-config:pkg-config npm:npm ca-certificates LIBCLANG \
        libjansson-dev libxxhash-dev libpcre2-dev libarchive-dev libsqlite3-dev libdw-dev libelf-dev \
        libzstd-dev liblz4-dev libcmocka-dev ;;
    test) echo python3:python3 git:git patch:patch ninja-build:ninja ccache:ccache CLANG bubblewrap:bwrap \
        openssh-client:ssh openssh-server slurmctld slurmd slurm-client:srun libgtest-dev catch2 doctest-dev ;;
    fuzz) echo clang libclang-rt-dev ;;
    aarch64) echo g++-aarch64-linux-gnu qemu-user:qemu-aarch64 ;;
    lint) echo python3:python3 flake8:flake8 mypy:mypy shellcheck:shellcheck LINTER-format LINTER-tidy ;;
    dist) echo patchelf:patchelf xz-utils:xz python3:python3 ;;
    bench) echo python3:python3 patch:patch ;;
    cvise) echo cvise:cvise CLANG ;;
    *) echo "install-packages.sh: no group '$1'; packages_of() lists them" >&2 && exit 2 ;;
    esac
}

clang_versions='22 21 20 19 18 17 16'
# Other versions format and warn differently.
linter_version=14

have_command() { command -v "$1" >/dev/null; }
have_package() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

each_version() {
    for version in $clang_versions; do
        echo "$1$version$2"
    done
}

# The packages that would each meet the need, the best first.
choices_for() {
    case $1 in
    LIBCLANG) each_version libclang- -dev ;;
    CLANG) each_version clang- '' ;;
    LINTER-*) echo "clang-${1#LINTER-}-$linter_version clang-${1#LINTER-}" ;;
    *) echo "${1%%:*}" ;;
    esac
}

is_met() {
    case $1 in *:*) have_command "${1#*:}" && return ;; esac
    for package in $(choices_for "$1"); do
        have_package "$package" && return
    done
    return 1
}

choose() {
    for package in $(choices_for "$1"); do
        if LC_ALL=C apt-cache policy "$package" | grep -q 'Candidate: [0-9]'; then
            echo "$package"
            return
        fi
    done
    echo "install-packages.sh: apt offers none of: $(choices_for "$1" | xargs)" >&2
    case $1 in *CLANG) echo "  add the repository that https://apt.llvm.org describes, and try again" >&2 ;; esac
    return 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# The tests start servers of their own on loopback, so those of the system must neither start nor be enabled.
install_without_services() {
    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        trap 'as_root rm -f $policy' EXIT
        trap 'exit 130' INT TERM HUP
        printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
        as_root chmod 755 $policy
    fi
    new_servers=
    for server in openssh-server:ssh.service openssh-server:ssh.socket slurmctld:slurmctld.service \
        slurmd:slurmd.service munge:munge.service; do
        have_package "${server%%:*}" || new_servers="$new_servers $server"
    done
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
    for server in $new_servers; do
        if have_package "${server%%:*}" && have_command systemctl; then
            as_root systemctl --quiet disable "${server#*:}" ||
                echo "install-packages.sh: could not disable ${server#*:}" >&2
        fi
    done
}

if ! have_command apt-get; then
    echo "This is not Debian or Ubuntu, so nothing is installed; docs/installing.md lists what is needed."
    exit 0
fi

missing=
for group in "$@"; do
    needs=$(packages_of "$group")
    for need in $needs; do
        is_met "$need" || missing="$missing $need"
    done
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" != 0 ] && ! have_command sudo; then
    echo "install-packages.sh: packages are missing, and there is no sudo" >&2
    echo "  run this as root: sh $0 $*" >&2
    exit 1
fi
echo "Some packages are missing; updating apt's lists."
as_root apt-get update -qq || echo "install-packages.sh: apt-get update failed; using the lists as they are" >&2
set --
for need in $missing; do
    package=$(choose "$need")
    set -- "$@" "$package"
done
echo "Installing: $*"
install_without_services "$@"
