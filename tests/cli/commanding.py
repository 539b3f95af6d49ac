"""Ways to run the stoker command as a person or a script does."""

import json
import os
import pty
import select
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.processes import find_processes
from tests.support.waiting import eventually

# Waits until the test makes the file that $GATE names.
GATED = 'echo before; until [ -e "$GATE" ]; do sleep 0.05; done; echo after; echo done > done.txt'


def ok(service, *arguments, **options):
    __tracebackhide__ = True
    done = service.cli(*arguments, **options)
    assert done.returncode == 0, f"stoker {arguments} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def answer(service, *arguments, **options):
    return json.loads(ok(service, *arguments, "--json", **options).stdout)


def refusal(service, code, *arguments, **options):
    done = service.cli(*arguments, **options)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stdout + done.stderr
    return done.stderr


def left_running(service):
    """Every process that came of the commands run for `service`."""
    return find_processes(0, lambda variables: Path(variables.get("HOME", "/")).is_relative_to(service.root))


class Terminal:
    def __init__(self, process, descriptor):
        self.process = process
        self._descriptor = descriptor
        self._shown = b""

    @property
    def screen(self):
        with suppress(OSError):  # the program has closed its end
            while select.select([self._descriptor], [], [], 0)[0] and (more := os.read(self._descriptor, 1 << 16)):
                self._shown += more
        return self._shown.decode(errors="replace")

    def wait_for(self, text):
        eventually(lambda: text in self.screen, describe=lambda: f"The terminal does not show {text!r}:\n{self.screen}")

    def type(self, text):
        os.write(self._descriptor, text.encode())

    def exit_code(self):
        eventually(lambda: self.screen is not None and self.process.poll() is not None, describe=lambda: self.screen)
        return self.process.returncode


@contextmanager
def in_terminal(service, *arguments, cwd=None):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [service.executable, *map(str, arguments)],
        cwd=cwd or service.root,
        env=service.environment,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    os.close(theirs)
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
