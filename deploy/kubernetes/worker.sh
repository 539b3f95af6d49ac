#!/bin/sh
# `drain` empties this worker before its pod ends, since the pod's agents end with it. `run` starts the worker, and
# lifts such a drain.
set -eu

drained=$STOKER_HOME/drained-for-a-restart

case $1 in
drain)
    touch "$drained"
    stoker worker drain "$STOKER_WORKER_NAME"
    ;;
run)
    if [ -e "$drained" ]; then
        (until stoker worker enable "$STOKER_WORKER_NAME" 2>/dev/null; do sleep 2; done && rm "$drained") &
    fi
    exec stoker worker
    ;;
esac
