"""Finds a host sandbox's processes, including those that left its session or lost their parent."""

import os
import threading
import time
from contextlib import suppress

import psutil

MARKER = "STOKER_SANDBOX_NAME"
# No system runs through all its process ids this fast, so an id seen twice within this time is one process.
_MEMORY_SECONDS = 2
_EXEC_WAIT_SECONDS = 0.5


class Census:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._owners: dict[int, str | None] = {}
        self._taken_at = 0.0

    def members(self, sandbox: str) -> set[int]:
        """The live processes that carry the sandbox's marker, descend from one that does, or share its session."""
        with self._lock:
            began = time.monotonic()
            sessions = _sessions()
            remembered = self._owners if began - self._taken_at < _MEMORY_SECONDS else {}
            self._owners = {pid: owner for pid, owner in remembered.items() if pid in sessions}
            self._taken_at = began
            marked = {session for pid, session in sessions.items() if self._owner(pid) == sandbox}
        return {pid for pid, session in sessions.items() if session in marked and _is_alive(pid)}

    def sandboxes(self) -> set[str]:
        """Those that have a process."""
        with self._lock:
            return {owner for pid in _sessions() if (owner := self._owner(pid))}

    def _owner(self, pid: int) -> str | None:
        if pid not in self._owners:
            self._owners[pid] = None
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                self._owners[pid] = _environment(process).get(MARKER) or self._owner(process.ppid())
        return self._owners[pid]


def _sessions() -> dict[int, int]:
    sessions = {}
    for pid in psutil.pids():
        with suppress(OSError):
            # Kernel threads have no session, and id 0 would name this process.
            if pid and (session := os.getsid(pid)):
                sessions[pid] = session
    return sessions


def _environment(process: psutil.Process) -> dict[str, str]:
    """In the middle of an exec, a process shows neither variables nor arguments."""
    deadline = time.monotonic() + _EXEC_WAIT_SECONDS
    while not (variables := process.environ()) and _is_alive(process.pid) and time.monotonic() < deadline:
        if process.cmdline():
            return process.environ()
        time.sleep(0.001)
    return variables


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.Error:
        return False
