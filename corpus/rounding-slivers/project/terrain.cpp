#include "terrain.h"

#include <random>

Mesh make_terrain(int side) {
  std::mt19937 rng(2024);
  auto jitter = [&] { return (rng() % 2001) * 1e-4f - 0.1f; };
  Mesh mesh;
  for (int row = 0; row < side; ++row)
    for (int col = 0; col < side; ++col) mesh.points.push_back({col + jitter(), row + jitter()});
  for (int row = 0; row + 1 < side; ++row) {
    for (int col = 0; col + 1 < side; ++col) {
      const int corner = row * side + col;
      mesh.faces.push_back({corner, corner + 1, corner + side + 1});
      mesh.faces.push_back({corner, corner + side + 1, corner + side});
    }
  }
  return mesh;
}

void decimate(Mesh& mesh, int stride) {
  for (size_t f = 0; f < mesh.faces.size(); f += stride) {
    mesh.faces[f].c = mesh.faces[f].b;
    ++mesh.collapsed;
  }
}
