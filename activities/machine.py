"""This machine's sandboxes, and the controls that are applied to them."""

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from activities.leavings import clear_leavings
from activities.readiness.first_come import FirstCome
from activities.readiness.shelf import Shelf
from activities.sandbox import journal
from activities.sandbox.base import Sandbox
from activities.sandbox.docker import DockerSandbox
from activities.sandbox.engine import Engine
from activities.sandbox.host import HostSandbox
from activities.sandbox.notifications import Notifications
from activities.wakefulness import Wakefulness
from activities.workspace.files import discard
from activities.workspace.workspaces import Workspaces
from domain.keys import sandbox_name, task_key, task_queue, worker_queue
from domain.projects import SandboxKind
from domain.status import Effect, Status
from store import attachment_files, briefs, controls, placement, tasks
from store.database import Database, Tx

P = ParamSpec("P")
T = TypeVar("T")


class Machine:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.settings = database.settings
        self.home = database.home
        # By this machine's clock, in seconds since 1970.
        self.lease_lapses_at = 0
        self.workspaces = Workspaces(self.home.git, bucket=database.bucket)
        self.engine = Engine(self.home.installation)
        self.shelf = Shelf(self.home.root)
        self.first_come = FirstCome()
        # The projects whose last task needed another container than the usual one.
        self.own_containers: set[str] = set()
        self.notifications = Notifications()
        self.wakefulness = Wakefulness()
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def queue_of(self, worker_id: str | None) -> str:
        if worker_id and self.settings.many_machines:
            return worker_queue(self.home.installation, worker_id)
        return task_queue(self.home.installation)

    async def read(
        self, operation: Callable[Concatenate[Tx, int, P], T], task_id: int, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """As the database's, but raises Elsewhere once the task has left this machine. So does `write`."""
        return await self.database.read(self._while_here(task_id, lambda tx: operation(tx, task_id, *args, **kwargs)))

    async def write(
        self, operation: Callable[Concatenate[Tx, int, P], T], task_id: int, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.database.write(self._while_here(task_id, lambda tx: operation(tx, task_id, *args, **kwargs)))

    def _while_here(self, task_id: int, operation: Callable[[Tx], T]) -> Callable[[Tx], T]:
        def fenced(tx: Tx) -> T:
            placement.require_here(tx, task_id, self.home.worker)
            return operation(tx)

        return fenced

    def sandbox(self, task_id: int, kind: SandboxKind) -> Sandbox:
        key = task_key(task_id)
        name, folder = sandbox_name(self.home.installation, key, self.home.worker), self.home.sandboxes / key
        if kind is SandboxKind.HOST:
            return HostSandbox(name, folder, self.settings)
        return DockerSandbox(name, folder, self.settings, self.engine)

    def lock(self, task_id: int) -> asyncio.Lock:
        """Held while a control is applied and while a process is launched, so that neither misses the other."""
        return self._locks.setdefault(task_id, asyncio.Lock())

    async def apply_control(self, task_id: int) -> Status | None:
        """Bring the sandbox in line with what is stored, and return the status then."""
        async with self.lock(task_id):
            while (standing := await self.read(briefs.standing, task_id)) and (owed := standing.status.owed):
                # With no sandbox on record, nothing has been launched.
                if standing.sandbox:
                    await _apply(owed, self.sandbox(task_id, standing.sandbox), standing)
                await self.write(controls.confirm, task_id, owed)
            return standing.status if standing else None

    async def revive(self, task_id: int) -> None:
        """Its wrapper has frozen the sandbox, and the lease has been renewed since."""
        async with self.lock(task_id):
            standing = await self.read(briefs.standing, task_id)
            if standing and standing.sandbox and not standing.status.pausers and not standing.status.owed:
                await self.sandbox(task_id, standing.sandbox).continue_all()

    async def erase(self, task_id: int) -> None:
        standing = await self.read(briefs.standing, task_id)
        if standing and standing.sandbox:
            await self.sandbox(task_id, standing.sandbox).remove()
        await asyncio.to_thread(discard, self.home.sandboxes / task_key(task_id))
        await self.workspaces.remove(task_key(task_id))
        if blobs := await self.database.write(tasks.erase, task_id):
            await asyncio.to_thread(attachment_files.delete, self.database, blobs)


async def _apply(effect: Effect, sandbox: Sandbox, standing: briefs.Standing) -> None:
    match effect:
        case Effect.FREEZE:
            await sandbox.freeze()
        case Effect.THAW:
            await sandbox.thaw()
        case Effect.KILL:
            journal.close_turn(sandbox, standing.turn)
            await sandbox.kill()
            if standing.all_stored:
                await asyncio.to_thread(clear_leavings, sandbox)
