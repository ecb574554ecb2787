#!/bin/bash
# Each experiment gets a line, and a cause is named only where an experiment ties it to the result.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/played_gpu.sh"

check() { expect "${1:-1}" "$CURED" check --build="$PLAYED_NVCC main.cu -o app" "${@:2}" project; }
cp -r "$ROOT/tests/projects/two-stages" project

play_gpu 6
check
has log 'kernel +finish'
has log 'racecheck: finds nothing'
has log 'no optimisation and precise arithmetic: fails in the same way'
lacks log Xptxas
has log 'why +No experiment explains it'

played_race scan
touch played/slow-initcheck
check
rm played/slow-initcheck
has log 'initcheck: cannot tell here'
has log 'why +A race, .* in scan at main.cu:4 and at main.cu:5'
lacks log 'no optimisation'
sed -i 's/Error:/Warning:/' played/racecheck
check
has log 'why +No experiment explains it'
played_race tidy
check
has log 'racecheck: Race .* in tidy .*not known to be behind the wrong value'
has log 'why +No experiment explains it'
# Where no line complains, any kernel may have failed a check.
sed -i 's/mismatch/result/' project/main.cu
check
has log 'why +A race, .* in tidy'
cp "$ROOT/tests/projects/two-stages/main.cu" project

play_gpu 'variable("CURED_FILL") == 0 ? 7 : 6'
check
has log 'why +A read of memory that nothing wrote'

play_gpu 'variable("CUDA_LAUNCH_BLOCKING") == 1 ? 7 : 6'
check 1 --json
has log '"explanation": "A missing dependency between streams'
has log '"CUDA_LAUNCH_BLOCKING=1: passes"'

# Flags change the timing too, so they prove nothing of a result that varies.
play_gpu 'built("-O 0 ") ? 7 : 8 + (int)(__builtin_ia32_rdtsc() % 9973)'
check
has log 'why +The result does not repeat'

play_gpu 'built("-fmad false") ? 7 : 6'
check
has log 'why +Rounding'

play_gpu 'built("-O 0 ") || built("-O 1 ") || built(" -g ") ? 7 : 6'
check
has log 'why +The result changes when ptxas optimises, from -O2 on. That is probably a miscompile by ptxas'

# Without a check, only a difference that nothing else explains is a failure, and only on request.
sed -i 's/got != 7/true/; s/return 1;//' project/main.cu
check 0
check 1 --error=wrong-result
has log 'probably a miscompile by ptxas'
play_gpu 'built("-fmad false") || built("-O 0 ") ? 7 : 6'
check 0 --error=wrong-result

# An assertion that rejects a download tells of a wrong result, unless its signal is asked for.
cp "$ROOT/tests/projects/two-stages/main.cu" project
sed -i '1s/^/#include <cassert>\n/; s/if (got != 7)/assert(got == 7); &/' project/main.cu
play_gpu 'variable("CUDA_LAUNCH_BLOCKING") == 1 ? 7 : 6'
check 1 --json
has log '"error": "wrong-result"'
has log '"explanation": "A missing dependency between streams'
check 1 --json --error=signal
has log '"error": "signal"'
