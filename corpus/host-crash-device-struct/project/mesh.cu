#include <cstdio>
#include <cstdlib>

#include "mesh.h"

static void require(cudaError_t status, const char *step) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s failed: %s\n", step, cudaGetErrorString(status));
  std::exit(1);
}

__global__ void raise_vertices(Mesh *mesh, float height) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < mesh->count) mesh->vertices[i].z += height;
}

Mesh *upload_mesh(const std::vector<Vertex> &vertices) {
  const size_t bytes = vertices.size() * sizeof(Vertex);
  Vertex *copy = nullptr;
  require(cudaMalloc(&copy, bytes), "allocation");
  require(cudaMemcpy(copy, vertices.data(), bytes, cudaMemcpyHostToDevice), "upload");

  Mesh *mesh = nullptr;
  require(cudaMalloc(&mesh, sizeof(Mesh)), "allocation");
  *mesh = Mesh{copy, static_cast<int>(vertices.size())};
  return mesh;
}

void raise_mesh(Mesh *mesh, int count, float height) {
  raise_vertices<<<(count + 127) / 128, 128>>>(mesh, height);
  require(cudaDeviceSynchronize(), "raising");
}
