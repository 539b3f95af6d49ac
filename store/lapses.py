"""A follow-up runs on its author's right to run the task, which they may have lost since they wrote it."""

from collections.abc import Sequence
from dataclasses import replace

from domain.access import Permission
from domain.events import Event, EventType
from domain.workspace import some_of
from store import access, events, queue
from store.database import Tx
from store.tables import FollowUp, Task
from store.transitions import set_status


def due(tx: Tx, task: Task) -> Sequence[FollowUp]:
    """What `queue.due` gives, once the queue is on hold for any of them whose author has lost that right."""
    found = queue.due(tx, task)
    if not any(has_lapsed(tx, task, each) for each in found):
        return found
    hold(tx, task)
    return queue.due(tx, task)


def has_lapsed(tx: Tx, task: Task, follow_up: FollowUp) -> bool:
    if follow_up.author_id is None or follow_up.lapsed:
        return False
    return Permission.EXECUTE not in access.permissions_on(tx, access.person(tx, follow_up.author_id), task)


def hold(tx: Tx, task: Task) -> None:
    """For all that wait, so that sending the queue on is one decision."""
    lapsed = [each for each in queue.waiting(tx, task.id) if has_lapsed(tx, task, each)]
    for each in lapsed:
        each.lapsed, each.immediate, each.approved = True, False, False
    authors = sorted({access.person(tx, each.author_id).name for each in lapsed if each.author_id})
    said = (
        f"{some_of(authors)} may no longer run this task, so the queue is on hold before what they wrote. "
        "Remove that, or send the queue on to run it all the same."
    )
    events.append(tx, task, [Event(EventType.WARNING, said)])
    set_status(tx, task, replace(task.status, queue_held=True))
