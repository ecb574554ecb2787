import cupy as cp

_face_normals = cp.RawKernel(r"""
extern "C" __global__ void face_normals(const float* vertices, const int* faces, float* normals, int count)
{
    int f = blockIdx.x * blockDim.x + threadIdx.x;
    if (f >= count) return;
    const float* a = vertices + 3 * faces[3 * f];
    const float* b = vertices + 3 * faces[3 * f + 1];
    const float* c = vertices + 3 * faces[3 * f + 2];
    float ux = b[0] - a[0], uy = b[1] - a[1], uz = b[2] - a[2];
    float vx = c[0] - a[0], vy = c[1] - a[1], vz = c[2] - a[2];
    float nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    float scale = rsqrtf(nx * nx + ny * ny + nz * nz);
    normals[3 * f] = nx * scale;
    normals[3 * f + 1] = ny * scale;
    normals[3 * f + 2] = nz * scale;
}
""", "face_normals")

_scatter = cp.RawKernel(r"""
extern "C" __global__ void scatter_to_vertices(const float* normals, const int* faces, float* sums, int count)
{
    int f = blockIdx.x * blockDim.x + threadIdx.x;
    if (f >= count) return;
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            atomicAdd(sums + 3 * faces[3 * f + corner] + axis, normals[3 * f + axis]);
}
""", "scatter_to_vertices")

half_lambert = cp.ElementwiseKernel(
    "float32 cosine, float32 albedo", "float32 shade",
    "float wrapped = 0.5f * cosine + 0.5f; shade = albedo * wrapped * wrapped;", "half_lambert")


def vertex_normals(vertices, faces):
    count = faces.shape[0]
    grid, block = ((count + 127) // 128,), (128,)
    normals = cp.empty((count, 3), cp.float32)
    _face_normals(grid, block, (vertices, faces, normals, cp.int32(count)))
    sums = cp.zeros_like(vertices)
    _scatter(grid, block, (normals, faces, sums, cp.int32(count)))
    return sums / cp.sqrt((sums * sums).sum(axis=1, keepdims=True) + 1e-12)
