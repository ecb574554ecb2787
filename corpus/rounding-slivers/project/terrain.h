#pragma once
#include <vector>

struct Point { float x, y; };
struct Face { int a, b, c; };

struct Mesh {
  std::vector<Point> points;
  std::vector<Face> faces;
  int collapsed = 0;
};

// A jittered grid of side x side points with counter-clockwise faces.
Mesh make_terrain(int side);

// Collapses one edge of every stride-th face, as the decimator would.
void decimate(Mesh& mesh, int stride);
