#include <cstdio>
#include <cstdlib>

#include "terrain.h"

#define GPU(x) if (cudaError_t err = (x)) { std::printf("%s: %s\n", #x, cudaGetErrorName(err)); std::exit(3); }

enum Winding { kClockwise, kDegenerate, kCounterClockwise, kWindings };

__device__ Point operator-(Point p, Point q) { return {p.x - q.x, p.y - q.y}; }

__device__ float cross(Point u, Point v) {
  return u.x * v.y - u.y * v.x;
}

__device__ float length(Point u) { return hypotf(u.x, u.y); }

__global__ void recenter(Point* points, int n, Point origin) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) points[i] = points[i] - origin;
}

__global__ void classify(const Point* points, const Face* faces, int n, int* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Face f = faces[i];
  const float turn = cross(points[f.b] - points[f.a], points[f.c] - points[f.a]);
  atomicAdd(&counts[turn > 0 ? kCounterClockwise : turn < 0 ? kClockwise : kDegenerate], 1);
}

__global__ void count_long_edges(const Point* points, const Face* faces, int n, float limit, int* count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Point a = points[faces[i].a], b = points[faces[i].b], c = points[faces[i].c];
  if (fmaxf(length(b - a), fmaxf(length(c - b), length(a - c))) > limit) atomicAdd(count, 1);
}

template <typename T>
T* to_device(const std::vector<T>& host) {
  T* device;
  GPU(cudaMalloc(&device, host.size() * sizeof(T)));
  GPU(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

static int blocks(int n) { return (n + 127) / 128; }

int main() {
  const int side = 40;
  Mesh mesh = make_terrain(side);
  decimate(mesh, 17);
  const int num_points = mesh.points.size(), num_faces = mesh.faces.size();

  std::vector<int> counts(kWindings + 1);
  Point* points = to_device(mesh.points);
  Face* faces = to_device(mesh.faces);
  int* tally = to_device(counts);

  recenter<<<blocks(num_points), 128>>>(points, num_points, {side / 2.f, side / 2.f});
  classify<<<blocks(num_faces), 128>>>(points, faces, num_faces, tally);
  count_long_edges<<<blocks(num_faces), 128>>>(points, faces, num_faces, 1.55f, tally + kWindings);
  GPU(cudaMemcpy(counts.data(), tally, counts.size() * sizeof(int), cudaMemcpyDeviceToHost));

  std::printf("%d faces, %d with a long edge\n", num_faces, counts[kWindings]);
  if (counts[kClockwise] != 0 || counts[kDegenerate] != mesh.collapsed) {
    std::printf("bad mesh: %d flipped, %d degenerate (expected 0 and %d)\n", counts[kClockwise], counts[kDegenerate],
                mesh.collapsed);
    return 1;
  }
  std::puts("mesh is consistent");
  return 0;
}
