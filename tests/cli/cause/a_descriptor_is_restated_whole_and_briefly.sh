#!/bin/bash
# A template fills the descriptor, and one of its fields is bad. The others must stay, or the fix would not mend it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

cat >sampler.cu <<'END'
template <class T> struct Image {
    T *data;
    size_t pitch;
    int columns, rows;
    Image(int columns, int rows) : pitch(columns * sizeof(T)), columns(columns), rows(rows) {
        cudaMalloc(&data, pitch * rows);
    }
};
template <class T> int bind(const Image<T> &image) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = image.data;
    resource.res.pitch2D.desc = cudaCreateChannelDesc<T>();
    resource.res.pitch2D.width = image.columns;
    resource.res.pitch2D.height = image.rows;
    resource.res.pitch2D.pitchInBytes = image.pitch;
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
}
int main(int argc, char **) { return bind(Image<float>(19 + argc, 15)); }
END
expect 0 "$CURED" --gpu="$GPU" -j1 --trace=trace -o out sampler.cu
has trace '"restated-cause".*"same"'
lacks trace undecided
has out/repro 'cudaMalloc\(&pitch2D.devPtr'
has out/repro 'pitch2D.desc = cudaCreateChannelDesc<float>'
has out/repro 'pitchInBytes = columns \* sizeof'
