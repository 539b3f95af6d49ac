"""Checks this worker in. On many machines that renews its agents' leases, and tells it what has moved away."""

import asyncio
import time
from collections.abc import Awaitable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import structlog

from activities.jobs import Jobs
from activities.machine import Machine
from activities.sandbox import lease
from activities.standing_down import erase_if_deleted, folders_set_aside, stand_down
from domain.errors import Elsewhere, StokerError, Unavailable
from domain.keys import number_in, task_key
from domain.workers import Timing
from store import workers
from store.tables import Remnant

log = structlog.get_logger()


class Attendance:
    def __init__(self, machine: Machine, jobs: Jobs) -> None:
        self._machine = machine
        self._jobs = jobs
        self._timing = Timing(machine.settings.lease_seconds)
        self._has_checked_in = False
        self._to_thaw: set[int] = set()
        # They may wait long for Docker, and must never hold up a check-in.
        self._chores: asyncio.Task[None] | None = None

    async def begin(self) -> None:
        await self._machine.database.read(workers.require_welcome, self._machine.home.worker)
        await self._check_in()

    async def keep(self) -> None:
        try:
            while self._machine.settings.many_machines or not self._has_checked_in:
                await asyncio.sleep(self._timing.between_check_ins)
                await self._check_in()
        finally:
            if self._chores:
                self._chores.cancel()

    async def _check_in(self) -> None:
        # Taken first, so that the lease has lapsed by the time anyone has seen this check-in stand for as long.
        machine, lapses_at = self._machine, int(time.time() + self._timing.lease)
        is_idle = self._chores is None or self._chores.done()
        try:
            remnants = await machine.database.write(workers.check_in, machine.home.worker)
        except Unavailable as error:
            log.warning("the worker cannot check in", cause=str(error))
            return
        self._has_checked_in, machine.lease_lapses_at = True, lapses_at
        frozen = await asyncio.to_thread(_renew, machine.home.sandboxes, lapses_at, [each.task_id for each in remnants])
        self._to_thaw.update(frozen)
        aside = await asyncio.to_thread(folders_set_aside, machine.home.sandboxes)
        if is_idle and (remnants or self._to_thaw or aside):
            self._chores = asyncio.create_task(self._do_chores(remnants, aside))

    async def _do_chores(self, remnants: Sequence[Remnant], aside: Sequence[Path]) -> None:
        """Side by side: one that fails must not leave another task's old agent alive, or its present one frozen."""
        chores = [*map(self._stand_down, remnants), *map(self._thaw, self._to_thaw)]
        chores += (erase_if_deleted(self._machine, folder) for folder in aside)
        await asyncio.gather(*map(_attempt, chores))

    async def _thaw(self, task_id: int) -> None:
        with suppress(Elsewhere):
            await self._machine.revive(task_id)
        self._to_thaw.discard(task_id)

    async def _stand_down(self, remnant: Remnant) -> None:
        log.info("standing down", task=task_key(remnant.task_id))
        await self._jobs.cancel(remnant.task_id)
        await stand_down(self._machine, remnant)


async def _attempt(chore: Awaitable[None]) -> None:
    try:
        await chore
    except (StokerError, OSError) as error:
        log.warning("a sandbox waits for the next check-in", cause=str(error))


def _renew(sandboxes: Path, lapses_at: int, moved: Collection[int]) -> list[int]:
    """Returns the tasks that their wrappers may have frozen."""
    frozen = []
    for folder in lease.holders(sandboxes):
        if (task_id := number_in(folder.name)) and task_id not in moved:
            # A lease that cannot be written lapses, which is safe.
            with suppress(OSError):
                is_frozen = lease.may_be_frozen(folder)
                lease.renew(folder, lapses_at)
                frozen += [task_id] if is_frozen else []
    return frozen
