"""The accounts that sign agents in to their providers."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import col, or_, select

from domain.access import Person
from domain.errors import Conflict, Invalid, NotFound
from domain.providers import TRAITS, AccountKind
from store import secrets, slots
from store.database import Tx
from store.rows import find, revise
from store.tables import Account, Agent, Project, Task
from store.tables.projects import SecretUse


def create(
    tx: Tx,
    person: Person,
    *,
    name: str,
    kind: AccountKind,
    secret: str,
    base_url: str | None,
    server: bool,
    project_ids: list[str],
) -> Account:
    owner_id = None if server else person.id
    account = Account(name=name, kind=kind, base_url=base_url, owner_id=owner_id, secret_id="", created_at=tx.now)
    _change(tx, account, secret, project_ids)
    return account


def edit(tx: Tx, person: Person, account_id: str, changes: Mapping[str, Any], version: int | None) -> Account:
    account = get(tx, person, account_id)
    plain = dict(changes)
    secret, project_ids = plain.pop("secret", None), plain.pop("project_ids", account.project_ids)
    revise(account, plain, version)
    _change(tx, account, secret, project_ids)
    return account


def remove(tx: Tx, person: Person, account_id: str) -> None:
    account = get(tx, person, account_id)
    users = tx.exec(select(Agent.name).where(Agent.account_id == account.id)).all()
    if users:
        raise Conflict(f"The account is in use by {', '.join(users)}. Give them another account first.")
    secrets.retire(tx, None, SecretUse.ACCOUNT, account.id)
    tx.delete(account)


def get(tx: Tx, person: Person, account_id: str) -> Account:
    account = find(tx, Account, account_id)
    if account.owner_id not in (None, person.id):
        raise NotFound("There is no such account.")
    return account


def visible_to(tx: Tx, user_id: str) -> Sequence[Account]:
    """Personal accounts first, and the newest first."""
    query = select(Account).where(or_(Account.owner_id == user_id, col(Account.owner_id).is_(None)))
    return tx.exec(query.order_by(col(Account.owner_id).is_(None), col(Account.created_at).desc())).all()


def for_task(tx: Tx, task: Task, agent: Agent) -> Account | None:
    """Only the owner's own accounts serve a task, and the server accounts granted to its project."""
    kinds = TRAITS[agent.provider].accounts
    if not kinds:
        return None
    for account in visible_to(tx, task.owner_id):
        usable = account.kind in kinds and (account.owner_id or task.project_id in account.project_ids)
        if usable and agent.account_id in (None, account.id):
            return account
    return None


def obstacle(tx: Tx, task: Task, agent: Agent) -> str | None:
    if not TRAITS[agent.provider].accounts or for_task(tx, task, agent):
        return None
    if agent.account_id:
        return (
            f"{agent.name}'s account is neither the task owner's nor granted to this project. Grant it, or change it."
        )
    return f"{agent.name} has no key for {agent.provider}. Run `stoker login` to store one."


def _change(tx: Tx, account: Account, secret: str | None, project_ids: list[str]) -> None:
    if project_ids and account.owner_id:
        raise Invalid("project_ids: only a server account is granted to projects. A personal one serves its owner.")
    for project_id in set(project_ids) - set(account.project_ids):
        find(tx, Project, project_id, Invalid)
    account.project_ids = project_ids
    if secret is not None:
        account.secret_id = secrets.put(tx, None, SecretUse.ACCOUNT, account.id, secret).id
    tx.add(account)
    slots.wake_blocked(tx)
