"""The one function that decides who may do what."""

from dataclasses import dataclass
from enum import StrEnum

from domain.errors import Forbidden


class Permission(StrEnum):
    VIEW = "tasks:view"
    CREATE = "tasks:create"
    CHANGE = "tasks:change"
    EXECUTE = "tasks:execute"
    APPROVE = "tasks:approve"
    DELETE = "tasks:delete"
    ADMINISTER = "administer"


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    administrator: bool


@dataclass(frozen=True, slots=True)
class WorkingAgent:
    """The agent of one task, for as long as its turn is open."""

    task_id: int


def authorize(caller: Person | WorkingAgent, permission: Permission) -> Person:
    if isinstance(caller, WorkingAgent):
        raise Forbidden("An agent's token does not open the HTTP API. Use a person's token.")
    if not caller.administrator:
        raise Forbidden(f"You lack the permission {permission}. Ask an administrator for it.")
    return caller
