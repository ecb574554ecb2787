#!/bin/bash
# An experiment that passes becomes the control, and a sanitizer's finding the failure, also after a resume.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/played_gpu.sh"

cp -r "$ROOT/tests/projects/two-stages" project
reduce=("$CURED" --build="$PLAYED_NVCC main.cu -o app" project)

play_gpu 'built("-O 0 ") || built(" -g ") ? 7 : 6'
stop_before_any_cut miscompiled "${reduce[@]}"
has miscompiled/repro/repro.sh 'Xptxas -O0'
expect 0 "$CURED" resume miscompiled
has miscompiled/repro/repro.sh 'Xptxas -O0'
lacks miscompiled/repro/main.cu 'tidy|tile'
has miscompiled/repro/main.cu 'printf.*got'
has miscompiled/report.md 'Why the original project .* from -O1 on'
has miscompiled/report.md 'it passes under the control'
expect 0 "$CURED" verify miscompiled

play_gpu 'variable("CUDA_LAUNCH_BLOCKING") == 1 ? 7 : 6'
stop_before_any_cut unordered "${reduce[@]}"
has unordered/repro/repro.sh 'CUDA_LAUNCH_BLOCKING=1 ./app'
has unordered/report.md 'Kept whole.*the kernel'

play_gpu 6
played_race scan
stop_before_any_cut racy "${reduce[@]}" --error=wrong-result
expect 0 "$CURED" resume racy --max-time=1
equal "$(field racy/result.json error) $(field racy/result.json origin.kernel)" 'race scan'
has racy/repro/repro.sh racecheck
has racy/report.md 'Why the original project .* A race'
expect 0 "$CURED" verify racy

# So does an assertion that rejects a download. It would end the program before the result is compared.
sed -i '1s/^/#include <cassert>\n/; s/if (got != 7)/assert(got == 7); &/' project/main.cu
play_gpu 'built("-O 0 ") || built(" -g ") ? 7 : 6'
expect 0 "${reduce[@]}" -o asserted
equal "$(field asserted/result.json error) $(field asserted/result.json status)" 'wrong-result minimal'
has asserted/repro/main.cu 'printf."=> %d.n", got'
lacks asserted/repro/main.cu assert
has asserted/repro/repro.sh 'Xptxas -O0'
expect 0 "$CURED" verify asserted
