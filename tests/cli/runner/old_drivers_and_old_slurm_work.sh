#!/bin/bash
# With stand-ins for ssh, nvidia-smi and Slurm's commands: a GPU that cannot be asked for in the usual way never
# gives way to the model, and an old Slurm gets one step a node.
. "$(dirname "$0")/../../lib.sh"

mkdir bin
PATH=$WORK/bin:$PATH
# stand_in NAME: its script is the standard input.
stand_in() { cat <(echo '#!/bin/bash') - >"bin/$1" && chmod +x "bin/$1"; }

stand_in nvidia-smi <<'SCRIPT'
[[ $1 != *compute_cap* ]] || { echo 'Field "compute_cap" is not a valid field to query.'; exit 2; }
echo "0, 470.82.01, $PRODUCT"
SCRIPT
stand_in ssh <<'SCRIPT'
exec sh -c "${!#}"
SCRIPT
expect 125 env PRODUCT='Quadro K2200' "$CURED" check --remote=board -- true
has log 'driver 470.82.01 does not tell the compute capability of the Quadro K2200'

stand_in scontrol <<<'echo node'
stand_in srun <<'SCRIPT'
[ "$1" != --version ] || exec echo slurm 21.08.5
[ -z "$SLURM_GPUS" ] && [ -z "$BROKEN" ] || { echo 'srun: error: Invalid generic resource' >&2; exit 1; }
while [[ $1 = -* ]]; do shift; done
[ "$2" != worker ] || echo started >>"$STEPS"
exec "$@"
SCRIPT
export SLURM_JOB_ID=1 SLURM_JOB_NODELIST=node SLURM_GPUS=8 STEPS=$WORK/steps
expect 125 env BROKEN=1 "$CURED" check --slurm -- true
has log 'Invalid generic resource'

mkdir project
printf 'int spare;\nint other;\nint main() { int unused = 1; spare++; other++; __builtin_trap(); }\n' >project/main.c
expect 0 "$CURED" --slurm --gpu=sm_90 -j3 --build='gcc main.c -o app' -o out project
equal "$(wc -l <steps)" 1
