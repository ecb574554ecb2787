import torch
import triton
import triton.language as tl

WIDTH = 64


@triton.jit
def masked_softmax(scores, lengths, weights, WIDTH: tl.constexpr):
    row = tl.program_id(0)
    columns = tl.arange(0, WIDTH)
    length = tl.load(lengths + row)
    x = tl.load(scores + row * WIDTH + columns, mask=columns < length, other=float("-inf")).to(tl.float32)
    e = tl.exp(x - tl.max(x, axis=0))
    tl.store(weights + row * WIDTH + columns, e / tl.sum(e, axis=0))


torch.manual_seed(0)
lengths = torch.tensor([40, 64, 9, 0, 17, 33], dtype=torch.int32, device="cuda")
raw = torch.randn(len(lengths), WIDTH, device="cuda")
scores = torch.where(raw > 0, raw.sqrt(), raw).bfloat16()
weights = torch.empty_like(scores)
masked_softmax[(len(lengths),)](scores, lengths, weights, WIDTH)
print("loss", (weights.float() * raw).sum().item())
