"""A project's memory: summaries, review notes and decisions, found by the database's full-text search."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import ColumnElement, Text, bindparam, func
from sqlmodel import and_, col, delete, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from domain.access import Permission, Permitted, Person, refuse, why_not
from domain.errors import Conflict
from domain.events import fit_to_show
from domain.keys import task_key
from domain.memory import (
    MAX_RANKED,
    MAX_STORED_CHARS,
    DecisionState,
    MemoryKind,
    rarest,
    recollection,
    search_words,
    why_not_decide,
)
from domain.sharing import private_to
from store import access
from store.audience import Audience
from store.database import Tx
from store.engines.portable import any_of, best_matches, is_postgres, matching
from store.rows import find
from store.secrets import Keyring
from store.tables import Memory, Project, Task

_OF_PROJECT = select(Memory.id).where(Memory.project_id == bindparam("project"))
_FORGET_SUMMARY = delete(Memory).where(col(Memory.task_id) == bindparam("task"), col(Memory.kind) == MemoryKind.SUMMARY)
_RECALLED = 10


def _capped_count(query: SelectOfScalar[int]) -> SelectOfScalar[int]:
    return select(func.count()).select_from(query.limit(MAX_RANKED + 1).subquery())


_SIZE = _capped_count(_OF_PROJECT)


def remember(tx: Tx, task: Task, kind: MemoryKind, text: str) -> Memory:
    if kind is MemoryKind.SUMMARY:
        # Each summary covers all of the task's work so far.
        forget_summary(tx, task)
    entry = Memory(
        project_id=task.project_id,
        task_id=task.id,
        private_to=private_to(task.owner_id, task.sharing),
        kind=kind,
        text=fit_to_show(text, Keyring(tx, task).redactor, MAX_STORED_CHARS),
        state=DecisionState.PROPOSED if kind is MemoryKind.DECISION else None,
        created_at=tx.now,
    )
    tx.add(entry)
    return entry


def forget_summary(tx: Tx, task: Task) -> None:
    tx.flush()
    tx.connection().execute(_FORGET_SUMMARY, {"task": task.id})


def add_decision(tx: Tx, person: Person, project: Project, text: str) -> Memory:
    """It is the whole project's. From someone who may not accept it, it is a proposal."""
    accepts = Permission.APPROVE in access.permissions_by_audience(tx, person, project.id, None)
    entry = Memory(
        project_id=project.id,
        kind=MemoryKind.DECISION,
        text=fit_to_show(text.strip(), Keyring(tx, project, person.id).redactor, MAX_STORED_CHARS),
        state=DecisionState.ACCEPTED if accepts else DecisionState.PROPOSED,
        created_at=tx.now,
    )
    tx.add(entry)
    tx.flush()
    return entry


def permissions_on(tx: Tx, person: Person, entry: Memory) -> Permitted:
    return access.permissions_by_audience(tx, person, entry.project_id, entry.private_to)


def decide(tx: Tx, person: Person, memory_id: int, state: DecisionState) -> Memory:
    entry = _get(tx, person, memory_id, Permission.APPROVE)
    if refusal := why_not_decide(entry.kind, entry.state, state):
        raise Conflict(refusal)
    entry.state = state
    return entry


def forget(tx: Tx, person: Person, memory_id: int) -> None:
    tx.delete(_get(tx, person, memory_id, Permission.CHANGE))


def seen(tx: Tx, person: Person, permission: Permission = Permission.VIEW) -> ColumnElement[bool]:
    return access.seen_by_audience(tx, person, col(Memory.project_id), col(Memory.private_to), permission)


def for_prompts_of(tx: Tx, task: Task) -> ColumnElement[bool]:
    return Audience.of(tx, task).rows(tx, col(Memory.project_id), col(Memory.private_to))


def search(
    tx: Tx,
    project_id: str | None,
    allowed: ColumnElement[bool],
    text: str | None,
    offset: int,
    limit: int,
    kind: MemoryKind | None = None,
    state: DecisionState | None = None,
) -> Sequence[Memory]:
    """The best matches first, or with no text the newest. A rejected decision is found only when asked for."""
    query = select(Memory).where(allowed, *([Memory.project_id == project_id] if project_id else []))
    not_rejected = or_(col(Memory.state).is_(None), Memory.state != DecisionState.REJECTED)
    query = query.where(Memory.state == state if state else not_rejected, *([Memory.kind == kind] if kind else []))
    if text is None:
        return tx.exec(query.order_by(col(Memory.id).desc()).offset(offset).limit(limit)).all()
    if not (words := search_words(text)):
        return []
    query = best_matches(tx, query, words)
    return tx.exec(query.offset(offset).limit(limit)).all()


def recall(tx: Tx, task: Task, about: str) -> str:
    """What an agent is told with its instructions: what bears on them, and the latest decisions that were accepted."""
    (entries_kept,) = tx.all(_SIZE, project=task.project_id)
    if not entries_kept:
        return ""
    if entries_kept > MAX_RANKED:
        count, words = _entries_with_word(is_postgres(tx)), search_words(about)
        about = " ".join(
            rarest({word: tx.all(count, project=task.project_id, word=any_of([word]))[0] for word in words})
        )
    allowed = for_prompts_of(tx, task)
    relevant = search(tx, task.project_id, and_(allowed, *_not_of_rivals(task)), about, 0, _RECALLED)
    decided = search(tx, task.project_id, allowed, None, 0, _RECALLED, state=DecisionState.ACCEPTED)
    # Its own summary and review notes reach it in other ways.
    useful = [
        each
        for each in relevant
        if each.state is DecisionState.ACCEPTED or (not each.state and each.task_id != task.id)
    ]
    entries = {entry.id: entry for entry in sorted([*useful, *decided], key=lambda entry: not entry.state)}
    return recollection((_label(entry), entry.text) for entry in entries.values())


@cache
def _entries_with_word(postgres: bool) -> SelectOfScalar[int]:
    return _capped_count(matching(_OF_PROJECT, bindparam("word", type_=Text), postgres)[0])


def _not_of_rivals(task: Task) -> list[ColumnElement[bool]]:
    """A fresh attempt is not told how the others at the same work went."""
    ties = [
        *([col(Task.group_id) == task.group_id] if task.group_id else []),
        *(
            each == task.resubmitted_from
            for each in (col(Task.id), col(Task.resubmitted_from))
            if task.resubmitted_from
        ),
    ]
    rival = select(Task.id).where(Task.id == Memory.task_id, or_(*ties)).exists() if ties else None
    return [] if rival is None else [~rival]


def _label(entry: Memory) -> str:
    return entry.kind.capitalize() + (f" from {task_key(entry.task_id)}" if entry.task_id else "")


def _get(tx: Tx, person: Person, memory_id: int, permission: Permission) -> Memory:
    entry = find(tx, Memory, memory_id)
    refuse(why_not(permissions_on(tx, person, entry), permission))
    return entry
