"""Making, editing and deleting tasks."""

from collections.abc import Mapping, Sequence
from typing import Any

from domain import landing, lifecycle, prompts
from domain.access import Permission, Person
from domain.commands import CommandKind, Errand, Wakeup
from domain.errors import Conflict, Invalid
from domain.events import Event, EventType
from domain.projects import ASIDES
from domain.providers import TRAITS
from domain.sharing import needed_to_move
from domain.status import Column, Hold, Pauser
from domain.webhooks import WebhookEvent
from store import (
    access,
    accounts,
    agents,
    attachments,
    commands,
    controls,
    dependencies,
    events,
    family,
    positions,
    projects,
    sharing,
    slots,
    webhooks,
)
from store.database import Tx
from store.rows import check_version, find, find_task, revise
from store.tables import Account, Agent, Erased, Membership, Project, Task
from store.transitions import set_status


def get(tx: Tx, key: str) -> Task:
    """Whoever asks. For a key that is not in a route's path, use `access.task`."""
    return find_task(tx, key)


def create(tx: Tx, person: Person, fields: Mapping[str, Any], attachment_ids: Sequence[str], *, start: bool) -> Task:
    position = positions.last(tx, Task)
    plain = dict(fields)
    depends_on = plain.pop("depends_on", ())
    require_creating(tx, person, plain["project_id"], start=start)
    parent = _parent(tx, person, plain.pop("parent", None))
    plain["sharing"] = sharing.at_launch(tx, plain["project_id"], parent, plain.get("sharing"))
    owner_id = parent.owner_id if parent else person.id
    task = Task(**plain, owner_id=owner_id, position=position, ready_since=tx.now, created_at=tx.now)
    _check(tx, task, assigned=True)
    if task.account_id:
        _check_account(tx, task)
    tx.add(task)
    tx.flush()
    if parent:
        family.adopt(tx, task, parent)
    sharing.save_shown_title(tx, task)
    attachments.give(tx, person, task, attachment_ids)
    events.append(tx, task, [Event(EventType.CREATED, None, {"by": person.name})])
    webhooks.emit(tx, task, WebhookEvent.CREATED)
    _depend(tx, person, task, depends_on)
    if start:
        controls.start(tx, task, person.name)
    else:
        slots.wake_autopilot(tx)
    return task


def require_creating(tx: Tx, person: Person, project_id: str, *, start: bool) -> None:
    access.require_in(tx, person, Permission.CREATE, project_id)
    if start:
        access.require_in(tx, person, Permission.EXECUTE, project_id)
    projects.refuse_if_archived(find(tx, Project, project_id, Invalid))


def edit(tx: Tx, person: Person, task: Task, changes: Mapping[str, Any], version: int | None) -> None:
    check_version(task, version)
    if changes.keys() != {"account_id"}:
        _refuse_if_consultation(task)
    plain = dict(changes)
    column = plain.pop("column", task.column)
    switched = any(plain.get(name, getattr(task, name)) != getattr(task, name) for name in ("agent_id", "account_id"))
    for needed in needed_to_move(task.column, column):
        access.require(tx, person, needed, task)
    if person.id != task.owner_id and plain.get("variables", task.variables) != task.variables:
        # A variable such as BASH_ENV runs a command, with the owner's credentials.
        access.require(tx, person, Permission.EXECUTE, task)
    if switched:
        plain = _switch(tx, person, task, plain)
    if plain.get("base_branches", task.base_branches) != task.base_branches and task.bases is not None:
        raise Conflict("The task's workspace is already made, so its base branches are fixed.")
    if "depends_on" in plain:
        _depend(tx, person, task, plain.pop("depends_on"))
    if "before" in plain:
        key = plain.pop("before")
        other = None if key is None else access.task(tx, person, key, Permission.VIEW_PAGE, "before")
        plain["position"] = positions.before(tx, task, other)
    with tx.no_autoflush:
        revise(task, plain, None)
        _check(tx, task, assigned="agent_id" in plain)
        if switched and task.account_id:
            _check_account(tx, task)
    if "title" in plain:
        sharing.save_shown_title(tx, task)
    if plain or "depends_on" in changes:
        events.append(tx, task, [Event(EventType.EDITED, None, {"by": person.name, "fields": sorted(changes)})])
    if switched:
        slots.wake_autopilot(tx)
        if task.status.wants_turn:
            slots.wake(tx, task)
    controls.move(tx, task, person.name, column)


def delete(tx: Tx, person: Person, task: Task, version: int | None, unsaved: int, *, force: bool) -> None:
    """The task is gone at once. Its workflow then ends its agent, and erases its sandbox and its record.

    `unsaved` is the number of files that differ from the base in a sandbox that is in use.
    """
    check_version(task, version)
    _refuse_if_consultation(task)
    if landing.is_pending(task.landing):
        raise Conflict(f"{task.key} is being landed. Delete it once that has ended.")
    unlanded = unsaved or (task.changed_files if task.checkpoint != task.landed_checkpoint else 0)
    if unlanded and not force:
        raise Conflict(
            f"{task.key} has work that is not landed, in {unlanded} files, and deleting it destroys that. "
            f"{'Stop it, save' if unsaved else 'Save'} it with `stoker diff {task.key}`, then delete with force=true."
        )
    dependencies.let_go(tx, task)
    if task.column is Column.IN_REVIEW:
        tx.notices.append(Wakeup(Errand.REVIEW, task.project_id))
        slots.wake_autopilot(tx)
    discard(tx, task, person.name)


def discard(tx: Tx, task: Task, actor: str) -> None:
    controls.hold(tx, task, Hold.STOPPED, f"Deleted by {actor}.")
    task.deleted_at, task.ready_since = tx.now, None
    events.append(tx, task, [Event(EventType.DELETED, None, {"by": actor})])
    webhooks.emit(tx, task, WebhookEvent.DELETED)
    commands.issue(tx, task, CommandKind.DELETE)


def erase(tx: Tx, task_id: int) -> set[str]:
    """Returns the blobs that nothing uses any more."""
    events.erase(tx, task_id)
    blobs = {file.blob for file in attachments.of_task(tx, task_id)}
    if task := tx.get(Task, task_id):
        if task.kind not in ASIDES:
            tx.merge(Erased(task_id=task.id, project_id=task.project_id, owner_id=task.owner_id, sharing=task.sharing))
        tx.delete(task)
    return blobs - attachments.in_use(tx, blobs)


def give(
    tx: Tx, person: Person, agent_id: str, project_id: str | None, text: str, attachment_ids: Sequence[str]
) -> Task:
    """Make a task of an instruction to an agent, and start it."""
    memberships = agents.projects_shared_with(tx, person, agents.get(tx, person, agent_id))
    if project_id is None and len(memberships) != 1:
        raise Invalid(f"project_id: the agent is a member of {len(memberships)} projects, so name the one you mean.")
    fields = {"project_id": project_id or memberships[0], "agent_id": agent_id, "description": text.strip()}
    return create(tx, person, fields | {"title": prompts.title_of(text)}, attachment_ids, start=True)


def _refuse_if_consultation(task: Task) -> None:
    if not task.is_work:
        raise Conflict(
            f"{task.key} is a single question to an agent, and goes by itself once it is answered or stopped. "
            "Only its account can be switched."
        )


def _switch(tx: Tx, person: Person, task: Task, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A task gets another agent or account. Returns the changes, with what follows from them."""
    if task.turns or task.status.in_progress:
        access.require(tx, person, Permission.EXECUTE, task)
    lifecycle.check_switch(task.status)
    old, new = (tx.get(Agent, agent_id) for agent_id in (task.agent_id, changes.get("agent_id", task.agent_id)))
    if task.turns and task.group_id and old and new and old.provider is not new.provider:
        raise Conflict(
            "A variant keeps its provider, so that it can be compared. Fork it, or take it out of its group."
        )
    status = lifecycle.end_backoff(task.status)
    if Pauser.ACCOUNT in status.pausers:
        status = lifecycle.resume(status, frozenset({Pauser.ACCOUNT}))
    set_status(tx, task, status)
    if old is not new:
        controls.void_approvals(tx, task)
    if task.turns:
        to = {name: changes[name] for name in ("agent_id", "account_id") if name in changes}
        events.append(tx, task, [Event(EventType.CONTROL, None, {"control": "switch", "by": person.name, **to})])
    # One provider's model and account mean nothing to another.
    forgotten = {"model": None, "account_id": None} if old and new and old.provider is not new.provider else {}
    return forgotten | dict(changes)


def _check_account(tx: Tx, task: Task) -> None:
    account = find(tx, Account, task.account_id, Invalid)
    if not accounts.serves(account, task):
        raise Invalid(
            "account_id: only the task owner's accounts serve it, and server accounts granted to its project."
        )
    if task.agent_id and account.kind not in TRAITS[(provider := tx.get_one(Agent, task.agent_id).provider)].accounts:
        raise Invalid(f"account_id: that account cannot sign in to {provider}. Switch the agent too.")


def _parent(tx: Tx, person: Person, key: str | None) -> Task | None:
    """A child belongs to its parent's owner, and so runs with their credentials."""
    if key is None:
        return None
    parent = access.task(tx, person, key, Permission.CREATE, "parent")
    access.require(tx, person, Permission.EXECUTE, parent)
    return parent


def _depend(tx: Tx, person: Person, task: Task, keys: Sequence[str]) -> None:
    """Only its owner drops prerequisites that they cannot see."""
    given = [access.task(tx, person, key, Permission.VIEW, "depends_on") for key in keys]
    kept = () if person.id == task.owner_id else access.hidden_among(tx, person, task.prerequisite_ids)
    dependencies.replace_all(tx, task, given + [tx.get_one(Task, each) for each in kept])
    if task.status.wants_turn:
        slots.wake(tx, task)


def named(tx: Tx, field: str, key: str) -> Task:
    return find_task(tx, key, field)


def _check(tx: Tx, task: Task, *, assigned: bool) -> None:
    project = find(tx, Project, task.project_id, Invalid)
    assignee = tx.get(Agent, task.agent_id) if assigned and task.agent_id else None
    if assignee and not slots.takes_tasks(assignee, project):
        raise Invalid("agent_id: a lead takes no tasks. Choose another member of the project.")
    if task.is_work and task.agent_id and not tx.get(Membership, (project.id, task.agent_id)):
        raise Invalid("agent_id: only a member of the project can be its assignee. Add the project to the agent first.")
    names = [repository.name for repository in project.repositories]
    if task.bases is None and not task.base_branches.keys() <= set(names):
        raise Invalid(f"base_branches: the project's repositories are named {', '.join(names) or '(it has none)'}.")
    if task.variables:
        projects.refuse_if_demo(project, "variables")
    task.rank, task.folded_title = task.priority.rank, task.title.casefold()
