"""Comments. They are events, for people only, and the one kind of event that is changed once stored."""

from sqlmodel import select

from domain.access import Permission, Person
from domain.errors import Forbidden, NotFound
from domain.events import Event, EventType, fit_to_show
from domain.mentions import mentioned
from domain.notifications import Occasion
from domain.webhooks import WebhookEvent
from store import access, events, notifications, users, webhooks
from store.database import Tx
from store.secrets import Keyring
from store.tables import EventRow, Task, User


def add(tx: Tx, author: str, author_id: str | None, task: Task, text: str) -> int:
    """An agent has no id. Returns the event's number."""
    shown, named = _read(tx, task, text)
    data = {"by": author, "user_id": author_id, "mentions": [user.name for user in named]}
    events.append(tx, task, [Event(EventType.COMMENT, shown, data)])
    others = [user.id for user in named if user.id != author_id]
    notifications.notify(tx, task, Occasion.MENTION, others, author, task.events)
    webhooks.emit(tx, task, WebhookEvent.COMMENTED, seq=task.events)
    return task.events


def edit(tx: Tx, person: Person, task: Task, seq: int, text: str) -> int:
    """Only those whom it names for the first time are notified."""
    comment = _own(tx, person, task, seq)
    comment.text, named = _read(tx, task, text)
    _revise(tx, person, task, comment, "edit_comment", edited=True, mentions=[user.name for user in named])
    told = {each.user_id: each for each in notifications.of_comment(tx, task, seq)}
    notifications.notify(tx, task, Occasion.MENTION, [u.id for u in named if u.id not in told], person.name, seq)
    for user_id in told.keys() - {user.id for user in named}:
        tx.delete(told[user_id])
    return seq


def remove(tx: Tx, person: Person, task: Task, seq: int) -> None:
    """Its event stays, without its text, since a task's events are numbered with no gaps."""
    comment = _own(tx, person, task, seq)
    comment.text = None
    _revise(tx, person, task, comment, "delete_comment", deleted=True, mentions=[])
    for notification in notifications.of_comment(tx, task, seq):
        tx.delete(notification)


def mentionable(tx: Tx, task: Task) -> list[tuple[User, bool]]:
    """Everyone who can see the task, and whether only as a viewer."""
    standing = ((user, _standing(tx, user, task)) for user in users.everyone(tx))
    found = [(user, Permission.VIEW not in held) for user, held in standing if held]
    return sorted(found, key=lambda each: each[0].name.casefold())


def _standing(tx: Tx, user: User, task: Task) -> frozenset[Permission]:
    return access.permissions_on(tx, access.as_on_board(tx, user.id), task)


def _read(tx: Tx, task: Task, text: str) -> tuple[str, list[User]]:
    """The text as it is stored, and those whom it names who can see the task."""
    shown = fit_to_show(text, Keyring(tx, task).redactor)
    # Among everyone, so that a long name is never taken for a shorter one that it begins with.
    everyone = {user.name: user for user in users.everyone(tx)} if "@" in shown else {}
    named = (everyone[name] for name in mentioned(shown, [*everyone]))
    return shown, [user for user in named if _standing(tx, user, task)]


def _own(tx: Tx, person: Person, task: Task, seq: int) -> EventRow:
    comment = tx.exec(select(EventRow).where(EventRow.task_id == task.id, EventRow.seq == seq)).first()
    if comment is None or comment.type is not EventType.COMMENT or comment.text is None:
        raise NotFound(f"{task.key} has no such comment. `stoker thread {task.key}` shows each with its number.")
    if (comment.data or {}).get("user_id") != person.id:
        raise Forbidden("Only its author can edit or delete a comment.")
    return comment


def _revise(tx: Tx, person: Person, task: Task, comment: EventRow, control: str, **data: object) -> None:
    comment.data = {**(comment.data or {}), **data}
    # It tells whoever follows the task to read the comment again.
    told = {"by": person.name, "control": control, "comment": comment.seq}
    events.append(tx, task, [Event(EventType.CONTROL, None, told)])
    tx.flush()
