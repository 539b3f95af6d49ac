"""Notifications: stored with their cause, and shown by what their user may see at the time."""

from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam, delete, exists, insert, or_, update
from sqlalchemy import select as select_columns
from sqlmodel import SQLModel, col, select

from domain.access import Permission, Person
from domain.notifications import MAX_UNREAD_COUNTED, PERSONAL, Occasion, Wording, excerpt, headline, needed_for
from store import access, delivery_queue, sharing
from store.database import Tx
from store.rows import Page, Window, page_of, whole_number
from store.secrets import Keyring
from store.tables import Channel, Delivery, EventRow, Mark, Member, Muted, Notification, Task, User

_KEPT = timedelta(days=90)
_TABLE = SQLModel.metadata.tables[str(Notification.__tablename__)]
_GIVEN = {
    name: bindparam(f"its_{name}", type_=_TABLE.c[name].type)
    for name in ("user_id", "task_id", "occasion", "detail", "comment_seq", "at")
}
_MUTED = exists().where(col(Muted.user_id) == _GIVEN["user_id"], col(Muted.occasion) == _GIVEN["occasion"])
_SNOOZED = exists().where(
    col(Mark.task_id) == _GIVEN["task_id"], col(Mark.user_id) == _GIVEN["user_id"], col(Mark.snooze_id).is_not(None)
)
_HAS_CHANNELS = exists().where(col(Channel.user_id) == _GIVEN["user_id"])
# This is on the path of every task, so one statement reads the user's wishes too.
_STORE, _STORE_UNLESS_SNOOZED = (
    insert(_TABLE)
    .from_select([*_GIVEN, "in_app"], select_columns(*_GIVEN.values(), ~_MUTED).where(*conditions))
    .returning(_TABLE.c.id, _HAS_CHANNELS.label("has_channels"))
    for conditions in ((), (~_SNOOZED,))
)
_UNREAD = col(Notification.read_at).is_(None)


def notify(
    tx: Tx,
    task: Task,
    occasion: Occasion,
    user_ids: Iterable[str],
    detail: str | None = None,
    comment_seq: int | None = None,
) -> None:
    """Nobody is told of what they did themselves."""
    statement = _STORE if occasion in PERSONAL else _STORE_UNLESS_SNOOZED
    for user_id in user_ids:
        if tx.actor and tx.actor.id == user_id:
            continue
        values = (user_id, task.id, occasion, detail, comment_seq, tx.now)
        given = {parameter.key: value for parameter, value in zip(_GIVEN.values(), values, strict=True)}
        stored = tx.connection().execute(statement, given).first()
        if stored and stored.has_channels:
            _send_out(tx, user_id, occasion, stored.id)


def approvers(tx: Tx, task: Task) -> list[str]:
    """Its owner and the project's members, where they may approve it. Failing them, the administrators."""
    members = tx.exec(select(Member.user_id).where(Member.project_id == task.project_id)).all()
    found = [
        user_id
        for user_id in dict.fromkeys((task.owner_id, *members))
        if Permission.APPROVE in access.permissions_on(tx, access.person(tx, user_id), task)
    ]
    return found or [*tx.exec(select(User.id).where(User.administrator, ~col(User.disabled)))]


def page(tx: Tx, person: Person, window: Window, *, unread: bool) -> Page[tuple[Notification, Wording]]:
    """The newest first."""
    query = select(Notification, Task).join(Task).where(_shown_to(tx, person), *([_UNREAD] if unread else []))
    if (before := window.after(whole_number)) is not None:
        query = query.where(Notification.id < before)
    rows = tx.exec(query.order_by(col(Notification.id).desc()).limit(window.limit + 1)).all()
    return page_of(rows, window, lambda row: row[0].id).map(lambda row: (row[0], _in_app(tx, person, *row)))


def tasks_of_unread(tx: Tx, person: Person) -> Sequence[int]:
    """One for each of the latest."""
    unread = select(Notification.task_id).join(Task).where(_shown_to(tx, person), _UNREAD)
    return tx.exec(unread.order_by(col(Notification.id).desc()).limit(MAX_UNREAD_COUNTED)).all()


def mark_read(tx: Tx, user_id: str, ids: Collection[int] | None, up_to: int | None) -> None:
    """With neither, all of them."""
    chosen = [col(Notification.id).in_(ids)] if ids is not None else []
    _mark_read(tx, user_id, *chosen, *([Notification.id <= up_to] if up_to is not None else []))


def mark_task_read(tx: Tx, user_id: str, task_id: int) -> None:
    _mark_read(tx, user_id, Notification.task_id == task_id)


def for_sending(tx: Tx, notification: Notification) -> Wording | None:
    """None if its user may no longer know of it. Whatever leaves Stoker is redacted afresh."""
    task = tx.get_one(Task, notification.task_id)
    held = access.permissions_on(tx, access.as_on_board(tx, notification.user_id), task)
    if task.deleted_at or needed_for(notification.occasion) not in held:
        return None
    redactor = Keyring(tx, task).redactor
    comment = _comment(tx, notification) if Permission.VIEW in held else None
    return Wording(
        headline(notification.occasion, task.key, notification.detail),
        sharing.redacted_title(task, redactor),
        comment and excerpt(redactor.redact(comment)),
    )


def of_comment(tx: Tx, task: Task, seq: int) -> Sequence[Notification]:
    return tx.exec(select(Notification).where(Notification.task_id == task.id, Notification.comment_seq == seq)).all()


def wanted_in_app(tx: Tx, user_id: str) -> list[Occasion]:
    muted = set(tx.exec(select(Muted.occasion).where(Muted.user_id == user_id)))
    return [each for each in Occasion if each not in muted]


def want_in_app(tx: Tx, user_id: str, occasions: Collection[Occasion]) -> None:
    tx.exec(delete(Muted).where(col(Muted.user_id) == user_id))
    tx.add_all(Muted(user_id=user_id, occasion=each) for each in Occasion if each not in occasions)


def forget_old(tx: Tx) -> None:
    tx.exec(delete(Notification).where(col(Notification.at) < tx.now - _KEPT))


def _send_out(tx: Tx, user_id: str, occasion: Occasion, notification_id: int) -> None:
    for channel in tx.exec(select(Channel).where(Channel.user_id == user_id, Channel.enabled)).all():
        if occasion in channel.occasions:
            delivery = Delivery(channel_id=channel.id, notification_id=notification_id, created_at=tx.now)
            delivery_queue.queue(tx, delivery)


def _shown_to(tx: Tx, person: Person) -> ColumnElement[bool]:
    as_viewer = and_(col(Notification.occasion).in_(PERSONAL), access.seen(tx, person, Permission.VIEW_PAGE))
    return and_(
        col(Notification.user_id) == person.id,
        col(Notification.in_app),
        col(Task.deleted_at).is_(None),
        or_(access.seen(tx, person), as_viewer),
    )


def _in_app(tx: Tx, person: Person, notification: Notification, task: Task) -> Wording:
    said = headline(notification.occasion, task.key, notification.detail)
    if Permission.VIEW not in access.permissions_on(tx, person, task):
        return Wording(said, sharing.redacted_title(task, Keyring(tx, task).redactor))
    comment = _comment(tx, notification)
    return Wording(said, task.title, comment and excerpt(comment))


def _comment(tx: Tx, notification: Notification) -> str | None:
    if notification.comment_seq is None:
        return None
    its_event = (EventRow.task_id == notification.task_id, EventRow.seq == notification.comment_seq)
    return tx.exec(select(EventRow.text).where(*its_event)).first()


def _mark_read(tx: Tx, user_id: str, *conditions: Any) -> None:
    own = update(Notification).where(col(Notification.user_id) == user_id, _UNREAD, *conditions)
    tx.exec(own.values(read_at=tx.now))
