#!/bin/bash
# Over ssh the reproducer is the same as here, although the connection is killed half-way.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/elsewhere.sh"

sshd=$(PATH=$PATH:/usr/sbin command -v sshd) || skip "no sshd"
ssh=$(command -v ssh) || skip "no ssh"
port=$(free_port)
mkdir "board's tmp"
ssh-keygen -q -t ed25519 -N '' -f host_key
ssh-keygen -q -t ed25519 -N '' -f user_key
echo "[127.0.0.1]:$port $(cat host_key.pub)" >known_hosts
cat >sshd_config <<CONFIG
ListenAddress 127.0.0.1:$port
HostKey $WORK/host_key
AuthorizedKeysFile $WORK/user_key.pub
PasswordAuthentication no
StrictModes no
PidFile none
SetEnv "TMPDIR=$WORK/board's tmp" HOME=$WORK
CONFIG
cat >ssh_config <<CONFIG
Host *
    HostName 127.0.0.1
    Port $port
    IdentityFile $WORK/user_key
    IdentityAgent none
    UserKnownHostsFile $WORK/known_hosts
    BatchMode yes
Host stranger
    HostKeyAlias stranger
CONFIG
[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
"$sshd" -t -f sshd_config || skip "sshd cannot start"
"$sshd" -D -f "$WORK/sshd_config" -E "$WORK/sshd.log" &
SERVERS+=($!)
eventually "$ssh" -F ssh_config board true || skip "sshd lets nobody in"

# This ssh reads the test's configuration, and kills the shared connection before its fourth run.
cat >bin/ssh <<WRAPPER
#!/bin/sh
case \$* in
*ControlMaster=yes*) echo \$\$ >>"$WORK/masters" ;;
*session.sh*)
    echo >>"$WORK/runs"
    [ "\$(wc -l <"$WORK/runs")" -lt 4 ] || ! mkdir "$WORK/killed" 2>/dev/null || kill -9 "\$(tail -n 1 "$WORK/masters")"
    ;;
esac
exec "$ssh" -F "$WORK/ssh_config" "\$@"
WRAPPER
chmod +x bin/ssh
PATH=$WORK/bin:$PATH

reduce here
reduce there --remote=board
same_reproducer here there
equal "$(field there/result.json origin.line)" 5
equal "$(wc -l <masters)" 2
eventually is_empty ls "board's tmp" || fail "files are left on the board"

# A command runs in the home folder there, and its time limit ends it there.
expect 1 "$CURED" check --gpu=sm_90 --remote=board --error=hang --timeout=1 -- \
    sh -c "setsid sleep 600 & echo \$! >'$WORK/sleeper'; wait"
is_gone() { ! kill -0 "$(cat sleeper)"; }
eventually is_gone || fail "a process is left on the board"

echo piped | expect 1 "$CURED" check --gpu=sm_90 --remote=board --match=piped -- cat

# Only its first run writes in place there.
if "$PARTS/supervisor" can-intercept; then
    expect 0 "$CURED" check --gpu=sm_90 --remote=board --error=signal -- sh -c "echo step >>'$WORK/steps'; true"
    has log "running the command again"
    equal "$(cat steps)" step
    expect 125 "$CURED" check --gpu=sm_90 --remote=board --error=signal -- sh -c "echo step >>'$WORK/steps' || kill -SEGV \$\$"
    has log "kept it from writing $WORK/steps"
fi

expect 125 "$CURED" check --remote=stranger project
has log 'cannot reach stranger through ssh'
has log 'Host key verification failed'
