"""Everything that waits for a person. It is read from where things stand, so nothing has to be kept in step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import and_, func, literal, not_, or_, text, tuple_
from sqlmodel import col, select

from domain.access import Permission, Permitted, Person, permitted_in_project
from domain.inbox import Kind
from domain.memory import DecisionState
from domain.projects import ASIDES
from domain.status import Column, Pauser, State
from store import access, leads, memory
from store.database import Tx
from store.engines.portable import AsJson
from store.rows import Page, Window, page_of, whole_number
from store.tables import FollowUp, Landing, Mark, Memory, PauseAll, Project, Result, Task, personal

# Where an item is within its kind: a board position, and an id.
Place = tuple[float, int]


@dataclass(frozen=True)
class Item:
    kind: Kind
    place: Place
    title: str
    reason: str
    permitted: Permitted
    project_id: str | None = None
    task_id: int | None = None
    decision_id: int | None = None


@dataclass(frozen=True)
class Scope:
    person: Person
    project_id: str | None = None
    kind: Kind | None = None
    # Other people's tasks too.
    everyone: bool = False


def _indexed(condition: str) -> Any:
    return text(" ".join(condition.split()))


def _refusal(task: Task) -> str | None:
    if task.landing and task.landing.follow_up_id:
        return "Its agent has had the conflict to resolve. Land it again."
    return task.landing.reason if task.landing else None


_STATUS = AsJson(Task.status)
_ASKING = _STATUS["asking"].as_boolean()
_IN_PROGRESS = col(Task.column) == Column.IN_PROGRESS
_ON_AUTOPILOT = col(Task.project_id).in_(select(Project.id).where(Project.autopilot))
_ARCHIVED = select(Project.id).where(Project.archived)
_LANDING_IN_HAND = or_(
    col(Task.id).in_(select(Landing.task_id)), and_(col(Task.landing).is_not(None), _indexed(personal.REFUSED))
)
# A file that no repository owns has an empty name for one.
_IN_A_REPOSITORY = (
    select(Result.task_id)
    .where(Result.task_id == Task.id, func.replace(Result.changes, '"repository":""', "").contains('"repository":"'))
    .exists()
)
_LANDING = AsJson(Task.landing)
_CONFLICTED = and_(_LANDING["conflicts"].as_string() != "[]", _LANDING["follow_up_id"].as_string().is_(None))
_QUEUED = select(FollowUp.task_id).where(_indexed(personal.QUEUED), not_(col(FollowUp.immediate)))
_CONDITIONS: dict[Kind, Sequence[Any]] = {
    Kind.APPROVAL: [Task.state == State.AWAITING_APPROVAL],
    Kind.QUESTION: [_IN_PROGRESS, _ASKING],
    Kind.PAUSED: [Task.state == State.PAUSED, _STATUS["pausers"].as_string() != f'["{Pauser.EVERYTHING}"]'],
    Kind.BLOCKED: [
        Task.state == State.WAITING,
        not_(_ASKING),
        _STATUS["wake_at"].as_string().is_(None),
        _STATUS["blocked_by"].as_string() == "[]",
    ],
    Kind.HELD: [_indexed(personal.HELD), Task.id > 0],
    Kind.HALTED: [
        _indexed(personal.HALTED),
        _STATUS["hold"].as_string().is_(None),
        or_(_IN_PROGRESS, and_(not_(_ON_AUTOPILOT), col(Task.id) > 0)),
    ],
    Kind.QUEUE_HELD: [col(Task.id).in_(_QUEUED), _STATUS["queue_held"].as_boolean()],
    Kind.CONFLICT: [_indexed(personal.REFUSED), not_(_IN_PROGRESS), _CONFLICTED],
    Kind.LANDING_REFUSED: [_indexed(personal.REFUSED), not_(_IN_PROGRESS), not_(_CONFLICTED)],
    Kind.REVIEW: [Task.column == Column.IN_REVIEW, Task.id > 0, not_(_LANDING_IN_HAND)],
    Kind.READY_TO_LAND: [_indexed(personal.UNLANDED), not_(_LANDING_IN_HAND), _IN_A_REPOSITORY],
}
_NEEDS = {Kind.APPROVAL: Permission.APPROVE, Kind.RETURNED: Permission.VIEW_PAGE}
_REASONS: dict[Kind, Callable[[Task], str | None]] = {
    Kind.QUESTION: lambda task: f"Its agent asks: {task.question}",
    Kind.QUEUE_HELD: lambda _: "Its queue is on hold, with follow-ups in it. Send it on, or remove them.",
    Kind.CONFLICT: _refusal,
    Kind.LANDING_REFUSED: _refusal,
    Kind.READY_TO_LAND: lambda _: "It is Done, and ready to land.",
}


def page(tx: Tx, scope: Scope, window: Window) -> Page[Item]:
    found = [*islice(_items(tx, scope, window), window.limit + 1)]
    return page_of(found, window, lambda item: f"{item.kind}:{item.place[0]}:{item.place[1]}")


def is_ready_to_land(tx: Tx, task: Task) -> bool:
    if task.column is not Column.DONE or not task.changed_files:
        return False
    return tx.exec(select(Task.id).where(Task.id == task.id, *_CONDITIONS[Kind.READY_TO_LAND])).first() is not None


def _cursor(cursor: str) -> tuple[Kind, Place]:
    kind, position, number = cursor.split(":")
    whole_number(number.removeprefix("-"))
    return Kind(kind), (float(position), int(number))


def _items(tx: Tx, scope: Scope, window: Window) -> Iterator[Item]:
    kinds = list(Kind)
    first, place = window.after(_cursor) or (kinds[0], None)
    for kind in kinds[kinds.index(first) :]:
        after = place if kind is first else None
        if scope.kind not in (None, kind):
            continue
        if kind is Kind.DECISION:
            yield from _decisions(tx, scope, after, window.limit + 1)
        elif kind is not Kind.ALL_PAUSED:
            yield from _tasks(tx, scope, kind, after, window.limit + 1)
        elif not after and (pause := tx.get(PauseAll, 1)):
            reason = f"{pause.by} paused everything. No agent works meanwhile."
            yield Item(kind, (0, 0), "Everything is paused", reason, permitted_in_project(scope.person, frozenset()))


def _tasks(tx: Tx, scope: Scope, kind: Kind, after: Place | None, limit: int) -> Iterator[Item]:
    query = select(Task).where(col(Task.deleted_at).is_(None), *_conditions(tx, scope, kind))
    if scope.project_id:
        # As an expression, so that the project's index does not take the place of the kind's narrower one.
        query = query.where(col(Task.project_id).concat("") == scope.project_id)
    if after:
        query = query.where(tuple_(col(Task.position), col(Task.id)) > tuple_(*map(literal, after)))
    for task in tx.exec(query.order_by(col(Task.position), col(Task.id)).limit(limit)).all():
        if kind is Kind.RETURNED:
            reason = tx.get_one(Mark, (task.id, scope.person.id)).returned
        else:
            reason = _REASONS[kind](task) if kind in _REASONS else task.status.reason
        permitted = access.permissions_on(tx, scope.person, task)
        title = task.title if Permission.VIEW in permitted else task.shown_title
        shown = access.veiled(tx, scope.person, reason or "")
        yield Item(kind, (task.position, task.id), title, shown, permitted, task.project_id, task.id)


def _conditions(tx: Tx, scope: Scope, kind: Kind) -> Iterator[Any]:
    marked = select(Mark.task_id).where(Mark.user_id == scope.person.id)
    yield access.seen(tx, scope.person, _NEEDS.get(kind, Permission.VIEW))
    if kind is Kind.RETURNED:
        yield col(Task.id).in_(marked.where(col(Mark.returned).is_not(None)))
        return
    yield from _CONDITIONS[kind]
    yield col(Task.kind).not_in(ASIDES)
    yield col(Task.id).not_in(marked.where(col(Mark.snooze_id).is_not(None)))
    yield or_(_IN_PROGRESS, col(Task.project_id).not_in(_ARCHIVED))
    if not scope.everyone and kind is not Kind.APPROVAL:
        yield Task.owner_id == scope.person.id
    if kind is Kind.REVIEW:
        led = [each.id for each in tx.exec(select(Project)).all() if each.settings.lead_review and leads.of(tx, each)]
        reviewed = col(Task.reviewed_run).is_not_distinct_from(Task.run_id)
        yield or_(col(Task.project_id).not_in(led), col(Task.state) != State.COMPLETED, reviewed)


def _decisions(tx: Tx, scope: Scope, after: Place | None, limit: int) -> Iterator[Item]:
    query = select(Memory).where(Memory.state == DecisionState.PROPOSED, col(Memory.project_id).not_in(_ARCHIVED))
    query = query.where(memory.seen(tx, scope.person, Permission.APPROVE))
    if scope.project_id:
        query = query.where(Memory.project_id == scope.project_id)
    if after:
        query = query.where(Memory.id > after[1])
    for each in tx.exec(query.order_by(col(Memory.id)).limit(limit)).all():
        proposer = "An agent" if each.task_id else "A member"
        reason = f"{proposer} proposes this decision. Later tasks are told of it once it is accepted."
        permitted = memory.permissions_on(tx, scope.person, each)
        yield Item(Kind.DECISION, (0, each.id), each.text, reason, permitted, each.project_id, each.task_id, each.id)
