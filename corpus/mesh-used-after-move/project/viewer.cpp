#include <cstdio>
#include <cstdlib>

#include "scene.h"

static std::unique_ptr<Mesh> make_sheet(const std::string &name, int side) {
  auto mesh = std::make_unique<Mesh>();
  mesh->name = name;
  for (int z = 0; z < side; ++z)
    for (int x = 0; x < side; ++x) mesh->vertices.push_back(make_float3(0.1f * x, 0.f, 0.1f * z));
  return mesh;
}

int main(int argc, char **argv) {
  int side = 16;
  bool stats = false;
  for (int i = 1; i < argc; ++i) {
    const std::string arg = argv[i];
    if (arg == "--stats") stats = true;
    if (arg == "--side" && i + 1 < argc) side = std::atoi(argv[++i]);
  }

  Scene scene;
  scene.add(make_sheet("floor", 4));

  auto cloth = make_sheet("cloth", side);
  const int id = scene.add(std::move(cloth));
  scene.lift(id, 1.5f);
  if (stats) std::printf("cloth: %zu vertices\n", cloth->vertices.size());

  std::puts("scene ready");
  return 0;
}
