#!/bin/sh
# On the remote machine: runs one candidate, and ends it when standard input ends.
# usage: session.sh FOLDER MARK [SUPERVISOR_OPTION]...
#
# Standard input brings scripts, each followed by a line with the mark: one that puts the files in place, one
# that runs the candidate, and then an answer for each call of nvcc. Standard output is the candidate's,
# with messages in it: the mark, words that end with NUL, and the mark again.
parts=$(dirname "$0")/..
export CURED_SESSION="$1" CURED_MARK="$2" PATH="$PATH:/usr/local/cuda/bin"
export CUDA_DEVICE_ORDER=PCI_BUS_ID # as nvidia-smi counts
shift 2

receive() {
    while IFS= read -r line; do
        [ "$line" != "$CURED_MARK" ] || return 0
        printf '%s\n' "$line"
    done >"$CURED_SESSION/$1"
    return 1
}

mkdir -p "$CURED_SESSION/work" "$CURED_SESSION/tmp" &&
    mkfifo "$CURED_SESSION/answered" "$CURED_SESSION/line" &&
    receive place.sh && sh -e "$CURED_SESSION/place.sh" && receive run.sh || exit

# shellcheck disable=SC2016 # for the inner shell
run='ulimit -c 0; (exec sh "$CURED_SESSION/run.sh" 2>&1); printf "%sended\0%s\0%s" "$CURED_MARK" $? "$CURED_MARK"'
if [ -x "$parts/supervisor" ]; then
    "$parts/supervisor" run "$@" -- sh -c "$run" 3<"$CURED_SESSION/line" 4>&1 </dev/null &
    exec 5>"$CURED_SESSION/line"
else
    sh -c "$run" 4>&1 </dev/null &
fi

exec 6<>"$CURED_SESSION/answered"
while receive next.sh; do
    mv "$CURED_SESSION/next.sh" "$CURED_SESSION/answer.sh"
    echo >&6
done
# The supervisor stops when its line does. Without one, the candidate is in the group that sshd made for this shell.
exec 5>&-
[ -x "$parts/supervisor" ] || kill -s KILL -- -$$
wait
