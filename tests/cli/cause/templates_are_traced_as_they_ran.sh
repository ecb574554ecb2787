#!/bin/bash
# The size has the wrong template parameter. It is worked out in a constructor's initialisers, the pointer passes
# through an owner, and each template has more instances than are worth a try.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

cat >graph.cu <<'END'
template <class T> struct Owner {
    void *raw;
    T *get() const { return static_cast<T *>(raw); }
};
template <class T> Owner<T> allocate(size_t bytes) {
    void *memory = nullptr;
    cudaMalloc(&memory, bytes);
    return {memory};
}
template <class Item> int upload(const Owner<Item> &to, size_t count) {
    static Item host[512];
    return cudaMemcpy(to.get(), host, count * sizeof(Item), cudaMemcpyHostToDevice);
}
template <class Index, class Weight> struct Graph {
    explicit Graph(size_t edges)
        : sources(allocate<Index>(edges * sizeof(Index) + 4)),
          weights(allocate<Weight>(edges * sizeof(Index))),
          flags(allocate<char>(edges)) {}
    Owner<Index> sources;
    Owner<Weight> weights;
    Owner<char> flags;
};
template <class Index, class Weight> int load(size_t edges) {
    Graph<Index, Weight> graph(edges);
    return upload(graph.flags, edges) || upload(graph.sources, edges) || upload(graph.weights, edges);
}
int main(int argc, char **) {
    return load<int, short>(argc) || load<long, float>(argc) || load<unsigned, int>(argc) ||
           load<int, double>(299 + argc);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 -o out graph.cu
lacks out/repro 'template|struct'
has out/repro 'edges \* sizeof\((int|Index)\)'
has out/repro '(sizeof\(|Item = )double'
at_most "$(field out/result.json candidates.built)" 25
