"""The one function that decides who may do what: `permitted`."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from domain.errors import Forbidden


class Permission(StrEnum):
    """What a route or a tool needs."""

    VIEW = "tasks:view"
    CREATE = "tasks:create"
    CHANGE = "tasks:change"
    EXECUTE = "tasks:execute"
    APPROVE = "tasks:approve"
    DELETE = "tasks:delete"
    TERMINAL = "tasks:terminal"
    # No role lists these three. The first opens the viewer's page, with its comments and pins.
    VIEW_PAGE = "view_page"
    SHARE = "share"
    ADMINISTER = "administer"


class Grant(StrEnum):
    """What a role is built from. An `_any` form reaches every task of the project, however it is shared."""

    VIEW = "tasks:view"
    CREATE = "tasks:create"
    CHANGE = "tasks:change"
    EXECUTE = "tasks:execute"
    APPROVE = "tasks:approve"
    DELETE = "tasks:delete"
    TERMINAL = "tasks:terminal"
    VIEW_ANY = "tasks:view_any"
    CREATE_ANY = "tasks:create_any"
    CHANGE_ANY = "tasks:change_any"
    EXECUTE_ANY = "tasks:execute_any"
    APPROVE_ANY = "tasks:approve_any"
    DELETE_ANY = "tasks:delete_any"
    TERMINAL_ANY = "tasks:terminal_any"


class Sharing(StrEnum):
    PRIVATE = "private"
    VIEW_ONLY = "view_only"
    SHARED = "shared"


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    administrator: bool
    # The viewer's page is on the board alone. To the CLI and MCP, a task that gives only that page is private.
    on_board: bool = False


@dataclass(frozen=True, slots=True)
class WorkingAgent:
    """The agent of one task, for as long as its turn is open."""

    task_id: int


Permitted = frozenset[Permission]

_ANY = "_any"
_VIEWING = frozenset({Permission.VIEW, Permission.VIEW_PAGE})
_WORKING = frozenset(Permission) - _VIEWING - {Permission.CREATE, Permission.SHARE, Permission.ADMINISTER}
_EVERYTHING = frozenset(Permission)


def permitted(person: Person, grants: frozenset[Grant], owner_id: str, sharing: Sharing) -> Permitted:
    """What a person may do to a task, given their role's grants in its project."""
    if person.administrator:
        return _EVERYTHING
    return _permitted(grants, owner_id == person.id, sharing, person.on_board)


def permitted_in_project(person: Person, grants: frozenset[Grant]) -> Permitted:
    """The same as they may do to a task of their own there."""
    return permitted(person, grants, person.id, Sharing.PRIVATE)


@cache
def _permitted(grants: frozenset[Grant], own: bool, sharing: Sharing, on_board: bool) -> Permitted:
    if not grants:
        return frozenset()
    held = {Permission(grant.removesuffix(_ANY)) for grant in grants}
    found = held if own else {Permission(grant.removesuffix(_ANY)) for grant in grants if grant.endswith(_ANY)}
    if Permission.CHANGE in found:
        found = found | {Permission.SHARE}
    if sharing is Sharing.SHARED and (found or held & _WORKING):
        return frozenset(found | (held - {Permission.DELETE}) | _VIEWING)
    if found:
        return frozenset(found | _VIEWING)
    return frozenset({Permission.VIEW_PAGE} if on_board and sharing is not Sharing.PRIVATE else ())


@cache
def in_order(held: Permitted) -> tuple[Permission, ...]:
    return tuple(each for each in Permission if each in held)


def why_not(held: Collection[Permission], needed: Permission) -> str | None:
    """The refusal for a task. It is the same for every task that the person may not see."""
    if needed in held:
        return None
    if needed is Permission.ADMINISTER:
        return "Only an administrator can do that."
    if not held:
        return "This task is not shared with you. Ask its owner to share it."
    if Permission.VIEW not in held:
        return "You can view this task only: read its page on the board, comment on it and pin it."
    if needed is Permission.SHARE:
        return "Its owner changes a task's sharing, with tasks:change. Anyone else needs tasks:change_any."
    elsewhere = "of someone else's" if needed is Permission.DELETE else "that is neither yours nor shared"
    return f"You need {needed} in this project, or {needed}_any for a task {elsewhere}. Ask an administrator."


def why_not_in_project(held: Collection[Permission], needed: Permission) -> str | None:
    if needed in held or needed is Permission.ADMINISTER:
        return why_not(held, needed)
    if not held:
        return "You are not a member of this project. Ask an administrator to add you."
    return f"Your role in this project lacks {needed}. Ask an administrator for it."


def refuse(reason: str | None) -> None:
    if reason:
        raise Forbidden(reason)


def as_person(caller: Person | WorkingAgent) -> Person:
    if isinstance(caller, WorkingAgent):
        raise Forbidden("An agent's token does not open the HTTP API. Use a person's token.")
    return caller


def require_administrator(person: Person) -> None:
    refuse(None if person.administrator else why_not((), Permission.ADMINISTER))
