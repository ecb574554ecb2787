# shellcheck shell=bash
# For tests that reduce one small project here and elsewhere, through servers that they start on loopback.

SERVERS=()
stop_servers() {
    for server in "${SERVERS[@]}"; do
        kill "$server" 2>/dev/null || true
        wait "$server" || true
    done
    chmod -R u+w "$WORK"
    rm -rf "$WORK"
}
trap stop_servers EXIT

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# eventually COMMAND...: whether it succeeds within a minute or so.
eventually() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    return 1
}

is_empty() { [ -z "$("$@")" ]; }

mkdir project bin
cat >project/main.cu <<'SOURCE'
__global__ void idle() {}
__global__ void wide() {}
int main() {
    cudaFree(0);
    wide<<<1, 64>>>();
    return cudaGetLastError();
}
SOURCE

# reduce OUT [OPTION]...
reduce() { expect 0 "$CURED" --gpu=sm_87 --build='nvcc -arch=sm_90 main.cu -o app' -j2 -o "$@" project; }

same_reproducer() {
    has "$1/repro" 'wide<<<'
    lacks "$1/repro" idle
    diff -r "$1/repro" "$2/repro" >&2 || fail "$2 has another reproducer than $1"
}
