#include <cstdio>

#include "mesh.h"

static std::vector<Vertex> flat_grid(int cells) {
  std::vector<Vertex> vertices;
  for (int y = 0; y <= cells; ++y)
    for (int x = 0; x <= cells; ++x) vertices.push_back({float(x), float(y), 0.0f});
  return vertices;
}

int main() {
  const std::vector<Vertex> vertices = flat_grid(16);
  std::fprintf(stderr, "uploading %zu vertices\n", vertices.size());
  Mesh *mesh = upload_mesh(vertices);
  raise_mesh(mesh, vertices.size(), 0.5f);
  std::printf("mesh raised\n");
  return 0;
}
