"""A project's chat."""

from collections.abc import Sequence

from sqlalchemy import insert
from sqlmodel import col, select

from domain.chat import ChatKind
from domain.events import fit_to_show
from domain.limits import MAX_UPDATE_CHARS, cut
from store.database import Tx
from store.secrets import Keyring
from store.tables import ChatMessage, Task

_INSERT = insert(ChatMessage)
_RECENT = 10


def topic(project_id: str) -> str:
    return f"chat:{project_id}"


def post(tx: Tx, project_id: str, kind: ChatKind, author: str, text: str, task_ids: Sequence[int] = ()) -> None:
    """The text must be fit to show."""
    row = {
        "project_id": project_id,
        "kind": kind,
        "author": author,
        "text": text,
        "task_ids": [*task_ids],
        "at": tx.now,
    }
    tx.insert_at_commit(_INSERT, [row])
    tx.topics.add(topic(project_id))


def report(tx: Tx, task: Task, text: str) -> None:
    if task.is_work:
        post(tx, task.project_id, ChatKind.SYSTEM, "Stoker", cut(text, MAX_UPDATE_CHARS), [task.id])


def report_intervention(tx: Tx, task: Task, actor: str, text: str) -> None:
    if task.is_work:
        shown = fit_to_show(text, Keyring(tx, task).redactor, MAX_UPDATE_CHARS)
        post(tx, task.project_id, ChatKind.INTERVENTION, actor, f"To {task.key}: {shown}", [task.id])


def after(tx: Tx, project_id: str, position: int, limit: int) -> tuple[list[ChatMessage], bool]:
    """The messages after a position, and whether more follow."""
    query = select(ChatMessage).where(ChatMessage.project_id == project_id, ChatMessage.id > position)
    found = tx.exec(query.order_by(col(ChatMessage.id)).limit(limit + 1)).all()
    return [*found[:limit]], len(found) > limit


def recent(tx: Tx, project_id: str, *kinds: ChatKind) -> list[str]:
    tx.insert_deferred()
    query = select(ChatMessage).where(ChatMessage.project_id == project_id, col(ChatMessage.kind).in_(kinds))
    latest = tx.exec(query.order_by(col(ChatMessage.id).desc()).limit(_RECENT)).all()
    return [f"{message.author}: {cut(message.text, MAX_UPDATE_CHARS)}" for message in reversed(latest)]
