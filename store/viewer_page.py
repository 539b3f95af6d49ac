"""Reads a task for its viewers. Everything is redacted afresh, against the secrets that are known now."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import and_, bindparam, func, select
from sqlmodel import col

from domain import prompts
from domain.events import EventType
from domain.outcomes import Ending
from domain.redaction import Redactor
from domain.viewer_page import (
    MAX_COMMENTS,
    MAX_FILES,
    MAX_MESSAGES,
    Said,
    ShownCheck,
    ShownFile,
    ShownMessage,
    ViewerPage,
    passage,
)
from domain.workspace import Change
from store import sharing
from store.database import Tx
from store.engines.portable import AsJson
from store.secrets import Keyring
from store.tables import Agent, EventRow, FollowUp, Result, Task, Turn, User

_OUTCOME = AsJson(Turn.outcome)
_REPLIED = and_(_OUTCOME["ending"].as_string() == Ending.COMPLETED, _OUTCOME["text"].as_string() != "")
_ABOUT_A_TURN = ("number", "briefing", "continuing", "delivered", "rewound", "started_at", "ended_at")
_TURNS = (
    select(*(getattr(Turn, name) for name in _ABOUT_A_TURN), col(Agent.name), _REPLIED.label("replied"))
    .outerjoin(Agent)
    .where(col(Turn.task_id) == bindparam("task"))
    .order_by(col(Turn.number))
)
_FOLLOW_UPS = (
    select(col(FollowUp.id), col(FollowUp.turn), col(FollowUp.quotes_logs), col(FollowUp.created_at), col(User.name))
    .outerjoin(User)
    .where(col(FollowUp.task_id) == bindparam("task"))
    .order_by(col(FollowUp.position))
)


@dataclass(frozen=True)
class Reading:
    """The page without its diffs, which are in git, and what reading those takes."""

    page: ViewerPage
    task: Task
    changes: list[Change]
    redactor: Redactor


class _Entry(NamedTuple):
    """A message before its text is read."""

    kind: Said
    author: str | None
    at: datetime
    row: Any
    rewound: bool


def read(tx: Tx, task: Task) -> Reading:
    redactor = Keyring(tx, task).redactor
    owner = tx.get_one(User, task.owner_id).name
    result = tx.get(Result, task.id) or Result(task_id=task.id)
    entries = [_Entry(Said.PROMPT, owner, task.created_at, None, False), *_entries(tx, task)]
    conversation = [_message(tx, task, entry, redactor) for entry in entries[-MAX_MESSAGES:]]
    reply = next(
        (each.passage for each in reversed(conversation) if each.kind is Said.REPLY and not each.rewound), None
    )
    comments, earlier_comments = _comments(tx, task, redactor)
    page = ViewerPage(
        key=task.key,
        title=sharing.redacted_title(task, redactor),
        sharing=task.sharing,
        column=task.column,
        state=task.state,
        owner=owner,
        created_at=task.created_at,
        last_activity_at=task.last_activity_at,
        conversation=conversation,
        earlier_messages=len(entries) - len(conversation),
        summary=passage(result.summary, redactor) if result.summary else reply,
        summary_is_reply=not result.summary and reply is not None,
        files=[shown_file(change, redactor) for change in result.changes[:MAX_FILES]],
        more_files=len(result.changes[MAX_FILES:]),
        checks=[ShownCheck(redactor.redact(check.name), check.passed) for check in task.checks],
        comments=comments,
        earlier_comments=earlier_comments,
    )
    return Reading(page, task, result.changes[:MAX_FILES], redactor)


def shown_file(change: Change, redactor: Redactor) -> ShownFile:
    path, old_path = redactor.redact(change.path), change.old_path and redactor.redact(change.old_path)
    return ShownFile(change.repository, path, old_path, change.status, change.additions, change.deletions)


def _entries(tx: Tx, task: Task) -> Iterator[_Entry]:
    """A turn's stored prompt is not used: it also holds recalled memory, and the output of checks."""
    sent: dict[int | None, list[Any]] = {}
    for each in tx.connection().execute(_FOLLOW_UPS, {"task": task.id}):
        sent.setdefault(each.turn, []).append(each)
    for turn in tx.connection().execute(_TURNS, {"task": task.id}):
        for each in sent.get(turn.number, ()):
            kind = Said.FOLLOW_UP if each.name and not each.quotes_logs else Said.WITHHELD
            yield _Entry(kind, each.name, each.created_at, each.id, turn.rewound)
        if not (turn.number in sent or turn.briefing or turn.continuing) and turn.delivered:
            yield _Entry(Said.WITHHELD, None, turn.started_at, None, turn.rewound)
        if turn.ended_at and turn.replied:
            yield _Entry(Said.REPLY, turn.name, turn.ended_at, turn.number, turn.rewound)


def _message(tx: Tx, task: Task, entry: _Entry, redactor: Redactor) -> ShownMessage:
    match entry.kind:
        case Said.PROMPT:
            title, description = sharing.redacted_title(task, redactor), redactor.redact(task.description)
            text = prompts.instructions(title, description, task.acceptance_criteria, again=False)
        case Said.FOLLOW_UP:
            text = tx.scalar(select(col(FollowUp.text)).where(col(FollowUp.id) == entry.row)) or ""
        case Said.REPLY:
            turn = (col(Turn.task_id) == task.id, col(Turn.number) == entry.row)
            text = tx.scalar(select(_OUTCOME["text"].as_string()).where(*turn)) or ""
        case _:
            return ShownMessage(entry.kind, None, entry.at, None, entry.rewound)
    return ShownMessage(entry.kind, entry.author, entry.at, passage(text, redactor), entry.rewound)


def _comments(tx: Tx, task: Task, redactor: Redactor) -> tuple[list[ShownMessage], int]:
    """The latest, and how many came before them."""
    its_comments = (
        col(EventRow.task_id) == task.id,
        col(EventRow.type) == EventType.COMMENT,
        col(EventRow.text).is_not(None),
    )
    latest = tx.scalars(select(EventRow).where(*its_comments).order_by(col(EventRow.seq).desc()).limit(MAX_COMMENTS))
    shown = [_comment(each, redactor) for each in latest]
    total = len(shown) if len(shown) < MAX_COMMENTS else tx.scalar(select(func.count()).where(*its_comments)) or 0
    return shown[::-1], total - len(shown)


def _comment(event: EventRow, redactor: Redactor) -> ShownMessage:
    data, said = event.data or {}, passage(event.text or "", redactor)
    return ShownMessage(Said.COMMENT, data.get("by"), event.at, said, imported=bool(data.get("imported")))
