"""A project's chat."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Text, case, func, insert, type_coerce
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from domain.access import Person
from domain.chat import ChatKind
from domain.events import fit_to_show
from domain.limits import MAX_UPDATE_CHARS, cut
from store import access
from store.audience import Audience
from store.database import Tx
from store.engines.portable import NumbersIn
from store.rows import Page, Window, page_of, whole_number
from store.secrets import Keyring
from store.tables import ChatMessage, Task

_INSERT = insert(ChatMessage)
_RECENT = 10


def topic(project_id: str) -> str:
    return f"chat:{project_id}"


def post(
    tx: Tx,
    project_id: str,
    kind: ChatKind,
    author: str,
    text: str,
    task_ids: Sequence[int] = (),
    private_to: str | None = None,
) -> None:
    """The text must be fit to show."""
    row = {
        "project_id": project_id,
        "kind": kind,
        "author": author,
        "text": text,
        "task_ids": [*task_ids],
        "private_to": private_to,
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


def after(tx: Tx, person: Person, project_id: str, position: int, limit: int) -> tuple[list[ChatMessage], bool]:
    """The messages after a position that a person may see, and whether more follow."""
    query = _seen(tx, person, project_id).where(ChatMessage.id > position)
    found = tx.exec(query.order_by(col(ChatMessage.id)).limit(limit + 1)).all()
    return [*found[:limit]], len(found) > limit


def latest(tx: Tx, person: Person, project_id: str, window: Window) -> Page[ChatMessage]:
    query = _seen(tx, person, project_id)
    if (before := window.after(whole_number)) is not None:
        query = query.where(ChatMessage.id < before)
    found = tx.exec(query.order_by(col(ChatMessage.id).desc()).limit(window.limit + 1)).all()
    return page_of(found, window, lambda message: message.id)


def last(tx: Tx, project_id: str) -> int:
    return tx.exec(select(func.max(ChatMessage.id)).where(ChatMessage.project_id == project_id)).one() or 0


def recent(tx: Tx, project_id: str, audience: Audience, *kinds: ChatKind) -> list[str]:
    tx.insert_deferred()
    allowed = _allowed(audience.tasks(tx), audience.rows(tx, col(ChatMessage.project_id), col(ChatMessage.private_to)))
    query = select(ChatMessage).where(ChatMessage.project_id == project_id, col(ChatMessage.kind).in_(kinds), allowed)
    latest = tx.exec(query.order_by(col(ChatMessage.id).desc()).limit(_RECENT)).all()
    return [f"{message.author}: {cut(message.text, MAX_UPDATE_CHARS)}" for message in reversed(latest)]


def _seen(tx: Tx, person: Person, project_id: str) -> SelectOfScalar[ChatMessage]:
    query = select(ChatMessage).where(ChatMessage.project_id == project_id)
    if access.sees_every_task(tx, person, project_id):
        return query
    rows = access.seen_by_audience(tx, person, col(ChatMessage.project_id), col(ChatMessage.private_to))
    return query.where(_allowed(access.seen(tx, person), rows))


def _allowed(tasks: ColumnElement[bool], rows: ColumnElement[bool]) -> ColumnElement[bool]:
    """A message about tasks is as open as the least open of them is now."""
    about = NumbersIn(col(ChatMessage.task_ids)).table_valued("value")
    its_task = select(Task.id).where(Task.id == about.c.value, tasks).correlate(about)
    withheld = select(about.c.value).where(~its_task.exists()).exists()
    return case((type_coerce(ChatMessage.task_ids, Text) == "[]", rows), else_=~withheld)
