"""The accounts that sign agents in to their providers."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, or_, select

from domain import lifecycle
from domain.access import Permission, Person, refuse
from domain.accounts import AccountNews, check_secret
from domain.errors import Conflict, Invalid, NotFound
from domain.keys import task_key
from domain.lifecycle import Obstacle
from domain.providers import TRAITS, AccountKind
from domain.status import Pauser, State
from store import access, secrets, slots
from store.database import Tx
from store.rows import find, revise
from store.tables import Account, Agent, Project, Secret, Task, Turn, User
from store.tables.projects import SecretUse
from store.transitions import set_status

_VISIBLE = (
    select(Account)
    .where(or_(Account.owner_id == bindparam("user"), col(Account.owner_id).is_(None)))
    .order_by(col(Account.owner_id).is_(None), col(Account.created_at).desc())
)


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
    _require_right(person, server, base_url)
    owner_id = None if server else person.id
    account = Account(name=name, kind=kind, base_url=base_url, owner_id=owner_id, secret_id="", created_at=tx.now)
    _change(tx, account, secret, project_ids)
    return account


def edit(tx: Tx, person: Person, account_id: str, changes: Mapping[str, Any], version: int | None) -> Account:
    account = get(tx, person, account_id)
    plain = dict(changes)
    _require_right(
        person, account.owner_id is None, None if plain.get("base_url") == account.base_url else plain.get("base_url")
    )
    secret, project_ids = plain.pop("secret", None), plain.pop("project_ids", account.project_ids)
    if secret is None and plain.get("base_url", account.base_url) == account.base_url:
        # It signs in as before, so what its open turns report still counts, above all a refreshed sign-in.
        for turn in _open_turns(tx, account):
            if turn.account_version == account.version:
                turn.account_version = account.version + 1
    revise(account, plain, version)
    _change(tx, account, secret, project_ids)
    _end_backoffs(tx, account)
    return account


def remove(tx: Tx, person: Person, account_id: str) -> None:
    account = get(tx, person, account_id)
    _require_right(person, account.owner_id is None, None)
    users = tx.exec(select(Agent.name).where(Agent.account_id == account.id)).all()
    if users:
        raise Conflict(f"The account is in use by {', '.join(users)}. Give them another account first.")
    secrets.retire(tx, None, SecretUse.ACCOUNT, account.id, _keeper(tx, account))
    if working := _open_turns(tx, account):
        key = task_key(working[0].task_id)
        raise Conflict(f"{key} has a turn running on the account. Stop it, or let it finish, first.")
    tx.delete(account)
    forgive(tx, account)


def get(tx: Tx, person: Person, account_id: str) -> Account:
    account = find(tx, Account, account_id)
    if account.owner_id not in (None, person.id):
        raise NotFound("There is no such account.")
    return account


def visible_to(tx: Tx, user_id: str) -> Sequence[Account]:
    """Personal accounts first, and the newest first."""
    return tx.all(_VISIBLE, user=user_id)


def listed_for(tx: Tx, person: Person) -> list[Account]:
    """Their own, and the server's that are granted to a project in which they may run tasks."""

    def is_usable(account: Account) -> bool:
        return any(Permission.EXECUTE in access.permissions_in(tx, person, each) for each in account.project_ids)

    return [each for each in visible_to(tx, person.id) if person.administrator or each.owner_id or is_usable(each)]


def serves(account: Account, task: Task) -> bool:
    return account.owner_id == task.owner_id if account.owner_id else task.project_id in account.project_ids


def for_task(tx: Tx, task: Task, agent: Agent) -> Account | None:
    """The task's own choice, else its agent's, else the first that fits."""
    kinds = TRAITS[agent.provider].accounts
    if not kinds:
        return None
    for account in visible_to(tx, task.owner_id):
        if (
            account.kind in kinds
            and serves(account, task)
            and (task.account_id or agent.account_id) in (None, account.id)
            and (account.owner_id is None or access.owner_belongs(tx, task))
        ):
            return account
    return None


def obstacle(tx: Tx, task: Task, agent: Agent, account: Account | None) -> Obstacle | None:
    if not TRAITS[agent.provider].accounts:
        return None
    if account is None and not access.owner_belongs(tx, task):
        return Obstacle(
            "Its owner no longer has access to the project, so their own accounts do not serve it. Switch it to an "
            "account that is granted to the project, or fork it."
        )
    if account is None and (task.account_id or agent.account_id):
        return Obstacle("Its account is neither the task owner's nor granted to this project. Grant it, or switch it.")
    if account is None:
        return Obstacle(f"{agent.name} has no key for {agent.provider}. Run `stoker login` to store one.")
    if account.refusal:
        advice = "Renew it with `stoker login`, switch the task's account, or mend it at the provider and resume."
        cause = f"The provider refused the account {account.name}: {account.refusal.rstrip('.')}. {advice}"
        return Obstacle(cause, pauser=Pauser.ACCOUNT)
    if account.limited_until and tx.now < account.limited_until:
        cause = f"The account {account.name} is at its usage limit until {account.limited_until:%Y-%m-%d %H:%M:%S} UTC."
        return Obstacle(f"{cause} Wait, or switch the task's account.", account.limited_until)
    return None


def learn(tx: Tx, turn: Turn, news: AccountNews | None, renewed_secret: str | None) -> None:
    account = tx.get(Account, turn.account_id)
    if account is None or account.version != turn.account_version:
        return
    if news:
        account.windows = [*{window.name: window for window in (*account.windows, *news.windows)}.values()]
        account.expires_at = news.expires_at or account.expires_at
    if renewed_secret:
        _keep(tx, account, renewed_secret)


def forgive(tx: Tx, account: Account) -> None:
    account.refusal = account.limited_until = None
    try_again(tx)


def try_again(tx: Tx) -> None:
    """Whatever is paused or waits for an account faces admission again."""
    for task in slots.paused_by(tx, Pauser.ACCOUNT):
        set_status(tx, task, lifecycle.resume(task.status, frozenset({Pauser.ACCOUNT})))
        slots.wake(tx, task)
    slots.wake_blocked(tx)


def _open_turns(tx: Tx, account: Account) -> Sequence[Turn]:
    return tx.exec(select(Turn).where(Turn.account_id == account.id, col(Turn.ended_at).is_(None))).all()


def _require_right(person: Person, server: bool, new_base_url: str | None) -> None:
    """Anyone keeps personal accounts. The service itself calls a base URL, from inside its network."""
    if not person.administrator:
        refuse("Only an administrator can change the server's accounts." if server else None)
        refuse("Only an administrator can give an account a base URL. Leave it out." if new_base_url else None)


def _change(tx: Tx, account: Account, secret: str | None, project_ids: list[str]) -> None:
    if project_ids and account.owner_id:
        raise Invalid("project_ids: only a server account is granted to projects. A personal one serves its owner.")
    for project_id in set(project_ids) - set(account.project_ids):
        find(tx, Project, project_id, Invalid)
    account.project_ids = project_ids
    if secret is not None:
        check_secret(account.kind, secret)
        _keep(tx, account, secret)
        account.windows, account.expires_at = [], None
    tx.add(account)
    forgive(tx, account)


def _end_backoffs(tx: Tx, account: Account) -> None:
    """The edit may have mended what turned these tasks away."""
    last_turn = (col(Turn.task_id) == Task.id) & (col(Turn.number) == Task.turns - 1)
    waiting = select(Task).join(Turn, last_turn).where(Task.state == State.WAITING, Turn.account_id == account.id)
    for task in tx.exec(waiting).all():
        set_status(tx, task, lifecycle.end_backoff(task.status))


def _keep(tx: Tx, account: Account, secret: str) -> None:
    account.secret_id = secrets.put(tx, None, SecretUse.ACCOUNT, account.id, secret, _keeper(tx, account)).id


def _keeper(tx: Tx, account: Account) -> str | None:
    """A member's key is a personal secret. Redacted everywhere, it would let anyone blank a word in every project."""
    if account.secret_id:
        return tx.get_one(Secret, account.secret_id).owner_id
    return None if not account.owner_id or tx.get_one(User, account.owner_id).administrator else account.owner_id
