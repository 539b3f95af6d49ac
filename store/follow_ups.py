"""What people send to a task: follow-ups, redirects and thread notes."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import col, func, select

from domain import lifecycle
from domain.access import Person
from domain.commands import CommandKind
from domain.errors import Conflict, TooLarge
from domain.events import Event, EventType
from domain.limits import MAX_QUEUED_FOLLOW_UPS
from domain.status import State, Status
from store import attachments, commands, events, queue
from store.database import Tx
from store.tables import FollowUp, Note, Task
from store.transitions import set_status

_LENGTH_AND_END = select(func.count(), func.max(FollowUp.position)).where(
    FollowUp.task_id == bindparam("task"), col(FollowUp.turn).is_(None)
)


def send(tx: Tx, person: Person, task: Task, text: str, model: str | None, attachment_ids: Sequence[str]) -> FollowUp:
    status = lifecycle.follow_up(task.status)
    # A run that waits for approval takes what is sent meanwhile into its first prompt.
    immediate = status != task.status or status.phase is State.AWAITING_APPROVAL
    follow_up = _add(tx, person, task, text, model, attachment_ids, immediate=immediate)
    _announce(tx, person, task, follow_up, status, CommandKind.QUEUE_CHANGED)
    return follow_up


def redirect(tx: Tx, person: Person, task: Task, text: str, run_id: str | None, attachment_ids: Sequence[str]) -> None:
    if run_id and run_id != task.run_id:
        raise Conflict("That run has ended, and the task has moved on. Read the task, then send it again.")
    status = lifecycle.redirect(task.status)
    follow_up = _add(tx, person, task, text, None, attachment_ids, immediate=True)
    _announce(tx, person, task, follow_up, status, CommandKind.REDIRECT)


def add_note(tx: Tx, person: Person, task: Task, text: str) -> int:
    """A note gets no reply and starts nothing: it goes into the next turn. Returns its event's number."""
    tx.add(Note(task_id=task.id, text=text))
    events.record(tx, task, Event(EventType.NOTE, text, {"by": person.name}))
    return task.events


def _add(
    tx: Tx, person: Person, task: Task, text: str, model: str | None, attachment_ids: Sequence[str], *, immediate: bool
) -> FollowUp:
    count, last = tx.exec(_LENGTH_AND_END, params={"task": task.id}).one()
    if count >= MAX_QUEUED_FOLLOW_UPS:
        raise TooLarge(f"A task's queue holds at most {MAX_QUEUED_FOLLOW_UPS:,} follow-ups. Wait, or remove some.")
    follow_up = FollowUp(
        task_id=task.id,
        author_id=person.id,
        text=text,
        model=model,
        # Past every follow-up that a turn could still give back.
        position=max(last or 0, task.events) + 1,
        immediate=immediate,
        created_at=tx.now,
    )
    tx.add(follow_up)
    attachments.give(tx, person, task, attachment_ids, follow_up.id)
    return follow_up


def _announce(tx: Tx, person: Person, task: Task, follow_up: FollowUp, status: Status, kind: CommandKind) -> None:
    control = "redirect" if kind is CommandKind.REDIRECT else "follow_up"
    data = {"control": control, "by": person.name, "follow_up_id": follow_up.id}
    events.record(tx, task, Event(EventType.CONTROL, follow_up.text, data))
    set_status(tx, task, queue.lift_idle_hold(tx, task, status) if follow_up.immediate else status)
    commands.issue(tx, task, kind)
