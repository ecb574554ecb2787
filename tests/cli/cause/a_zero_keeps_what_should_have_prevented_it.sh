#!/bin/bash
# Any cut can make a zero or a null pointer. The fix mends only the project's, and only if the numbers around it are still there.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# reduce NAME EDIT ENDING: the project comes from the input, and the edit is its fix.
reduce() {
    mkdir "$1"
    cat >"$1/main.$3"
    expect 0 "$CURED" --gpu="$GPU" --build="nvcc main.$3 -o app" --run=./app -o "$1-out" "$1"
    sed -i -E "$2" "$1-out"/repro/main.c*
    expect 1 "$CURED" verify --gpu="$GPU" "$1-out"
    has log 'it passes'
}

# The zero is born five steps before the launch.
reduce far 's|/ 1000 \* (\w+)|* \1 / 1000|' cu <<'END'
__global__ void filter() {}
int main(int count, char **) {
    int rate = 499 + count, ms = 64;
    int window = rate / 1000 * ms;
    int samples = window * 4;
    int padded = (samples + 15) / 16 * 16;
    int threads = padded * 2;
    int blocks = (threads + 63) / 64;
    filter<<<blocks, 64>>>();
    return cudaGetLastError();
}
END

# The memory goes to a copy.
reduce copied 's|Layer copy|Layer \&copy|' cpp <<'END'
#include <cuda_runtime.h>
struct Layer { int width; float *weights; } layer = {8, nullptr};
float *floats(int count) {
    float *data;
    cudaMalloc(&data, count * sizeof(float));
    return data;
}
int main() {
    Layer copy = layer;
    copy.weights = floats(copy.width);
    return cudaMemset(layer.weights, 0, 4);
}
END

# The method does not override, and so no room is asked for.
reduce hidden 's|room\(int batch\) \{|room(int batch) const {|' cpp <<'END'
#include <cuda_runtime.h>
struct Layer { virtual int room(int batch) const { return 0; } };
struct Softmax : Layer { int room(int batch) { return batch * 4; } };
struct Engine {
    Layer *layer;
    int batch;
    void *scratch;
    void build() {
        int bytes = layer->room(batch);
        if (bytes > 0) cudaMalloc(&scratch, bytes);
    }
};
int main() {
    Engine engine = {new Softmax, 2, nullptr};
    engine.build();
    return cudaMemset(engine.scratch, 0, 4);
}
END

# The parameter was moved on in an earlier call, and the table is one short.
reduce table 's|"Asn"$|"Asn",|; s|"Asn" "|"Asn", "|' cpp <<'END'
const char *names[4] = {"Ala", "Arg", "Asn" "Asp"};
int length(const char *name) {
    int count = 0;
    while (*name) count++, name++;
    return count;
}
int main() {
    int sum = 0;
    for (int i = 0; i < 4; i++) sum += length(names[i]);
    return !sum;
}
END
