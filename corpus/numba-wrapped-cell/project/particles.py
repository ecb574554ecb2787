import numpy as np

np.row_stack = np.vstack  # numba-cuda still uses this name, which NumPy 2.5 has dropped
from numba import cuda

CELLS, COUNT = 64, 20000


@cuda.jit
def drift(position, velocity, step):
    i = cuda.grid(1)
    if i < position.shape[0]:
        for axis in range(2):
            position[i, axis] += velocity[i, axis] * step


@cuda.jit
def deposit(position, charge, density):
    i = cuda.grid(1)
    if i >= position.shape[0]:
        return
    column = int(position[i, 0] * CELLS)
    row = int(position[i, 1] * CELLS)
    cuda.atomic.add(density, (row, column), charge[i])


random = np.random.default_rng(4)
position = cuda.to_device(random.uniform(0.2, 0.8, (COUNT, 2)).astype(np.float32))
speeds = random.normal(0, 0.01, (COUNT, 2)).astype(np.float32)
charge = cuda.to_device(random.uniform(1, 2, COUNT).astype(np.float32))
for step in range(6):
    if step == 4:
        speeds[12345, 1] = 3e7
    density = cuda.to_device(np.zeros((CELLS, CELLS), np.float32))
    drift[(COUNT + 127) // 128, 128](position, cuda.to_device(speeds), np.float32(0.1))
    deposit[(COUNT + 127) // 128, 128](position, charge, density)
    print(step, density.copy_to_host().max())
