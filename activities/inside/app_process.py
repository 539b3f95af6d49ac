"""The app server's process, and the files through which Stoker and `app.sh` speak about it."""

import asyncio
import socket
import time
from pathlib import Path

from activities.inside.premises import Premises
from activities.machine import Machine
from activities.sandbox import journal, untrusted
from activities.sandbox.base import Sandbox
from activities.sandbox.host import HostSandbox
from activities.sandbox.listener import LOOPBACK
from activities.workspace.files import delete
from domain.app_servers import AppServer
from domain.errors import Conflict, StokerError
from store import app_servers, entering
from store.briefs import Brief

_SCRIPT = Path(__file__).with_name("app.sh").read_bytes()
# The script gives the app five seconds to end.
_ENDING_SECONDS = 10
_LOG_BYTES = 2_000_000


class AppProcess:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        inside = sandbox.inside
        self._script = ["/bin/sh", str(inside.inbox / "app.sh"), str(inside.inbox), str(inside.outbox)]

    async def is_alive(self, run: int | None = None) -> bool:
        return await self.sandbox.runs(self._script if run is None else [*self._script, str(run)])

    def exit_status(self) -> int | None:
        text = (untrusted.read(self.sandbox.outbox / "app.exit", 4) or b"").strip()
        return int(text) if text.isdigit() else None

    def log(self) -> bytes:
        """Not yet redacted."""
        files = (self.sandbox.outbox / name for name in ("app.log.old", "app.log"))
        return b"".join(
            untrusted.read(file, _LOG_BYTES, max(0, untrusted.size(file) - _LOG_BYTES)) or b"" for file in files
        )

    async def end_all_but(self, run: int) -> None:
        journal.publish(self.sandbox.inbox / "app.run", b"%d\n" % run)
        deadline = time.monotonic() + _ENDING_SECONDS
        while await self.is_alive() and (self.exit_status() is not None or not await self.is_alive(run)):
            if time.monotonic() > deadline:
                raise Conflict("The app server's last process will not end. Stop the sandbox.")
            await asyncio.sleep(0.1)

    async def launch(self, premises: Premises, run: int, command: str, port: int) -> None:
        journal.publish(self.sandbox.inbox / "app.sh", _SCRIPT)
        delete(self.sandbox.outbox / "app.exit")
        argv = [*self._script, str(run), str(premises.directory), command]
        await self.sandbox.spawn(argv, premises.environment | {"PORT": str(port)})


async def tend_app(machine: Machine, task_id: int) -> None:
    """Brings the process in line with what is stored. Safe to repeat."""
    if (brief := await machine.read(entering.brief_if_ready, task_id)) is None:
        return
    app = app_servers.of(brief.task)
    port, trouble = app.port, None
    try:
        port = await _tend(machine, brief, app)
    except (StokerError, OSError) as error:
        trouble = str(error)
    # A pause or a stop may have come in between. Then it stays due.
    if await machine.read(entering.brief_if_ready, task_id):
        await machine.write(app_servers.conclude, task_id, app.revision, port, trouble)


async def _tend(machine: Machine, brief: Brief, app: AppServer) -> int | None:
    premises, settings = Premises.of(machine, brief), brief.project.settings
    process = AppProcess(premises.sandbox)
    await process.end_all_but(app.run)
    if not app.wanted or await process.is_alive(app.run):
        return app.port
    if not settings.app_command:
        raise Conflict(app_servers.NO_COMMAND)
    port = _free_port(settings.app_port) if isinstance(premises.sandbox, HostSandbox) else settings.app_port
    async with machine.lock(brief.task.id):
        if not await machine.read(entering.brief_if_ready, brief.task.id):
            raise Conflict("The sandbox stopped or was paused before the app server could start. Start it again.")
        await process.launch(premises, app.run, settings.app_command, port)
    return port


def _free_port(preferred: int) -> int:
    """Host sandboxes share the machine's ports."""
    try:
        probe = socket.create_server((LOOPBACK, preferred))
    except OSError:
        probe = socket.create_server((LOOPBACK, 0))
    with probe:
        return int(probe.getsockname()[1])
