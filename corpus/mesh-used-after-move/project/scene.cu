#include "scene.h"

#include <stdexcept>

static void check(cudaError_t e) {
  if (e != cudaSuccess) throw std::runtime_error(cudaGetErrorString(e));
}

__global__ void translate_y(float3 *v, int n, float dy) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i].y += dy;
}

Scene::~Scene() {
  for (auto &m : meshes_) cudaFree(m->device_vertices);
}

int Scene::add(std::unique_ptr<Mesh> mesh) {
  const size_t bytes = mesh->vertices.size() * sizeof(float3);
  check(cudaMalloc(&mesh->device_vertices, bytes));
  check(cudaMemcpy(mesh->device_vertices, mesh->vertices.data(), bytes, cudaMemcpyHostToDevice));
  meshes_.push_back(std::move(mesh));
  return static_cast<int>(meshes_.size()) - 1;
}

void Scene::lift(int index, float height) {
  Mesh &m = *meshes_[index];
  const int n = m.vertices.size();
  translate_y<<<(n + 127) / 128, 128>>>(m.device_vertices, n, height);
  check(cudaDeviceSynchronize());
}
