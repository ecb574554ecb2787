import torch
import triton
import triton.language as tl


@triton.jit
def steps_to_one(starts, steps):
    index = tl.program_id(0)
    n = tl.load(starts + index)
    count = 0
    while n != 1:
        n = tl.where(n % 2 == 0, n // 2, 3 * n + 1)
        count += 1
    tl.store(steps + index, count)


starts = torch.tensor([27, 97, 871, 159487, 6171, 703], dtype=torch.int32, device="cuda")
steps = torch.empty_like(starts)
steps_to_one[(len(starts),)](starts, steps, num_warps=1)
print("longest", steps.max().item())
