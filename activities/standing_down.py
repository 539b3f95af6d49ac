"""Clears away a sandbox whose task has gone on elsewhere."""

import time
from pathlib import Path

from activities.leavings import clear_leavings
from activities.machine import Machine
from activities.sandbox.base import Sandbox
from activities.workspace.files import discard
from activities.workspace.jobs import in_thread
from domain.keys import number_in
from store import workers
from store.tables import Remnant

_LEFT = ".left-"


async def stand_down(machine: Machine, remnant: Remnant) -> None:
    """Safe to repeat."""
    sandbox = machine.sandbox(remnant.task_id, remnant.sandbox)
    async with machine.lock(remnant.task_id):
        await sandbox.remove()
    wanted = await machine.database.read(workers.is_wanted_back, remnant.task_id)
    kept = await in_thread(
        lambda: _set_aside(sandbox) if wanted and sandbox.folder.exists() else discard(sandbox.folder)
    )
    await machine.database.write(workers.cleared, remnant.worker_id, remnant.task_id, str(kept) if kept else None)


def folders_set_aside(sandboxes: Path) -> list[Path]:
    return list(sandboxes.glob(f"*{_LEFT}*"))


async def erase_if_deleted(machine: Machine, aside: Path) -> None:
    """The deletion of a task reaches only the machine that has it now."""
    task_id = number_in(aside.name.partition(_LEFT)[0])
    if task_id and not await machine.database.read(workers.is_wanted_back, task_id):
        await in_thread(lambda: discard(aside))


def _set_aside(sandbox: Sandbox) -> Path:
    """It may hold work that no checkpoint has, so only a person deletes it."""
    clear_leavings(sandbox)
    aside = sandbox.folder.rename(f"{sandbox.folder}{_LEFT}{time.time_ns()}")
    # `stoker gc` goes by this time.
    aside.touch()
    return aside
