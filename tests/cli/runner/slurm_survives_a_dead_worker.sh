#!/bin/bash
# On Slurm the reproducer is the same as here, although a worker is killed half-way,
# and the allocation is released however cured ends.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/elsewhere.sh"

PATH=$PATH:/usr/sbin
for program in slurmctld slurmd srun; do
    command -v $program >/dev/null || skip "no $program"
done
[ "$(id -u)" = 0 ] || skip "slurmd needs root"
mkdir state spool
export SLURM_CONF=$WORK/slurm.conf
unset SLURM_JOB_ID
cat >slurm.conf <<CONFIG
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation=$WORK/state
SlurmdSpoolDir=$WORK/spool
SlurmctldPidFile=$WORK/slurmctld.pid
SlurmdPidFile=$WORK/slurmd.pid
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
CONFIG
slurmctld -D >slurmctld.log 2>&1 &
SERVERS+=($!)
slurmd -D -N node >slurmd.log 2>&1 &
SERVERS+=($!)
is_idle() { kill -0 "${SERVERS[@]}" && [ "$(sinfo -h -o %t)" = idle ]; }
eventually is_idle || skip "Slurm cannot start: $(tail -n 1 slurmd.log)"

# The first worker is killed, with any other of that moment, just as it is given its third candidate.
srun=$(command -v srun)
cat >bin/srun <<WRAPPER
#!/bin/bash
[ "\$1" != --version ] && mkdir "$WORK/killed" 2>/dev/null || exec "$srun" "\$@"
exec "$srun" "\$@" < <(sed -u 4q; squeue -h -s -o %i | xargs scancel --signal=KILL)
WRAPPER
chmod +x bin/srun
PATH=$WORK/bin:$PATH

mkdir tmp
export TMPDIR=$WORK/tmp
reduce here
reduce there --slurm --stats
has log '^ +retry '
same_reproducer here there
equal "$(field there/result.json origin.line)" 5
eventually is_empty squeue -h || fail "the allocation is still held"

"$CURED" check --gpu=sm_90 --slurm=--ntasks=1 -- sh -c "touch '$WORK/running'; sleep 600" >log 2>&1 &
cured=$!
eventually test -e running || fail "the command never ran"
kill -9 $cured
eventually is_empty squeue -h || fail "the allocation outlives cured"

expect 125 "$CURED" check --slurm=--partition=nowhere project
has log 'Slurm gave no allocation'
has log 'invalid partition'
