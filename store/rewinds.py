"""Moves a task's conversation, and perhaps its files, to another turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import col, delete, func, select, update

from domain import lifecycle, rewinds
from domain.beginnings import Files
from domain.checks import CheckResult
from domain.commands import CommandKind, Errand, Wakeup
from domain.errors import Conflict, Invalid, NotFound
from domain.events import Event, EventType, fit_to_show
from domain.limits import MAX_UPDATE_CHARS, cut
from domain.memory import MemoryKind
from domain.outcomes import Ending
from domain.redaction import Redactor
from domain.rewinds import Position
from domain.status import Column, State
from store import beginnings, commands, events, memory, turns, upkeep
from store.database import Tx
from store.rows import Page, Window, page_by_number, require_work
from store.secrets import Keyring
from store.tables import EventRow, Note, Project, Rewind, Task, Turn
from store.transitions import set_status


@dataclass(frozen=True)
class Plan:
    """A rewind as it would be, were the task to stay as it was read."""

    task: Task
    project: Project
    redactor: Redactor
    # With bases, the files go there too.
    target: Position
    reason: str | None = None
    undoes: int | None = None


@dataclass(frozen=True)
class Swap:
    # The files that were there, whether or not a turn had saved them.
    old: str | None
    new: Files


def plan(tx: Tx, task: Task, number: int, *, files: bool, reason: str | None) -> Plan:
    _check(task)
    turn = turn_of(tx, task, number)
    if files:
        require_files(turn, "Rewind without files, or to another turn.")
    moves = number != task.last_turn
    if not moves and not files:
        raise Conflict(f"The conversation is at turn {number} already. Name an earlier turn, or rewind the files too.")
    differ = turn.bases is None or turn.checkpoint != task.checkpoint
    target = Position(
        number,
        turn.checkpoint if files else None,
        turn.bases if files else None,
        checks_of(tx, task, number) if files else [],
        rewinds.note(reason, files=files, files_differ=differ),
        task.needs_retelling or moves,
    )
    return _planned(tx, task, target, reason, None)


def plan_undo(tx: Tx, task: Task, number: int | None) -> Plan:
    """By default, of the latest rewind that stands."""
    _check(task)
    query = select(Rewind).where(Rewind.task_id == task.id).order_by(col(Rewind.number).desc())
    standing = query.where(col(Rewind.undoes).is_(None), ~col(Rewind.undone))
    found = tx.exec((standing if number is None else query.where(Rewind.number == number)).limit(1)).first()
    if found is None and number is not None:
        raise NotFound(f"{task.key} has no rewind {number}. `stoker turns {task.key}` lists those it has.")
    if found is None or found.undone:
        raise Conflict(f"{task.key} has no rewind to undo." if found is None else "That rewind is undone already.")
    before = found.before
    if tx.get_one(Turn, (task.id, task.turns - 1)).started_at > found.at:
        # The agent's own conversation, and perhaps the files, have moved on since.
        note = before.note if found.files else rewinds.note(None, files=False, files_differ=True)
        before = Position(before.turn, before.checkpoint, before.bases, before.checks, note, needs_retelling=True)
    return _planned(tx, task, before, None, found.number)


def carry_out(tx: Tx, actor: str, planned: Plan, swap: Swap | None) -> Task:
    task, target = tx.get_one(Task, planned.task.id), planned.target
    _check(task)
    require_unchanged(task, planned.task)
    reason = planned.reason and fit_to_show(planned.reason, planned.redactor)
    number = (tx.exec(select(func.max(Rewind.number)).where(Rewind.task_id == task.id)).one() or 0) + 1
    old_files = (swap.old, task.bases) if swap else (None, None)
    before = Position(task.last_turn, *old_files, task.checks, unsent_note(tx, task), task.needs_retelling)
    made: dict[str, Any] = {"turn": target.turn, "files": swap is not None, "reason": reason, "undoes": planned.undoes}
    tx.add(Rewind(task_id=task.id, number=number, actor=actor, before=before, at=tx.now, **made))
    if planned.undoes:
        tx.get_one(Rewind, (task.id, planned.undoes)).undone = True
    _move_conversation(tx, task, target)
    if swap:
        _move_files(tx, task, swap.new, target)
    _void_review(tx, task)
    task.version += 1
    data = {"control": "undo_rewind" if planned.undoes else "rewind", "by": actor, "rewind": number}
    events.append(tx, task, [Event(EventType.CONTROL, reason, data | {"turn": target.turn, "files": bool(swap)})])
    return task


def turn_of(tx: Tx, task: Task, number: int) -> Turn:
    turn = tx.get(Turn, (task.id, number))
    if turn is None:
        raise Invalid(f"turn: {task.key} has no turn {number}. `stoker turns {task.key}` lists them, from 0.")
    return turn


def require_files(turn: Turn, advice: str) -> None:
    if turn.bases is None:
        raise Conflict(f"No checkpoint was saved at the end of turn {turn.number}, so its files are not kept. {advice}")


def require_unchanged(task: Task, seen: Task) -> None:
    if task.deleted_at or (task.turns, task.head, task.checkpoint) != (seen.turns, seen.head, seen.checkpoint):
        raise Conflict(f"{task.key} changed meanwhile, so nothing was done. Look at it, and ask again.")


def branch(tx: Tx, task: Task, number: int) -> Sequence[int]:
    return rewinds.branch(dict(tx.exec(select(Turn.number, Turn.follows).where(Turn.task_id == task.id)).all()), number)


def checks_of(tx: Tx, task: Task, number: int) -> list[CheckResult]:
    query = select(EventRow).where(
        EventRow.task_id == task.id, EventRow.turn == number, EventRow.type == EventType.CHECK
    )
    found = tx.exec(query.order_by(col(EventRow.seq)))
    return [CheckResult(each.data["name"], each.data["passed"], each.text or "") for each in found if each.data]


def unsent_note(tx: Tx, task: Task) -> str | None:
    return tx.exec(select(Note.text).where(Note.task_id == task.id, Note.of_rewind, col(Note.turn).is_(None))).first()


def history(tx: Tx, task: Task, window: Window) -> Page[Rewind]:
    return page_by_number(tx, select(Rewind).where(Rewind.task_id == task.id), Rewind.number, window)


def all_turns(tx: Tx, task: Task, window: Window) -> Page[Turn]:
    return page_by_number(tx, select(Turn).where(Turn.task_id == task.id), Turn.number, window)


def _check(task: Task) -> None:
    require_work(task, "Rewind")
    rewinds.check_rewindable(task.status, task.landing, has_run=task.turns > 0)


def _planned(tx: Tx, task: Task, target: Position, reason: str | None, undoes: int | None) -> Plan:
    return Plan(task, tx.get_one(Project, task.project_id), Keyring(tx, task).redactor, target, reason, undoes)


def _move_conversation(tx: Tx, task: Task, target: Position) -> None:
    kept = col(Turn.number).in_(branch(tx, task, target.turn))
    tx.exec(update(Turn).where(col(Turn.task_id) == task.id, col(Turn.rewound) == kept).values(rewound=~kept))
    task.head, task.needs_retelling, task.needs_continuing = target.turn, target.needs_retelling, False
    tx.exec(delete(Note).where(col(Note.task_id) == task.id, col(Note.of_rewind), col(Note.turn).is_(None)))
    if target.note:
        tx.add(Note(task_id=task.id, text=target.note, of_rewind=True))
    head = turns.head(tx, task)
    assert head and head.outcome, "every turn of a task at rest has ended"
    task.needs_briefing = not head.delivered and head.last_delivered < 0
    said = head.outcome.text if head.outcome.ending is Ending.COMPLETED else ""
    task.latest_update = cut(said, MAX_UPDATE_CHARS) or None


def _move_files(tx: Tx, task: Task, files: Files, target: Position) -> None:
    beginnings.give_files(tx, task, files)
    task.checks = target.checks
    # Later tasks must not be told of work that is gone.
    memory.forget_summary(tx, task)
    if task.state is State.COMPLETED and (report := turns.report(tx, task).strip()):
        memory.remember(tx, task, MemoryKind.SUMMARY, f"{task.title}: {report}")
    if task.status.occupied and not task.status.owed and not upkeep.is_started(task):
        # Whatever the warm agent left running belongs to the files that are going.
        set_status(tx, task, lifecycle.cool(task.status))
        commands.issue(tx, task, CommandKind.WAKE)


def _void_review(tx: Tx, task: Task) -> None:
    """A person has stepped in, and a verdict that comes later would be on other work."""
    if task.column is Column.IN_REVIEW and task.reviewed_run != task.run_id:
        task.reviewed_run = task.run_id
        if tx.get_one(Project, task.project_id).settings.lead_review:
            set_status(tx, task, replace(task.status, cause=None))
            tx.notices.append(Wakeup(Errand.REVIEW, task.project_id))
