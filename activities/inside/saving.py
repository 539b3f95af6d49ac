"""Checkpoints what a person has changed between turns, so that the diff, a landing and a fork have it."""

from activities.machine import Machine
from activities.sandbox.base import holds_workspace
from activities.workspace.unsaved import fresh_checkpoint
from domain.errors import StokerError
from domain.events import fit_to_show
from store import briefs, entering, staging
from store.secrets import Keyring


async def save_files(machine: Machine, task_id: int) -> None:
    """Safe to repeat."""
    database = machine.database
    if (task := await machine.read(briefs.task_of, task_id)) is None:
        return
    folder, warnings = machine.home.sandboxes / task.key, []
    if task.bases is not None and holds_workspace(folder):
        try:
            saved = await fresh_checkpoint(machine.workspaces, task.key, folder, task.bases, task.checkpoint)
        except StokerError as error:
            warnings = [f"No checkpoint was saved, so the diff is out of date. {error}"]
        else:
            if saved.id and saved.id != task.checkpoint:
                await machine.write(staging.keep_checkpoint, task_id, task.checkpoint, saved.id, saved.changes)
                warnings = saved.warnings
    redactor = await database.read(lambda tx: Keyring(tx, task).redactor)
    shown = [fit_to_show(warning, redactor) for warning in warnings]
    await machine.write(entering.conclude_saving, task_id, task.edited_at, shown)
