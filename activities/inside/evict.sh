# Ends the processes of one user that were started in this container from outside, by anyone but Stoker.
#
# All that Stoker starts has STOKER_WORKSPACE. A process is judged by the top of its tree, since an agent may clear
# the environment of its children.

# Sets $parent and $session. The name before them may hold spaces and brackets.
look_up() {
    read -r stat 2>/dev/null <"/proc/$1/stat" || return
    set -- ${stat##*) }
    parent=$2 session=$4
}

has() { command -p grep -qz "^$2=" "/proc/$1/environ" 2>/dev/null; }

is_guest() {
    top=$1
    # This leaves out the services, which share the process namespace, other users' processes, and those that are dead.
    [ "/proc/$top/ns/mnt" -ef /proc/self/ns/mnt ] || return
    while look_up "$top" || return; [ "$parent" -gt 1 ]; do top=$parent; done
    [ "$session" != 1 ] || return
    has "$top" STOKER_WORKSPACE
    [ $? = 1 ] || return
    # What the engine started has no parent here. An orphan is known by a variable that the engine gives.
    [ "$parent" = 0 ] || has "$top" HOSTNAME
}

# It looks again until it finds none, since one may fork just before it is killed.
for _ in 1 2 3 4 5 6 7 8 9 10; do
    guests=
    for process in /proc/[0-9]*; do
        if is_guest "${process#/proc/}"; then guests="$guests ${process#/proc/}"; fi
    done
    [ -n "$guests" ] || exit 0
    kill -KILL $guests 2>/dev/null
    command -p sleep 0.1
done
exit 1
