#!/bin/bash
# The expressions behind a bad value are written out under their own names, and what lies beyond them is a number.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# The condition of a throw overflows; the number comes from the command line, through a template's constructor.
mkdir overflow
cat >overflow/a.cpp <<'END'
#include <cstdlib>
#include <stdexcept>
struct Options { int elements = 1; unsigned long memory = 1ul << 36; };
template <class T> struct Arrays {
    Arrays(const int count, const Options &options) {
        if (options.memory < 3 * count * sizeof(T)) throw std::runtime_error("no room");
    }
};
int main(int argc, char **argv) {
    Options options;
    for (int i = 1; i < argc; i++) options.elements = atoi(argv[i]);
    Arrays<double> arrays(options.elements, options);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='g++ a.cpp -o app' --run='./app 1073741824' -o thrown overflow
has thrown/repro 'memory < 3 \* count \* sizeof\(double\)'
has thrown/repro 'int (elements|count) = 1073741824;'
lacks thrown/repro 'atoi|struct|argv'
has thrown/report.md 'the last steps behind its bad values.*may have been cut away'

# A size that comes through 300 functions keeps its last three steps, and costs no more candidates for the rest.
mkdir chain
{
    echo '#include <cstdio>'
    echo 'int f0(int x) { return x + 1; }'
    for n in $(seq 299); do echo "int f$n(int x) { int y = f$((n - 1))(x); return y + 1; }"; done
    cat <<'END'
int main() {
    static char host[65536];
    void *device;
    cudaMalloc(&device, 299);
    cudaError_t error = cudaMemcpy(device, host, f299(0), cudaMemcpyHostToDevice);
    puts(cudaGetErrorString(error));
    return error != cudaSuccess;
}
END
} >chain/a.cu
expect 0 "$CURED" --gpu="$GPU" -j1 -o copied chain
equal "$(field copied/result.json status)" minimal
has copied/repro '= 297;'
has copied/repro 'cudaMalloc\(&device, 299\)'
equal "$(cat copied/repro/*.cu | grep -o '+ 1' | wc -l)" 3
at_most "$(field copied/result.json candidates.built)" 25

# An offset goes wrong in the first turn of a loop, and the copy fails in the last. The pointer comes out of a table.
mkdir planes
cat >planes/a.cu <<'END'
#include <cstdio>
#include <map>
int main() {
    std::map<int, char *> buffers;
    char *image;
    cudaMalloc(&image, 110);
    buffers[0] = image;
    int widths[] = {50, 32, 28};
    size_t offset = 0;
    for (int width : widths) {
        int padded = (width + 3) / 4 * 4;
        if (cudaMemset(buffers.at(0) + offset, 0, width)) return puts("invalid argument");
        offset += padded;
    }
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 -o offsets planes
lacks offsets/repro 'std::map|for \('
sed -i -E 's,\((width\w*) \+ 3\) / 4 \* 4,\1,' offsets/repro/*.cu
expect 1 "$CURED" verify --gpu="$GPU" offsets

# A symbol that is too small keeps its size.
cat >symbol.cu <<'END'
constexpr int most_taps = 7;
__constant__ float weights[most_taps];
int main(int argc, char **) {
    static float host[64];
    return cudaMemcpyToSymbol(weights, host, (8 + argc) * sizeof(float));
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 -o taps symbol.cu
has taps/repro 'most_taps = 7;'
has taps/repro 'weights\[most_taps\]'
