"""What people send to a task: follow-ups, at once or later, redirects and thread notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, func, select

from domain import lifecycle
from domain.access import Person
from domain.commands import CommandKind, Errand, Wakeup
from domain.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from domain.events import Event, EventType, fit_to_show
from domain.limits import MAX_INSTRUCTION_CHARS, MAX_QUEUED_FOLLOW_UPS
from domain.scheduling import check_time
from domain.status import Halt, State, Status
from store import announcements, attachments, chat, commands, events, lapses, queue, upkeep
from store.database import Tx
from store.rows import revise
from store.secrets import Keyring
from store.tables import FollowUp, Note, Task
from store.transitions import set_status

_UNSENT = (FollowUp.task_id == bindparam("task"), col(FollowUp.turn).is_(None))
_LENGTH_AND_END = select(func.count(), func.max(FollowUp.position)).where(*_UNSENT, col(FollowUp.due_at).is_(None))
_SCHEDULED = (
    select(FollowUp)
    .where(*_UNSENT, col(FollowUp.due_at).is_not(None))
    .order_by(col(FollowUp.due_at), col(FollowUp.created_at))
)
_DUE_BY = _SCHEDULED.where(col(FollowUp.due_at) <= bindparam("time"))


@dataclass(frozen=True)
class Draft:
    text: str
    attachment_ids: Sequence[str] = ()
    model: str | None = None
    approved: bool = False
    send_at: datetime | None = None
    quotes_logs: bool = False


def send(tx: Tx, person: Person, task: Task, draft: Draft) -> FollowUp:
    follow_up = _add(tx, person, task, draft)
    if draft.send_at:
        _schedule(tx, follow_up, draft.send_at)
        _record(tx, task, "schedule", person.name, follow_up, follow_up.text, send_at=draft.send_at.isoformat())
        set_status(tx, task, task.status)
    else:
        _record(tx, task, "follow_up", person.name, follow_up, follow_up.text)
        _send_by_hand(tx, task, follow_up)
        chat.report_intervention(tx, task, person.name, follow_up.text)
    return follow_up


def send_unattended(tx: Tx, task: Task, text: str, sender: str, send_at: datetime | None = None) -> FollowUp:
    """From an agent, or from Stoker."""
    follow_up = FollowUp(task_id=task.id, from_itself=sender == task.key, text=text, position=0, created_at=tx.now)
    if send_at:
        _schedule(tx, follow_up, send_at)
        _record(tx, task, "schedule", sender, follow_up, text, send_at=send_at.isoformat())
    else:
        _record(tx, task, "follow_up", sender, follow_up, text)
        _join_queue(tx, task, follow_up)
    return follow_up


def ask_human(tx: Tx, task: Task, question: str) -> None:
    """Once its turn ends, the task waits for a person's follow-up."""
    task.question = fit_to_show(question, Keyring(tx, task).redactor, MAX_INSTRUCTION_CHARS)
    events.append(tx, task, [Event(EventType.QUESTION, task.question)])
    set_status(tx, task, replace(task.status, asking=True))
    chat.report(tx, task, f"{task.key} asks: {task.question}")
    announcements.of_question(tx, task)


def redirect(tx: Tx, person: Person, task: Task, draft: Draft, run_id: str | None) -> None:
    check_run(task, run_id)
    status = lifecycle.redirect(replace(task.status, asking=False))
    queue.reset_loop_counts(task)
    chat.report_intervention(tx, task, person.name, draft.text)
    follow_up = _add(tx, person, task, draft)
    _record(tx, task, "redirect", person.name, follow_up, follow_up.text)
    _enqueue(tx, task, follow_up, status, CommandKind.REDIRECT, immediate=True)


def check_run(task: Task, run_id: str | None) -> None:
    if run_id and (run_id != task.run_id or not task.status.in_progress):
        raise Conflict(
            "That run has ended, so the instruction was not sent. Send it as a follow-up to start a new one."
        )


def add_note(tx: Tx, person: Person, task: Task, text: str) -> int:
    """A note gets no reply and starts nothing: it goes into the next turn. Returns its event's number."""
    tx.add(Note(task_id=task.id, author_id=person.id, text=text))
    events.record(tx, task, Event(EventType.NOTE, text, {"by": person.name}))
    return task.events


def unsent(tx: Tx, task: Task, offset: int, limit: int) -> list[FollowUp]:
    """The queue in the order of delivery, and then what is scheduled, the earliest first."""
    found = [*tx.all(queue.IN_ORDER.offset(offset).limit(limit), task=task.id)]
    queued, _ = tx.connection().execute(_LENGTH_AND_END, {"task": task.id}).one()
    later = _SCHEDULED.offset(max(0, offset - queued)).limit(limit - len(found))
    return [*found, *tx.all(later, task=task.id)]


def sent(tx: Tx, task: Task, offset: int, limit: int) -> Sequence[FollowUp]:
    query = select(FollowUp).where(FollowUp.task_id == task.id, col(FollowUp.turn).is_not(None))
    return tx.exec(query.order_by(col(FollowUp.turn), col(FollowUp.position)).offset(offset).limit(limit)).all()


def may_edit(person: Person, follow_up: FollowUp) -> bool:
    return follow_up.author_id in (None, person.id)


def get(tx: Tx, task: Task, follow_up_id: str) -> FollowUp:
    follow_up = tx.get(FollowUp, follow_up_id)
    if follow_up is None or follow_up.task_id != task.id:
        raise NotFound(f"{task.key} has no such follow-up. It may have been removed.")
    return follow_up


def edit(
    tx: Tx, person: Person, task: Task, follow_up: FollowUp, changes: Mapping[str, Any], version: int | None
) -> None:
    _require_unsent(follow_up)
    if changes.keys() - {"before"} and not may_edit(person, follow_up):
        raise Forbidden("Only its author can change a follow-up. You can move it, or remove it.")
    revise(follow_up, {name: changes[name] for name in ("text", "model") if name in changes}, version)
    if "attachment_ids" in changes:
        attachments.replace(tx, person, task, follow_up, changes["attachment_ids"])
    if "send_at" in changes:
        if not follow_up.due_at:
            raise Conflict("The follow-up is already in the queue, so it has no time to change. Schedule a new one.")
        _schedule(tx, follow_up, changes["send_at"])
    if "before" in changes:
        _move(tx, task, follow_up, changes["before"])
    _record(tx, task, "edit_follow_up", person.name, follow_up, changes.get("text"), fields=sorted(changes))
    if not follow_up.due_at:
        commands.issue(tx, task, CommandKind.QUEUE_CHANGED)


def remove(tx: Tx, person: Person, task: Task, follow_up: FollowUp, version: int | None) -> None:
    """Its text stays in the thread."""
    _require_unsent(follow_up)
    revise(follow_up, {}, version)
    _record(tx, task, "remove_follow_up", person.name, follow_up)
    attachments.replace(tx, person, task, follow_up, ())
    tx.flush()
    if follow_up.due_at:
        _unschedule(tx, follow_up)
        upkeep.reconsider(tx, task)
    else:
        commands.issue(tx, task, CommandKind.QUEUE_CHANGED)
    tx.delete(follow_up)
    set_status(tx, task, task.status)


def send_now(tx: Tx, person: Person, task: Task, follow_up: FollowUp) -> None:
    _require_unsent(follow_up)
    if not follow_up.due_at:
        raise Conflict("The follow-up is already in the queue.")
    _record(tx, task, "send_now", person.name, follow_up)
    _send_by_hand(tx, task, follow_up)
    _unschedule(tx, follow_up)


def queue_if_due(tx: Tx, follow_up_id: str) -> float | None:
    """Returns the seconds that are left, or None once there is nothing more to wait for."""
    follow_up = tx.get(FollowUp, follow_up_id)
    if follow_up is None or follow_up.due_at is None:
        return None
    if follow_up.due_at > tx.now:
        return (follow_up.due_at - tx.now).total_seconds()
    task = tx.get_one(Task, follow_up.task_id)
    # Each has a timer of its own. Those for one time, or that an outage has made late, ring in any order.
    for each in tx.all(_DUE_BY, task=task.id, time=follow_up.due_at):
        _come_due(tx, task, each)
    return None


def _come_due(tx: Tx, task: Task, follow_up: FollowUp) -> None:
    lapsed = not task.deleted_at and lapses.has_lapsed(tx, task, follow_up)
    if not task.deleted_at:
        _record(tx, task, "due", "its schedule", follow_up)
        _join_queue(tx, task, follow_up, hold=lapsed)
    follow_up.due_at = None
    if lapsed:
        lapses.hold(tx, task)


def _add(tx: Tx, person: Person, task: Task, draft: Draft) -> FollowUp:
    follow_up = FollowUp(
        task_id=task.id,
        author_id=person.id,
        text=draft.text,
        model=draft.model,
        approved=draft.approved,
        quotes_logs=draft.quotes_logs,
        position=0,
        created_at=tx.now,
    )
    if draft.attachment_ids:
        tx.add(follow_up)
        tx.flush()
        attachments.give(tx, person, task, draft.attachment_ids, follow_up.id)
    return follow_up


def _join_queue(tx: Tx, task: Task, follow_up: FollowUp, *, hold: bool = False) -> None:
    """Nobody is there to decide otherwise, so a hold on the queue or the task holds this one too."""
    held = hold or task.status.queue_held or task.status.hold
    status = replace(task.status, queue_held=True) if held else lifecycle.follow_up(task.status)
    _enqueue(tx, task, follow_up, status, CommandKind.QUEUE_CHANGED, immediate=not held and status != task.status)


def _send_by_hand(tx: Tx, task: Task, follow_up: FollowUp) -> None:
    queue.reset_loop_counts(task)
    # It answers whatever the agent has asked.
    status = lifecycle.follow_up(replace(task.status, asking=False))
    # A run that waits for approval takes what is sent meanwhile into its first prompt.
    immediate = status != task.status or status.phase is State.AWAITING_APPROVAL
    # One that comes on the heels of an interrupt goes as it would a moment later.
    immediate |= status.halt is Halt.INTERRUPT and status.queue_held
    if _enqueue(tx, task, follow_up, status, CommandKind.QUEUE_CHANGED, immediate=immediate) > MAX_QUEUED_FOLLOW_UPS:
        raise TooLarge(f"A task's queue holds at most {MAX_QUEUED_FOLLOW_UPS:,} follow-ups. Wait, or remove some.")


def _enqueue(tx: Tx, task: Task, follow_up: FollowUp, status: Status, kind: CommandKind, *, immediate: bool) -> int:
    """Returns about how long the queue now is."""
    count, last = tx.connection().execute(_LENGTH_AND_END, {"task": task.id}).one()
    if immediate and status.phase is State.AWAITING_APPROVAL and not task.needs_briefing:
        # The follow-up that asked for this run keeps its place ahead of the new one.
        for earlier in queue.due(tx, task):
            earlier.immediate = True
    # Past every follow-up that a turn could still give back, too.
    follow_up.position, follow_up.immediate = max(last or 0, task.events) + 1, immediate
    tx.add(follow_up)
    set_status(tx, task, queue.lift_idle_hold(tx, task, status) if immediate else status)
    commands.issue(tx, task, kind)
    return int(count) + 1


def _schedule(tx: Tx, follow_up: FollowUp, when: datetime) -> None:
    delay = None if follow_up.due_at else when - tx.now
    follow_up.send_at = follow_up.due_at = check_time(when, tx.now)
    tx.add(follow_up)
    tx.notices.append(Wakeup(Errand.FOLLOW_UP, follow_up.id, follow_up.task_id, delay))


def _unschedule(tx: Tx, follow_up: FollowUp) -> None:
    follow_up.due_at = None
    tx.notices.append(Wakeup(Errand.FOLLOW_UP, follow_up.id, follow_up.task_id))


def _move(tx: Tx, task: Task, follow_up: FollowUp, before: str | None) -> None:
    if follow_up.due_at:
        raise Conflict("A scheduled follow-up has no place in the queue yet. Change its time instead.")
    queued = queue.waiting(tx, task.id)
    order = [each for each in queued if each is not follow_up]
    ids = [each.id for each in order]
    if before is not None and before not in ids:
        raise Invalid("before: name another follow-up that is in this task's queue, or null for its end.")
    order.insert(len(order) if before is None else ids.index(before), follow_up)
    # The places stay as they are, with what they mean, and the follow-ups change places.
    places = zip(sorted(each.position for each in queued), [each.immediate for each in queued], strict=True)
    for each, (position, immediate) in zip(order, places, strict=True):
        each.position, each.immediate = position, immediate


def _require_unsent(follow_up: FollowUp) -> None:
    if follow_up.turn is not None:
        raise Conflict(f"The follow-up has already been sent, in turn {follow_up.turn}. Send another instead.")


def _record(
    tx: Tx, task: Task, control: str, actor: str, follow_up: FollowUp, text: str | None = None, **details: object
) -> None:
    events.record(
        tx,
        task,
        Event(EventType.CONTROL, text, {"control": control, "by": actor, "follow_up_id": follow_up.id, **details}),
    )
