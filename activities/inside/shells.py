"""An interactive shell in a sandbox."""

import asyncio
import os
import termios
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from activities.inside.execs import attach
from activities.inside.premises import Premises
from activities.sandbox.engine import OWN_PROCESS, Engine
from activities.sandbox.host import HostSandbox
from domain.errors import Unavailable

if TYPE_CHECKING:
    from docker import APIClient

# It waits for a line, answers with its process id, and becomes the shell. An agent may have written a start-up file.
_SHELL = (
    'read -r go; echo "$$"; cd "$1" || cd "$STOKER_WORKSPACE"; '
    'if command -v bash >/dev/null; then PS1="$STOKER_TASK:\\W\\$ " exec bash --norc -i; fi; exec sh -i'
)
# The leader of a session takes the first terminal that it opens for its own.
_ON_A_TERMINAL = f'exec 0<>"$2" 1>&0 2>&0; {_SHELL}'
_VARIABLES = {"TERM": "xterm-256color", "HISTFILE": "/dev/null"}
_START_SECONDS = 30


class Shell(ABC):
    def __init__(self, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self._descriptor = descriptor
        self._loop = asyncio.get_running_loop()
        self.pid = ""

    async def read(self, limit: int = 1 << 16) -> bytes:
        """Empty once the shell has ended."""
        while True:
            await self._until(self._loop.add_reader, self._loop.remove_reader)
            try:
                return os.read(self._descriptor, limit)
            except BlockingIOError:
                continue
            except OSError:
                return b""

    async def write(self, data: bytes) -> None:
        while data:
            try:
                data = data[os.write(self._descriptor, data) :]
            except BlockingIOError:
                await self._until(self._loop.add_writer, self._loop.remove_writer)
            except OSError:
                return

    @abstractmethod
    async def resize(self, columns: int, rows: int) -> None: ...

    async def begin(self, columns: int, rows: int) -> None:
        await self.write(b"\n")
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                said = b""
                while not (said.strip() and said.endswith(b"\n")) and (byte := await self.read(1)):
                    said += byte
                self.pid = said.strip().decode(errors="replace")
        if not self.pid.isdigit():
            raise Unavailable("No shell started in the sandbox. Try again.")
        await self.resize(columns, rows)

    async def _until(self, watch: Callable[..., Any], unwatch: Callable[[int], Any]) -> None:
        ready = asyncio.Event()
        watch(self._descriptor, ready.set)
        try:
            await ready.wait()
        finally:
            unwatch(self._descriptor)


class _HostShell(Shell):
    async def resize(self, columns: int, rows: int) -> None:
        with suppress(termios.error):
            termios.tcsetwinsize(self._descriptor, (rows, columns))


class _ContainerShell(Shell):
    def __init__(self, descriptor: int, engine: Engine, container: str, exec_id: str) -> None:
        super().__init__(descriptor)
        self._engine, self._container, self._exec_id = engine, container, exec_id

    async def resize(self, columns: int, rows: int) -> None:
        with suppress(Unavailable):
            await self._engine.call(lambda api: api.exec_resize(self._exec_id, height=rows, width=columns))

    async def hang_up(self) -> None:
        """The engine leaves a shell running when its socket closes."""

        def signal(api: "APIClient") -> None:
            if self.pid.isdigit() and api.exec_inspect(self._exec_id)["Running"]:
                argv = ["sh", "-c", 'kill -HUP "$1"', "sh", self.pid]
                created = api.exec_create(self._container, argv, environment=OWN_PROCESS)
                api.exec_start(created["Id"], detach=True)

        with suppress(Unavailable):
            await self._engine.call(signal)


@asynccontextmanager
async def open_shell(engine: Engine, premises: Premises, columns: int, rows: int) -> AsyncIterator[Shell]:
    """Leaving hangs up on it, as closing a terminal's window does."""
    sandbox, environment, directory = premises.sandbox, premises.environment | _VARIABLES, str(premises.directory)
    if isinstance(sandbox, HostSandbox):
        ours, theirs = os.openpty()
        try:
            try:
                await sandbox.spawn(["/bin/sh", "-c", _ON_A_TERMINAL, "sh", directory, os.ttyname(theirs)], environment)
                await (shell := _HostShell(ours)).begin(columns, rows)
            finally:
                os.close(theirs)
            yield shell
        finally:
            os.close(ours)
        return
    exec_id, connection = await attach(
        engine, sandbox.name, ["/bin/sh", "-c", _SHELL, "sh", directory], environment, tty=True
    )
    with connection:
        contained = _ContainerShell(connection.fileno(), engine, sandbox.name, exec_id)
        try:
            await contained.begin(columns, rows)
            yield contained
        finally:
            await contained.hang_up()
