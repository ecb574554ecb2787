#include <cmath>
#include "painter.h"

// A rippled wall, 8 m by 4 m, about 10 m from the start of the drive.
static std::vector<float3> scan_facade(int columns, int rows) {
  std::vector<float3> cloud;
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < columns; ++c) {
      float x = 8.f * c / (columns - 1) - 4.f, y = 4.f * r / (rows - 1) - 2.f;
      cloud.push_back({x, y, 10.f + 0.2f * std::sin(3.f * x)});
    }
  return cloud;
}

static std::vector<float4> take_photo(const Camera &camera) {
  std::vector<float4> photo;
  for (int v = 0; v < camera.height; ++v)
    for (int u = 0; u < camera.width; ++u) {
      float brick = (u / 16 + v / 8) % 2 ? 0.8f : 0.5f;
      photo.push_back({brick, 0.4f * brick, float(v) / camera.height, 1.f});
    }
  return photo;
}

int main() {
  Painter painter(scan_facade(200, 100));
  for (int view = 0; view < 6; ++view) {
    Camera camera{320, 240, 250.f, {0.1f * view, 0.f, 0.9f * view}};
    DeviceArray<float4> photo(take_photo(camera));
    painter.add_view(camera, photo, 1.f + 0.02f * view);
    std::printf("view %d added\n", view);
  }
  std::vector<float4> colours = painter.colours();
  double red = 0, views = 0;
  for (const float4 &colour : colours) {
    red += colour.x;
    views += colour.w;
  }
  std::printf("%zu points, mean red %.3f, %.2f views each\n", colours.size(), red / colours.size(),
              views / colours.size());
}
