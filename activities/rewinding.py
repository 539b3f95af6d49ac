"""The files' side of a rewind."""

import asyncio
from dataclasses import replace
from pathlib import Path

import structlog

from activities.beginnings import describe
from activities.sandbox.base import holds_workspace
from activities.workspace import switch
from activities.workspace.areas import TRANSCRIPT
from activities.workspace.copies import with_subtrees
from activities.workspace.git import EMPTY_TREE
from activities.workspace.jobs import in_thread
from activities.workspace.store import TaskStore
from activities.workspace.workspaces import Workspaces
from domain.beginnings import Files
from domain.errors import BucketUnavailable, Conflict, StokerError
from domain.landing import LandingState
from store.rewinds import Plan, Swap
from store.tables import Task

log = structlog.get_logger()


async def present_files(workspaces: Workspaces, folder: Path, task: Task, advice: str) -> str | None:
    """A checkpoint of the workspace if it is still there, since a person may have edited it. Otherwise the last one."""
    if task.bases is None or not holds_workspace(folder):
        return task.checkpoint
    try:
        return (await workspaces.checkpoint(task.key, folder, task.bases, task.checkpoint, listed=False)).id
    except BucketUnavailable:
        raise
    except (StokerError, OSError) as error:
        raise Conflict(f"The present files of {task.key} cannot be saved ({error}). {advice}") from None


async def prepare_swap(workspaces: Workspaces, folder: Path, plan: Plan) -> Swap | None:
    """Changes nothing that shows, until the task's record names the new checkpoint."""
    store, wanted, bases = workspaces.store(plan.task.key), plan.target.checkpoint, plan.target.bases
    if bases is None:
        return None
    await in_thread(lambda: store.require_all(wanted, bases))
    old, files = await asyncio.gather(
        present_files(workspaces, folder, plan.task, "Mend that, or rewind without files."),
        in_thread(lambda: describe(store, wanted, bases, plan.redactor) if wanted else Files(EMPTY_TREE, bases)),
    )
    return Swap(old, replace(files, checkpoint=await in_thread(lambda: _commit(store, folder, plan, old, files))))


def _commit(store: TaskStore, folder: Path, plan: Plan, old: str | None, wanted: Files) -> str:
    task, source = plan.task, wanted.checkpoint
    with store.writing():
        # The provider's transcript stays, so that after an undo its own conversation goes on.
        transcript = store.tree_of(old, TRANSCRIPT)
        same = transcript == store.tree_of(source, TRANSCRIPT)
        # An undo gives back the very checkpoint, by which Stoker knows whether it has landed.
        if same and plan.undoes and source not in (task.checkpoint, EMPTY_TREE) and not _overtaken(store, task, source):
            new = source
        else:
            new = store.commit(
                store.tree_of(source) if same else with_subtrees(store, source, {TRANSCRIPT: transcript}), old
            )
        if new != old and folder.exists():
            urls = {repository.name: repository.url for repository in plan.project.repositories}
            switch.intend(folder, new, switch.Switch(old, task.bases or [], wanted.bases, urls))
    return new


def _overtaken(store: TaskStore, task: Task, checkpoint: str) -> bool:
    """A landing stands for every checkpoint before its own, also for one whose work a rewind had taken out."""
    landed = task.landed_checkpoint
    # One that was refused may have landed in some of the repositories.
    in_part = task.landing is not None and task.landing.state is LandingState.REFUSED
    return checkpoint != landed and (in_part or store.contains(landed, checkpoint))


async def finish_swap(workspaces: Workspaces, folder: Path, task: str, swap: Swap) -> None:
    """The rewind stands even if this fails: whoever next uses the folder finishes it, or says why they cannot."""
    try:
        if holds_workspace(folder):
            await workspaces.finish_switch(task, folder, swap.new.checkpoint)
    except (StokerError, OSError) as error:
        log.warning("the rewound files are not in place yet", task=task, cause=str(error))
