#pragma once
#include <vector>

struct Vertex {
  float x, y, z;
};

struct Mesh {
  Vertex *vertices;
  int count;
};

// The result, and all that it points to, lies on the GPU.
Mesh *upload_mesh(const std::vector<Vertex> &vertices);
void raise_mesh(Mesh *mesh, int count, float height);
