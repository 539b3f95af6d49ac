"""Applies `domain.access.permitted`: to one task, to a project, and as a condition in SQL.

Roles are read in the transaction that they guard, so a change applies to the very next one.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam, or_, select, true
from sqlmodel import col

from domain.access import (
    Grant,
    Permission,
    Permitted,
    Person,
    Sharing,
    permitted,
    permitted_in_project,
    refuse,
    why_not,
    why_not_in_project,
)
from domain.errors import Conflict, Forbidden, Invalid
from domain.keys import numbers_in, without_keys
from domain.roles import BUILT_IN
from store.database import Tx
from store.rows import find_task
from store.tables import Erased, Member, Role, Task, User

# Rung when someone may have lost access, so that open connections check theirs again.
TOPIC = "access"

_ROLES = (
    select(col(Member.project_id), col(Member.role), col(Role.permissions))
    .outerjoin(Role, and_(col(Role.project_id) == Member.project_id, col(Role.name) == Member.role))
    .join(User, col(User.id) == Member.user_id)
    .where(col(Member.user_id) == bindparam("user"), ~col(User.disabled))
)
_SOMEONE_ELSE = ""
_IDS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Range:
    """The projects in which a person holds a permission: on their own tasks, and on those of each sharing."""

    own: list[str]
    by_sharing: dict[Sharing, list[str]]

    @property
    def every_task(self) -> list[str]:
        return self.by_sharing[Sharing.PRIVATE]


def person(tx: Tx, user_id: str, acting_as: str | None = None) -> Person:
    """For what is done on a user's behalf, with the rights that they have now."""
    user = tx.get_one(User, user_id)
    return Person(user.id, acting_as or user.name, user.administrator and not user.disabled)


def as_on_board(tx: Tx, user_id: str) -> Person:
    """For what leads to the board, where a viewer has a page: a notification, a mention or a snooze."""
    return replace(person(tx, user_id), on_board=True)


def grants_of(tx: Tx, person: Person) -> Mapping[str, frozenset[Grant]]:
    """By project."""
    if person.administrator:
        return {}
    known: dict[str, Mapping[str, frozenset[Grant]]] = tx.info.setdefault(TOPIC, {})
    if person.id not in known:
        rows = tx.connection().execute(_ROLES, {"user": person.id})
        known[person.id] = {project_id: BUILT_IN.get(role) or own for project_id, role, own in rows}
    return known[person.id]


def announce_change(tx: Tx) -> None:
    tx.flush()
    tx.info.pop(TOPIC, None)
    tx.topics.add(TOPIC)


def permissions_on(tx: Tx, person: Person, task: Task) -> Permitted:
    return permissions_as_if(tx, person, task.project_id, task.owner_id, task.sharing)


def permissions_as_if(tx: Tx, person: Person, project_id: str, owner_id: str, sharing: Sharing) -> Permitted:
    return permitted(person, grants_of(tx, person).get(project_id, frozenset()), owner_id, sharing)


def permissions_by_audience(tx: Tx, person: Person, project_id: str, private_to: str | None) -> Permitted:
    """On a row that keeps `domain.sharing.private_to`."""
    sharing = Sharing.PRIVATE if private_to else Sharing.SHARED
    return permissions_as_if(tx, person, project_id, private_to or _SOMEONE_ELSE, sharing)


def permissions_in(tx: Tx, person: Person, project_id: str) -> Permitted:
    return permitted_in_project(person, grants_of(tx, person).get(project_id, frozenset()))


def require(tx: Tx, person: Person, permission: Permission, *tasks: Task) -> None:
    """With several tasks, such as the members of a group, it is needed on each."""
    for each in tasks:
        refuse(why_not(permissions_on(tx, person, each), permission))


def require_in(tx: Tx, person: Person, permission: Permission, project_id: str) -> None:
    refuse(why_not_in_project(permissions_in(tx, person, project_id), permission))


def require_somewhere(tx: Tx, person: Person, *either: Permission) -> None:
    if not person.administrator and not any(range_of(tx, person, each).own for each in either):
        raise Forbidden(f"You need {' or '.join(either)} in a project. Ask an administrator for it.")


def task(tx: Tx, person: Person, key: str, permission: Permission, field: str | None = None) -> Task:
    """A task that a request names, if the person holds the permission on it."""
    found = find_task(tx, key, field)
    if field and Permission.VIEW not in (held := permissions_on(tx, person, found)) and permission not in held:
        raise Forbidden(f"{field}: the task that it names is not shared with you. Ask its owner to share it.")
    require(tx, person, permission, found)
    return found


def range_of(tx: Tx, person: Person, permission: Permission = Permission.VIEW) -> Range:
    """For someone who is no administrator."""
    roles = grants_of(tx, person).items()

    def projects(owner_id: str, sharing: Sharing) -> list[str]:
        return [each for each, grants in roles if permission in permitted(person, grants, owner_id, sharing)]

    return Range(projects(person.id, Sharing.PRIVATE), {each: projects(_SOMEONE_ELSE, each) for each in Sharing})


def seen(tx: Tx, person: Person, permission: Permission = Permission.VIEW) -> ColumnElement[bool]:
    """The condition on `Task` that a person holds a permission on it: by default, that they see it in full."""
    if person.administrator:
        return true()
    found, project_id = range_of(tx, person, permission), col(Task.project_id)
    shared = (and_(col(Task.sharing) == each, project_id.in_(ids)) for each, ids in found.by_sharing.items() if ids)
    return or_(and_(col(Task.owner_id) == person.id, project_id.in_(found.own)), *shared)


def seen_by_task_id(tx: Tx, person: Person, project_id: Any, task_id: Any) -> ColumnElement[bool]:
    """The same for a table with these two columns. What an erased task left is for those who see every task."""
    if person.administrator:
        return true()
    its_task = select(col(Task.id)).where(col(Task.id) == task_id, seen(tx, person))
    return or_(project_id.in_(range_of(tx, person).every_task), its_task.exists())


def seen_by_audience(
    tx: Tx, person: Person, project_id: Any, private_to: Any, permission: Permission = Permission.VIEW
) -> ColumnElement[bool]:
    """The same for a table whose rows keep `domain.sharing.private_to`."""
    if person.administrator:
        return true()
    found = range_of(tx, person, permission)
    return or_(
        project_id.in_(found.every_task),
        and_(project_id.in_(found.by_sharing[Sharing.SHARED]), private_to.is_(None)),
        and_(project_id.in_(found.own), private_to == person.id),
    )


def among(tx: Tx, person: Person, task_ids: Collection[int]) -> list[int]:
    """Those that the person sees in full, in the order given."""
    if person.administrator or not task_ids:
        return [*task_ids]
    found = set(tx.scalars(select(col(Task.id)).where(col(Task.id).in_(task_ids), seen(tx, person))))
    return [each for each in task_ids if each in found]


def hidden_among(tx: Tx, person: Person, task_ids: Collection[int]) -> set[int]:
    return set(task_ids).difference(among(tx, person, task_ids))


def ever_seen(tx: Tx, person: Person, task_ids: Collection[int]) -> dict[int, bool]:
    """Whether the person sees each in full, or would if it had not been erased. An unknown id is left out."""
    ids, found = [*task_ids], dict[int, bool]()
    for start in range(0, len(ids), _IDS_AT_ONCE):
        for table, key in ((Erased, col(Erased.task_id)), (Task, col(Task.id))):
            query = select(key, col(table.project_id), col(table.owner_id), col(table.sharing))
            for task_id, *standing in tx.execute(query.where(key.in_(ids[start : start + _IDS_AT_ONCE]))):
                found[task_id] = Permission.VIEW in permissions_as_if(tx, person, *standing)
    return found


def hidden_in(tx: Tx, person: Person, text: str) -> set[int]:
    """The tasks that the text names and that the person may not see, deleted ones too."""
    named = () if person.administrator else numbers_in(text)
    return {task_id for task_id, is_seen in ever_seen(tx, person, named).items() if not is_seen}


def veiled(tx: Tx, person: Person, text: str) -> str:
    """One of Stoker's own sentences, without the keys of tasks that the person may not see."""
    return without_keys(text, hidden_in(tx, person, text))


@contextmanager
def veiled_refusals(tx: Tx, person: Person) -> Iterator[None]:
    """A refusal may name the task that stands in the way."""
    try:
        yield
    except (Conflict, Invalid) as refusal:
        with tx.no_autoflush:
            # "There is no task TA-12" must read the same whether or not there ever was one.
            living = select(col(Task.id)).where(col(Task.deleted_at).is_(None))
            if hidden := hidden_in(tx, person, str(refusal)):
                refusal.args = (without_keys(str(refusal), set(tx.scalars(living.where(col(Task.id).in_(hidden))))),)
        raise


def is_member(tx: Tx, person: Person, project_id: str) -> bool:
    return Permission.VIEW in permissions_in(tx, person, project_id)


def owner_belongs(tx: Tx, task: Task) -> bool:
    """Only then is a task given its owner's own secrets and accounts: otherwise they could not take them back."""
    return is_member(tx, person(tx, task.owner_id), task.project_id)


def sees_every_task(tx: Tx, person: Person, project_id: str) -> bool:
    return person.administrator or project_id in range_of(tx, person).every_task
