#pragma once
#include <cuda_runtime.h>

#include <memory>
#include <string>
#include <vector>

struct Mesh {
  std::string name;
  std::vector<float3> vertices;
  float3 *device_vertices = nullptr;
};

class Scene {
 public:
  ~Scene();
  // Uploads the mesh and takes it over. Returns its index.
  int add(std::unique_ptr<Mesh> mesh);
  void lift(int index, float height);
  const Mesh &mesh(int index) const { return *meshes_[index]; }

 private:
  std::vector<std::unique_ptr<Mesh>> meshes_;
};
