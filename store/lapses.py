"""A follow-up or a note reaches the agent on its author's right to run the task, which they may have lost since."""

from collections.abc import Sequence
from dataclasses import replace

from domain.access import Permission
from domain.events import Event, EventType
from domain.workspace import some_of
from store import access, events, queue
from store.database import Tx
from store.tables import FollowUp, Note, Task
from store.transitions import set_status


def due(tx: Tx, task: Task) -> Sequence[FollowUp]:
    """What `queue.due` gives, once the queue is on hold for any of them whose author has lost that right."""
    found = queue.due(tx, task)
    if not any(has_lapsed(tx, task, each) for each in found):
        return found
    hold(tx, task)
    return queue.due(tx, task)


def notes(tx: Tx, task: Task) -> Sequence[Note]:
    """Those for the next turn. Nobody can remove a note or send it on, so one that has lapsed is dropped."""
    found = queue.unsent_notes(tx, task)
    lapsed = [each for each in found if _has_lost_right(tx, task, each.author_id)]
    if not lapsed:
        return found
    said = (
        f"{_authors(tx, lapsed)} may no longer run this task, so the agent is not given their notes. "
        "To pass one on, send it yourself."
    )
    events.append(tx, task, [Event(EventType.WARNING, said)])
    for each in lapsed:
        tx.delete(each)
    return queue.unsent_notes(tx, task)


def has_lapsed(tx: Tx, task: Task, follow_up: FollowUp) -> bool:
    return not follow_up.lapsed and _has_lost_right(tx, task, follow_up.author_id)


def hold(tx: Tx, task: Task) -> None:
    """For all that wait, so that sending the queue on is one decision."""
    lapsed = [each for each in queue.waiting(tx, task.id) if has_lapsed(tx, task, each)]
    for each in lapsed:
        each.lapsed, each.immediate, each.approved = True, False, False
    said = (
        f"{_authors(tx, lapsed)} may no longer run this task, so the queue is on hold before what they wrote. "
        "Remove that, or send the queue on to run it all the same."
    )
    events.append(tx, task, [Event(EventType.WARNING, said)])
    set_status(tx, task, replace(task.status, queue_held=True))


def _has_lost_right(tx: Tx, task: Task, author_id: str | None) -> bool:
    if author_id is None:
        return False
    return Permission.EXECUTE not in access.permissions_on(tx, access.person(tx, author_id), task)


def _authors(tx: Tx, written: Sequence[FollowUp | Note]) -> str:
    ids = {each.author_id for each in written if each.author_id}
    return some_of(sorted(access.person(tx, each).name for each in ids))
