#!/bin/sh
# Runs a project's app server with no pipe to the service, for as long as IN/app.run holds this run's number.
#
#   app.sh IN OUT RUN DIRECTORY COMMAND
#
# It ends its own process group, so Stoker never signals a process id that it has read from the sandbox.

wanted=$1/app.run log=$2/app.log ended=$2/app.exit run=$3 directory=$4 app=$5
longest_log=2000000

trap : HUP INT TERM
command -p rm -f "$ended" "$log" "$log.old"
(
    trap : HUP INT TERM
    (cd "$directory" && exec /bin/sh -c "$app") >>"$log" 2>&1
    echo $? >"$ended"
) &

ticks=0
while [ ! -e "$ended" ] && read -r number <"$wanted" && [ "$number" = "$run" ]; do
    command -p sleep 0.25
    ticks=$((ticks + 1))
    if [ $((ticks % 8)) = 0 ] && [ $(($(command -p wc -c <"$log"))) -gt $longest_log ]; then
        command -p tail -c $longest_log "$log" >"$log.old"
        true >"$log"
    fi
done

kill -TERM 0
ticks=0
until [ -e "$ended" ] || [ $((ticks += 1)) -gt 20 ]; do command -p sleep 0.25; done
# The command's shell may have ended before its children.
command -p sleep 0.25
kill -KILL 0
