"""Clears away a sandbox whose task has gone on elsewhere."""

import time
from pathlib import Path

from activities.machine import Machine
from activities.sandbox import journal
from activities.sandbox.base import Sandbox
from activities.workspace.files import discard
from activities.workspace.jobs import in_thread
from store import workers
from store.tables import Remnant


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


def _set_aside(sandbox: Sandbox) -> Path:
    """It may hold work that no checkpoint has, so only a person deletes it."""
    journal.delete_journals(journal.list_journals(sandbox))
    aside = sandbox.folder.rename(f"{sandbox.folder}.left-{time.time_ns()}")
    # `stoker gc` goes by this time.
    aside.touch()
    return aside
