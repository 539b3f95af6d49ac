"""The people of a project, and its roles."""

from collections.abc import Collection, Sequence

from sqlmodel import col, func, select

from domain.access import Grant
from domain.errors import Conflict, Invalid, NotFound
from domain.roles import BUILT_IN
from store import access, lending, slots
from store.database import Tx
from store.rows import find
from store.tables import Member, Project, Role, User


def of(tx: Tx, project_id: str) -> Sequence[tuple[Member, User]]:
    query = select(Member, User).join(User).where(Member.project_id == find(tx, Project, project_id).id)
    return tx.exec(query.order_by(col(User.name), col(User.id))).all()


def put(tx: Tx, project_id: str, user_id: str, role: str) -> Member:
    if role not in (known := roles(tx, project_id)):
        raise Invalid(f"role: the project's roles are {', '.join(known)}.")
    member = tx.merge(Member(project_id=project_id, user_id=find(tx, User, user_id).id, role=role))
    access.announce_change(tx)
    slots.wake_blocked(tx)
    return member


def remove(tx: Tx, project_id: str, user_id: str) -> None:
    """Their tasks stay, and are theirs again if they come back."""
    member = tx.get(Member, (user_id, find(tx, Project, project_id).id))
    if member is None:
        raise NotFound("That user is not a member of the project.")
    with lending.ending_with_access(tx, user_id):
        tx.delete(member)
        access.announce_change(tx)


def roles(tx: Tx, project_id: str) -> dict[str, frozenset[Grant]]:
    own = tx.exec(select(Role).where(Role.project_id == find(tx, Project, project_id).id).order_by(Role.name))
    return BUILT_IN | {role.name: role.permissions for role in own}


def put_role(tx: Tx, project_id: str, name: str, permissions: Collection[Grant]) -> None:
    _refuse_built_in(name)
    tx.merge(Role(project_id=find(tx, Project, project_id).id, name=name, permissions=frozenset(permissions)))
    access.announce_change(tx)
    slots.wake_blocked(tx)


def remove_role(tx: Tx, project_id: str, name: str) -> None:
    _refuse_built_in(name)
    role = tx.get(Role, (find(tx, Project, project_id).id, name))
    if role is None:
        raise NotFound("The project has no role of that name.")
    if holders := tx.exec(select(func.count()).where(Member.project_id == project_id, Member.role == name)).one():
        raise Conflict(f"Members hold that role ({holders}). Give them another first.")
    tx.delete(role)


def _refuse_built_in(name: str) -> None:
    if name in BUILT_IN:
        raise Conflict(f"{name} is built in, and the same in every project. Make a role with another name.")
