"""Runs `stoker` in a fork of a process that has done its imports, which are most of what a start costs.

The fork has its own session, folder, environment and output, and runs the program's own `main`. The tests of the
command line and of an installed Stoker start it the ordinary way.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tests.support.waiting import eventually

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.imported"])


def _network():
    return Path("/proc/thread-self/ns/net").resolve().name


_FIRST_NETWORK = _network()


def can_fork():
    """A fork would not follow a test that has entered another network namespace."""
    return _network() == _FIRST_NETWORK


class ForkedStoker:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, folder, environment, log_file):
        self.args = ["stoker", *map(str, arguments)]
        self._process = _FORKS.Process(target=_run, args=(self.args, folder, environment, log_file), daemon=True)
        self._process.start()
        self.pid = self._process.pid
        # A signal to its process group must find it.
        with suppress(ProcessLookupError):
            eventually(lambda: os.getsid(self.pid) == self.pid)

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)


def _run(arguments, folder, environment, log_file):
    import tests.support.imported  # noqa: F401  (the fork server hides a failure to)
    from cli.main import main

    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    tempfile.tempdir = None
    log = os.open(log_file, os.O_WRONLY | os.O_APPEND)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    # The rest are the fork server's pipes, which an agent would inherit.
    os.closerange(3, 256)
    sys.argv = arguments
    main()
