"""The files of a task that begins with some. They are in place before the task exists, so it is never half made."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from activities.workspace import diffs
from activities.workspace.copies import copy_store
from activities.workspace.files import discard
from activities.workspace.jobs import in_thread
from activities.workspace.store import TaskStore
from activities.workspace.workspaces import Workspaces
from domain.beginnings import Files
from domain.events import fit_to_show
from domain.keys import task_key
from domain.limits import MAX_REPORT_BYTES
from domain.redaction import Redactor
from domain.workspace import Base
from store import beginnings
from store.database import Database
from store.launches import Stock
from store.tables import Objective, Task

REPORTS = ("summary.md", "commit-message.txt")
# Past the limit, so that a secret at the cut is still whole when it is redacted.
REPORT_BYTES_READ = 5 * MAX_REPORT_BYTES


@asynccontextmanager
async def reserved(database: Database, workspaces: Workspaces, project_id: str, owner_id: str) -> AsyncIterator[int]:
    """The id for a new task. Unless that task exists at the end, whatever was made under its key is removed."""
    task_id = await database.write(beginnings.reserve_id, project_id, owner_id)
    try:
        yield task_id
    finally:
        # As a write, it waits for one that the block may have left under way.
        if not await database.write(lambda tx: tx.get(Task, task_id) is not None):
            await workspaces.remove(task_key(task_id))
            await asyncio.to_thread(discard, database.home.sandboxes / task_key(task_id))


def describe(store: TaskStore, checkpoint: str, bases: Sequence[Base], redactor: Redactor) -> Files:
    """Blocks."""
    paths = [f"task-output/{name}" for name in REPORTS]
    found = {}
    for record in store.git.records("ls-tree", "-z", "--long", checkpoint, "--", *paths):
        head, _, path = record.partition("\t")
        mode, _, blob, size = head.split()
        if mode.startswith("100") and int(size) <= REPORT_BYTES_READ:
            found[path] = report_text(store.git.run("cat-file", "blob", blob), redactor)
    return Files(checkpoint, list(bases), diffs.list_changes(store, checkpoint, bases), *map(found.get, paths))


def report_text(content: bytes, redactor: Redactor) -> str | None:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()
    return fit_to_show(text, redactor, MAX_REPORT_BYTES) or None


@asynccontextmanager
async def stocked(
    database: Database, workspaces: Workspaces, objective: Objective | None, owner_id: str, count: int
) -> AsyncIterator[Stock | None]:
    """For the tasks that an objective is about to launch, if it has files for them to begin with."""
    if objective is None or objective.files is None:
        yield None
        return
    source, task_ids = workspaces.store(objective.id), []
    await in_thread(partial(source.require, objective.files.checkpoint))
    async with AsyncExitStack() as stack:
        for _ in range(count):
            task_ids.append(
                await stack.enter_async_context(reserved(database, workspaces, objective.project_id, owner_id))
            )
            await in_thread(partial(copy_store, source, workspaces.store(task_key(task_ids[-1]))))
        yield Stock(task_ids, objective.files)
