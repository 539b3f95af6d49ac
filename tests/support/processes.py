"""Finds the detached processes that a test caused, by a variable that they inherit."""

from contextlib import suppress

import psutil

from tests.support.waiting import eventually

# A process's start time is derived from the boot time, which is known only to the second.
START_TIME_SLACK = 2


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Found(psutil.Process):
    """A process may end between being listed and being looked at. It then has no name, command line or parent."""

    def name(self):
        return _unless_ended(super().name, "")

    def cmdline(self):
        return _unless_ended(super().cmdline, [])

    def ppid(self):
        return _unless_ended(super().ppid, None)

    def status(self):
        return _unless_ended(super().status, psutil.STATUS_DEAD)

    def kill(self):
        _unless_ended(super().kill, None)


def _unless_ended(call, instead):
    try:
        return call()
    except psutil.NoSuchProcess:
        return instead


def find_processes(since, matches):
    """The live processes, started no earlier than `since`, whose environment `matches`."""
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = Found(pid)
            if process.create_time() >= since - START_TIME_SLACK and matches(process.environ()) and alive(pid):
                found.append(process)
    return found


def end_processes(since, matches):
    def none_left():
        left = find_processes(since, matches)
        for process in left:
            process.kill()
        return not left

    eventually(none_left)


def temporal_process(home):
    return psutil.Process(int((home / "temporal" / "pid").read_text().split()[0]))


def command_line(process):
    """Empty for one that has ended since it was listed."""
    return _unless_ended(process.cmdline, [])
