"""Reads the diff of the next task to review, and puts it before the lead."""

from contextlib import aclosing

from activities import patches
from activities.machine import Machine
from domain.errors import StokerError
from domain.lead import MAX_DIFF_CHARS
from domain.limits import storable
from store import reviews
from store.reviews import Candidate


async def begin_review(machine: Machine, project_id: str) -> bool:
    """Returns whether there was a task to review."""
    candidate = await machine.database.read(reviews.next_candidate, project_id)
    if candidate:
        await machine.database.write(reviews.begin, candidate.task, await _diff(machine, candidate))
    return candidate is not None


async def _diff(machine: Machine, candidate: Candidate) -> str:
    task, start = candidate.task, bytearray()
    if not task.checkpoint:
        return ""
    patch = machine.workspaces.diff(task.key, task.checkpoint, task.bases or ())
    try:
        async with aclosing(patches.redacted(patch, candidate.redactor)) as pieces:
            async for piece in pieces:
                start += piece
                if len(start) > 4 * MAX_DIFF_CHARS:
                    break
    except StokerError as error:
        return f"The diff cannot be read: {error}"
    return storable(start.decode(errors="replace"))
