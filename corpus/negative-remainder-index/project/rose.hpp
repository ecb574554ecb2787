#ifndef ROSE_HPP
#define ROSE_HPP

#include <vector>

/// Wind energy gathered by compass sector.
class WindRose
{
  public:
    explicit WindRose(int sectors) : energy(sectors, 0.0f) {}

    int sectorOf(int bearing) const
    {
        const int degrees = bearing % 360;
        return degrees * sectors() / 360;
    }

    void add(int sector, float speed) { energy.at(sector) += 0.5f * airDensity * speed * speed * speed; }

    int sectors() const { return static_cast<int>(energy.size()); }
    const float *data() const { return energy.data(); }

  private:
    static constexpr float airDensity = 1.225f;
    std::vector<float> energy;
};

#endif
