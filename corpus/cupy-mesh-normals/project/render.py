"""Light a stretched globe and report its mean brightness."""
import math
import sys

import cupy as cp
import numpy as np

from mesh import half_lambert, vertex_normals

RINGS, SECTORS = 24, 48


def globe():
    theta, phi = np.meshgrid(np.linspace(0, np.pi, RINGS + 1), np.arange(SECTORS) * 2 * np.pi / SECTORS, indexing="ij")
    points = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], axis=-1)
    faces = []
    for ring in range(RINGS):
        for sector in range(SECTORS):
            a, b = ring * SECTORS + sector, ring * SECTORS + (sector + 1) % SECTORS
            faces += [(a, a + SECTORS, b), (b, a + SECTORS, b + SECTORS)]
    return points.reshape(-1, 3).astype(np.float32), np.array(faces, np.int32)


def main():
    vertices, faces = map(cp.asarray, globe())
    vertices = vertices * cp.asarray([1.5, 1.5, 1.2], cp.float32) + cp.asarray([0.0, 2.0, -4.0], cp.float32)
    normals = vertex_normals(vertices, faces)
    light = cp.asarray([0.48, 0.6, 0.64], cp.float32)
    shade = half_lambert((normals * light).sum(axis=1), cp.float32(0.8))
    brightness = float((shade / (1 + shade)).mean())
    print(f"{faces.shape[0]} triangles, mean brightness {brightness:.4f}")
    return 0 if math.isfinite(brightness) else 1


if __name__ == "__main__":
    sys.exit(main())
