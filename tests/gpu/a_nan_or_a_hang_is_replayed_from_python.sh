#!/bin/bash
# The launch that makes a NaN, or never ends, leaves Python as a fault does.
. "$(dirname "$0")/../lib.sh"
need_gpu
python3 -c 'import torch, triton' 2>/dev/null || skip "no PyTorch or Triton"

cp "$CORPUS"/triton-{masked-row,endless-steps}/project/*.py .
expect 0 "$CURED" --error=nan -o masked -- python3 attend.py
equal "$(field masked/result.json error) $(field masked/result.json origin.kernel)" 'nan masked_softmax'
has masked/report.md 'born where sub.f32 is given -inf and -inf \(attend.py:14\)'
expect 0 "$CURED" verify masked

printf 'import torch\nx = torch.arange(-1., 3., device="cuda")\nprint((x.log() * 2).sum().item())\n' >logarithm.py
expect 1 "$CURED" check --error=nan -- python3 logarithm.py
has log 'The NaN is made by the launch of .* at logarithm.py:3'
has log 'Element 0 of .* is -1'

expect 0 "$CURED" --error=hang -o endless -- python3 steps.py
has endless/report.md 'does not leave its loop'
has endless/report.md 'while n != 1'
lacks endless/repro/main.cpp '6171'
