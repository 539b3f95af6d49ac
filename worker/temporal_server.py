"""The embedded Temporal server: one process a home, shared by every Stoker process on that home.

Who is alive is told by file locks, which the kernel drops when their holder dies. The server holds one on its pid file,
so a pid there is never mistaken for a stranger's, and each Stoker process that uses it holds a shared one on `users`.
"""

import fcntl
import os
import signal
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import BinaryIO

from domain.errors import Unavailable
from store.settings import Settings
from worker.temporal_binary import VERSION, temporal_command
from worker.temporal_database import prepare_database
from worker.temporal_options import ENVIRONMENT, LOOPBACK, server_arguments
from worker.temporal_ports import choose_ports, read_ports

READY_SECONDS = 60
POLL_SECONDS = 0.01
LOG_TAIL_BYTES = 4000
# Standard input is the locked pid file. The child fills it in too, in case its parent dies first.
RECORD_PID_AND_RUN = ["/bin/sh", "-c", 'echo $$ >&0 && exec "$@"', "sh"]


class EmbeddedTemporal:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.home / "temporal"
        self._pid_file = self._folder / "pid"
        self._ports_file = self._folder / "ports"
        self._users_file = self._folder / "users"
        self._log_file = self._folder / "server.log"
        self._use: BinaryIO | None = None
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def address(self) -> str:
        """Known once started. A restart changes it only if another program has taken the port."""
        return f"{LOOPBACK}:{read_ports(self._ports_file).grpc}"

    @property
    def ui_url(self) -> str:
        return f"http://{LOOPBACK}:{read_ports(self._ports_file).ui}"

    def start(self) -> None:
        """Adopt this home's live server, else spawn one. Returns before it is ready."""
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._exclusively():
                if self._use is None:
                    self._use = self._users_file.open("ab")
                    fcntl.flock(self._use, fcntl.LOCK_SH)
                if not self.running():
                    self._spawn()
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(
                f"Cannot start the Temporal server: {error}. Check that {self._folder} is writable and has free space."
            ) from error

    def running(self) -> bool:
        if self._child:
            self._child.poll()  # reaps it, if it has died
        return _locked(self._pid_file, against=fcntl.LOCK_SH)

    def wait_for_exit(self) -> None:
        """Blocks, without polling, until the server lets go of its pid file."""
        with suppress(FileNotFoundError), self._pid_file.open("rb") as pid_file:
            fcntl.flock(pid_file, fcntl.LOCK_SH)

    def wait_ready(self) -> None:
        deadline = time.monotonic() + READY_SECONDS
        while not self._answers():
            if not self._child and not self.running():
                # The server that was adopted had just been killed.
                self.start()
            if not self.running():
                raise Unavailable(f"The Temporal server stopped. The end of {self._log_file}:\n{self._log_tail()}")
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"The Temporal server did not answer within {READY_SECONDS} s. "
                    f"The end of {self._log_file}:\n{self._log_tail()}"
                )
            time.sleep(POLL_SECONDS)

    def stop(self) -> None:
        """Stop using the server, and end it unless another Stoker process still does."""
        if self._use is None:
            return
        with self._exclusively():
            self._use.close()
            self._use = None
            if _locked(self._users_file, against=fcntl.LOCK_EX) or not self.running():
                return
            # Every write is already on disk, and an orderly shutdown spends seconds waiting for open polls.
            with suppress(ProcessLookupError):
                os.kill(int(self._pid_file.read_text().split()[0]), signal.SIGKILL)
            while self.running():
                time.sleep(POLL_SECONDS)
            if self._child:
                self._child.wait()

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        with (self._folder / "lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _spawn(self) -> None:
        command = temporal_command(self._settings, self._folder)
        # Each build gets a file of its own. A named binary may print no version, so its size stands in for one.
        build = f"custom-{command[-1].stat().st_size}" if self._settings.temporal_binary else VERSION
        database = self._folder / "data" / f"{build}.db"
        ports = choose_ports(self._ports_file)
        prepare_database(database, check_fully="disk image is malformed" in self._log_tail())
        # The server reads the path as a URL, so it gets the part with no character of the user's choosing.
        arguments = server_arguments(database.relative_to(self._folder), ports, self._settings.temporal_namespace)
        if self._log_file.exists():
            self._log_file.replace(self._folder / "previous.log")

        with self._pid_file.open("wb", buffering=0) as pid_file, self._log_file.open("ab") as log:
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            self._child = subprocess.Popen(
                [*RECORD_PID_AND_RUN, *command, *arguments],
                stdin=pid_file,
                stdout=log,
                stderr=log,
                cwd=self._folder,
                env={**ENVIRONMENT, "HOME": str(self._folder)},
                start_new_session=True,
            )
            os.pwrite(pid_file.fileno(), b"%d\n" % self._child.pid, 0)

    def _answers(self) -> bool:
        with closing(HTTPConnection(LOOPBACK, read_ports(self._ports_file).http, timeout=1)) as connection:
            try:
                connection.request("GET", "/api/v1/system-info")
                return connection.getresponse().status == 200
            except (OSError, HTTPException):
                return False

    def _log_tail(self) -> str:
        if not self._log_file.exists():
            return ""
        with self._log_file.open("rb") as log:
            log.seek(max(0, self._log_file.stat().st_size - LOG_TAIL_BYTES))
            return log.read().decode(errors="replace").strip()


def _locked(file: Path, *, against: int) -> bool:
    try:
        with file.open("rb") as probe:
            fcntl.flock(probe, against | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
