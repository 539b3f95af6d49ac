"""A long-lived program, kept running as a service manager would keep it."""

import os
import re
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from tests.support.waiting import eventually

_RESTART_SECONDS = 1
READY_SECONDS = 180


class Program:
    """It is ready once it has printed `ready`, a pattern. `options` are for Popen."""

    def __init__(self, name, argv, logs, ready, *, machine=None, with_children=False, **options):
        self.name = name
        self.log = logs / f"{name}.log"
        # Times that it was ready, and then ended with nobody killing it.
        self.exits = 0
        self._argv, self._ready, self._machine, self._options = argv, re.compile(ready), machine, options
        self._with_children = with_children
        self._process = None
        self._lock = threading.RLock()

    def start(self):
        with self._lock, self.log.open("ab") as log:
            self._log_start = log.tell()
            self._process = process = subprocess.Popen(
                [*(self._machine.entrance() if self._machine else ()), *self._argv],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )
        threading.Thread(target=self._restart_after, args=[process], daemon=True).start()

    def is_ready(self):
        with self._lock:
            return bool(self._process) and self._process.poll() is None and self._has_said_so()

    def wait_ready(self):
        eventually(self.is_ready, READY_SECONDS, lambda: f"{self.name} is not ready. See {self.log}.")

    def kill(self):
        with self._lock:
            if self._process:
                self._signal(signal.SIGKILL)
                self._process.wait()
                self._process = None

    @contextmanager
    def killed(self):
        self.kill()
        yield
        self.start()
        self.wait_ready()

    @contextmanager
    def frozen(self):
        self._signal(signal.SIGSTOP)
        yield
        self._signal(signal.SIGCONT)

    def _signal(self, number):
        with self._lock, suppress(ProcessLookupError, psutil.NoSuchProcess):
            children = psutil.Process(self._process.pid).children if self._with_children else list
            before = children()
            os.killpg(self._process.pid, number)
            send_each(before if number is signal.SIGKILL else children(), number)

    def _has_said_so(self):
        with self.log.open(errors="replace") as log:
            log.seek(self._log_start)
            return bool(self._ready.search(log.read()))

    def _restart_after(self, process):
        process.wait()
        time.sleep(_RESTART_SECONDS)
        with self._lock:
            if self._process is process:
                self.exits += self._has_said_so()
                self.start()


def send_each(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def run(*argv):
    subprocess.run([*map(str, argv)], check=True)
