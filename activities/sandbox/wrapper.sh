#!/bin/sh
# Runs one process for Stoker with no pipe to the service, so that either can outlive the other.
#
#   wrapper.sh IN OUT LAUNCH TURN DIRECTORY END_ALL COMMAND...
#
# Stoker writes IN/LAUNCH.*, and this script writes OUT/LAUNCH.*. END_ALL is shell code that ends the sandbox's other
# processes. It is empty for a single command, whose background jobs may go on.

turn_closed=$1/$4.closed in=$1/$3 out=$2/$3 directory=$5 end_all=$6
lease=$1/lease lapsed=$2/lease.lapsed
shift 6

# Of any number of wrappers for one launch, only the first to create the claim goes on.
set -C
{ echo $$ >"$out.claim"; } 2>/dev/null || exit 0
set +C
# A stop closes the turn and then kills: this process is either found by it, or sees the mark.
[ ! -e "$turn_closed" ] || exit 0

# A command that signals its own process group must not take the record of its end with it.
trap : HUP INT TERM

# Once a lease has lapsed, another machine may start this task's agent. Only the worker's SIGCONT ends the freeze.
keep_to_lease() {
    while [ -e "$lease" ] && read -r lapses_at <"$lease" && [ "$(command -p date +%s)" -ge "$lapses_at" ]; do
        true >"$lapsed"
        eval "$(command -p cat "$lease.freeze")"
        kill -STOP 0
        command -p rm -f "$lapsed"
    done
}

# Counts ticks instead of reading a clock, so that time spent frozen does not count.
watch() {
    trap '' HUP INT TERM
    timed='' seconds=0
    while command -p sleep 1; kill -0 $$; do
        keep_to_lease
        read -r turn limit <"$in.limit"
        [ "$turn" = "$timed" ] || timed=$turn seconds=0
        seconds=$((seconds + 1))
        echo "$seconds" >"$out.pulse"
        if [ "$seconds" -ge "$limit" ]; then
            echo "$turn" >"$out.expired"
            break
        fi
    done
    eval "$end_all"
    kill -KILL 0
}

# A message is recorded as delivered before it is forwarded, so none is forwarded twice.
feed() {
    trap '' HUP INT TERM
    set -C
    command -p tail -n +1 -f "$in.inbox" | while read -r message; do
        if true >"$out.$message.delivered"; then command -p cat "$in.$message"; fi
    done
}

run() {
    trap : HUP INT TERM
    (exec "$@") >>"$out.journal" 2>&1
    status=$?
    # The disk may be full for now.
    until echo "$status" >"$out.exit"; do command -p sleep 1; done
    if [ -n "$end_all" ]; then
        # A service that is up empties the sandbox sooner, even in a burst, and far more cheaply.
        command -p sleep 5
        eval "$end_all"
        kill -KILL 0
    fi
    kill -KILL "$watcher"
}

keep_to_lease
watch &
watcher=$!
cd "$directory" || cd "$STOKER_WORKSPACE"
if [ -e "$in.inbox" ]; then feed | run "$@"; else run "$@" <"$in.input"; fi
