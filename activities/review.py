"""Reads the diff of the next task to review, and puts it before the lead."""

from contextlib import aclosing

from activities import patches
from activities.machine import Machine
from domain.errors import BucketUnavailable, StokerError
from domain.lead import MAX_DIFF_CHARS
from domain.limits import storable
from domain.redaction import Redactor
from store import reviews
from store.tables import Task


async def begin_review(machine: Machine, project_id: str) -> bool:
    """Returns whether there was a task to review."""
    candidate = await machine.database.read(reviews.next_candidate, project_id)
    if candidate:
        diff = await start_of_diff(machine, candidate.task, candidate.redactor, MAX_DIFF_CHARS)
        await machine.database.write(reviews.begin, candidate.task, diff)
    return candidate is not None


async def start_of_diff(machine: Machine, task: Task, redactor: Redactor, chars: int) -> str:
    """At least that much of it, for a model to read."""
    start = bytearray()
    if not task.checkpoint:
        return ""
    patch = machine.workspaces.diff(task.key, task.checkpoint, task.bases or (), binary=False)
    try:
        async with aclosing(patches.redacted(patch, redactor)) as pieces:
            async for piece in pieces:
                start += piece
                if len(start) > 4 * chars:
                    break
    except BucketUnavailable:
        raise
    except StokerError as error:
        return f"The diff cannot be read: {error}"
    return storable(start.decode(errors="replace"))
