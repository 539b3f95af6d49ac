"""Pins, read state and snoozes. Each is its user's own, so none leaves an event on the task."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from sqlalchemy import Integer, bindparam
from sqlmodel import col, or_, select, union_all

from domain.access import Person
from domain.commands import Errand, Wakeup
from domain.errors import Conflict
from domain.notifications import Occasion
from domain.snooze import MAX_UNTIL_DONE, is_under_way, return_time
from store import access, family, groups, judgments, notifications, upkeep
from store.database import Tx
from store.tables import Descent, Mark, Project, Task

_CHANGED = bindparam("tasks", type_=Integer, expanding=True)
_LINEAGE = union_all(
    select(Task.id).where(col(Task.id).in_(_CHANGED)),
    select(Descent.ancestor_id).where(col(Descent.task_id).in_(_CHANGED)),
)
_WATCHING = select(Mark.snooze_id, Mark.task_id).where(col(Mark.until_done), col(Mark.task_id).in_(_LINEAGE))


def of(tx: Tx, person: Person, task: Task) -> Mark:
    """One that is not stored yet is blank."""
    if not task.is_work:
        raise Conflict(f"{task.key} is a question to a lead, and is in no list. Pin or snooze a task instead.")
    return tx.get(Mark, (task.id, person.id)) or Mark(task_id=task.id, user_id=person.id)


def set_pinned(tx: Tx, mark: Mark, pinned: bool) -> Mark:
    mark.pinned = pinned
    tx.add(mark)
    if not pinned and upkeep.is_started(task := tx.get_one(Task, mark.task_id)):
        upkeep.reconsider(tx, task)
    return mark if pinned else unsnooze(tx, mark)


def set_unread(tx: Tx, mark: Mark, unread: bool) -> Mark:
    mark.unread, mark.returned = unread, mark.returned if unread else None
    if not unread:
        notifications.mark_task_read(tx, mark.user_id, mark.task_id)
    tx.add(mark)
    return mark


def snooze(tx: Tx, mark: Mark, until: datetime | None, *, until_done: bool) -> Mark:
    """It pins the task too, so that it has a place to return to. The variants of a group are snoozed as one."""
    when = return_time(until, tx.now, MAX_UNTIL_DONE if until_done else None)
    if until_done and (refusal := until_done_refusal(tx, mark)):
        raise Conflict(refusal)
    for each in _with_variants(tx, mark):
        _snooze_one(tx, each, when, until_done=until_done)
    return mark


def unpinned_variants(tx: Tx, mark: Mark) -> list[int]:
    """The other tasks that a snooze would pin."""
    return [each.task_id for each in _with_variants(tx, mark)[1:] if not each.pinned]


def join_snoozes(tx: Tx, variant: Task, newcomers: Sequence[Task]) -> None:
    """Whoever has snoozed a group has snoozed its new variants too."""
    for mark in tx.exec(select(Mark).where(Mark.task_id == variant.id, col(Mark.snooze_id).is_not(None))).all():
        for each in _with_variants(tx, mark):
            if each.task_id in (task.id for task in newcomers):
                _snooze_one(tx, each, mark.snoozed_until, until_done=mark.until_done)


def until_done_refusal(tx: Tx, mark: Mark) -> str | None:
    task = tx.get_one(Task, mark.task_id)
    if _family_is_under_way(tx, mark, task):
        return None
    return (
        f"Nothing is under way: neither {task.key} nor a child of it is queued or running, or has a follow-up "
        "that will go by itself. Snooze it until a time instead."
    )


def unsnooze(tx: Tx, mark: Mark) -> Mark:
    for each in _with_variants(tx, mark) if mark.snooze_id else ():
        if each.snooze_id:
            tx.notices.append(Wakeup(Errand.SNOOZE, each.snooze_id, each.task_id))
            _clear(each)
    return mark


def return_if_due(tx: Tx, snooze_id: str) -> float | None:
    """Returns the seconds that are left at most, or None once the snooze is over."""
    mark = tx.exec(select(Mark).where(Mark.snooze_id == snooze_id)).first()
    if mark is None or mark.snoozed_until is None:
        return None
    if (why := _why_over(tx, mark, tx.now)) is None:
        return (mark.snoozed_until - tx.now).total_seconds()
    if not tx.get_one(Task, mark.task_id).deleted_at:
        # A group returns as one item of the inbox.
        for other in _with_variants(tx, mark)[1:]:
            if other.snooze_id:
                tx.notices.append(Wakeup(Errand.SNOOZE, other.snooze_id, other.task_id))
                _clear(other)
                other.unread = True
        notifications.notify(tx, tx.get_one(Task, mark.task_id), Occasion.RETURNED, [mark.user_id])
    _clear(mark)
    mark.unread, mark.returned = True, why
    return None


def wake_watchers(tx: Tx, task_ids: Collection[int]) -> None:
    """Wake the snoozes that wait for these tasks to be done. One made in this transaction wakes itself."""
    for snooze_id, task_id in tx.connection().execute(_WATCHING, {"tasks": list(task_ids)}):
        tx.notices.append(Wakeup(Errand.SNOOZE, snooze_id, task_id))


def ending_by(tx: Tx, soon: datetime) -> Iterator[Wakeup]:
    snoozed = select(Mark).where(col(Mark.snoozed_until).is_not(None))
    for mark in tx.exec(snoozed.where(or_(col(Mark.until_done), col(Mark.snoozed_until) <= soon))).all():
        if mark.snooze_id and _why_over(tx, mark, soon):
            yield Wakeup(Errand.SNOOZE, mark.snooze_id, mark.task_id)


def _why_over(tx: Tx, mark: Mark, now: datetime) -> str | None:
    task = tx.get_one(Task, mark.task_id)
    if task.deleted_at or (mark.until_done and not _family_is_under_way(tx, mark, task)):
        return "You snoozed it until done, and nothing is under way any more."
    if mark.snoozed_until and mark.snoozed_until > now:
        return None
    return "Your snooze has run out, although the work is not done." if mark.until_done else "Your snooze has ended."


def _family_is_under_way(tx: Tx, mark: Mark, task: Task) -> bool:
    """A child that the user cannot open is not waited for."""
    person = access.as_on_board(tx, mark.user_id)
    project = tx.get_one(Project, task.project_id)
    roots = groups.variants(tx, task.group_id) if task.group_id else [task]
    everyone = (each for root in roots for each in (root, *family.descendants(tx, root.id)))
    members = [each for each in everyone if access.permissions_on(tx, person, each)]
    autopilot = project.autopilot and not project.archived
    return any(
        is_under_way(each.status, scheduled=upkeep.has_scheduled(tx, each), autopilot=autopilot) for each in members
    ) or any(judgments.any_under_way(tx, group_id) for group_id in {each.group_id for each in members} if group_id)


def _with_variants(tx: Tx, mark: Mark) -> list[Mark]:
    """The mark, and then its user's marks of the other variants that they can open."""
    task = tx.get_one(Task, mark.task_id)
    if not task.group_id:
        return [mark]
    person = access.as_on_board(tx, mark.user_id)
    others = (each for each in groups.variants(tx, task.group_id) if each.id != task.id)
    return [mark, *(of(tx, person, each) for each in others if access.permissions_on(tx, person, each))]


def _snooze_one(tx: Tx, mark: Mark, until: datetime | None, *, until_done: bool) -> None:
    mark.snooze_id = mark.snooze_id or f"snz_{secrets.token_hex(8)}"
    mark.snoozed_until, mark.until_done, mark.returned = until, until_done, None
    tx.notices.append(Wakeup(Errand.SNOOZE, mark.snooze_id, mark.task_id))
    set_pinned(tx, mark, True)


def _clear(mark: Mark) -> None:
    mark.snooze_id, mark.snoozed_until, mark.until_done = None, None, False
