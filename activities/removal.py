"""Removes a sandbox. Its folder goes only once a checkpoint holds all the work in it."""

from pathlib import Path

from activities.machine import Machine
from activities.workspace.files import DOOMED, discard, locked
from activities.workspace.jobs import in_thread
from activities.workspace.unsaved import fresh_checkpoint, side_work
from domain.errors import BucketUnavailable, StokerError
from domain.events import fit_to_show
from domain.limits import MAX_UPDATE_CHARS
from domain.upkeep import Wish
from store import briefs, staging, upkeep
from store.database import Tx
from store.secrets import Keyring
from store.tables import Task


async def remove_sandbox(machine: Machine, task_id: int) -> None:
    """Safe to repeat."""
    if (task := await machine.read(briefs.task_of, task_id)) is None:
        return
    sandbox = machine.sandbox(task_id, task.sandbox or machine.settings.sandbox)
    if task.sandbox:
        await sandbox.remove()
    unsaved = await _save(machine, task, sandbox.folder) if task.bases is not None and sandbox.has_workspace() else None
    if unsaved and upkeep.of(task).wish is not Wish.DISCARD:
        advice = f"Save what you need from it, then run `stoker gc {task.key} --force`."
        await machine.write(_keep, task_id, unsaved, f"So the folder {sandbox.folder} is kept. {advice}")
    else:
        await in_thread(lambda: _delete(sandbox.folder))
        await machine.write(upkeep.conclude_removal, task_id, None)


async def _save(machine: Machine, task: Task, folder: Path) -> str | None:
    """Returns what could not be saved."""
    bases = task.bases or []
    try:
        saved = await fresh_checkpoint(machine.workspaces, task.key, folder, bases, task.checkpoint)
        aside = await in_thread(lambda: side_work(machine.workspaces.store(task.key), folder, bases))
    except BucketUnavailable:
        raise
    except StokerError as error:
        return f"No checkpoint could be saved: {error}"
    if saved.id and saved.id != task.checkpoint:
        kept = await machine.write(staging.keep_checkpoint, task.id, task.checkpoint, saved.id, saved.changes)
        if not kept:
            return "The task's files changed while its sandbox was being removed."
    return " ".join((*saved.warnings, *aside)) or None


def _keep(tx: Tx, task_id: int, unsaved: str, advice: str) -> None:
    redactor = Keyring(tx, tx.get_one(Task, task_id)).redactor
    upkeep.conclude_removal(tx, task_id, f"{fit_to_show(unsaved, redactor, MAX_UPDATE_CHARS)} {advice}")


def _delete(folder: Path) -> None:
    """It leaves its place whole, so that a crash never leaves half a workspace to be taken for the task's files."""
    doomed = folder.with_name(f"{DOOMED}{folder.name}")
    discard(doomed)
    if folder.exists():
        # An export that reads the folder holds this lock.
        with locked(folder):
            folder.rename(doomed)
        discard(doomed)
