"""Fresh attempts at one piece of work: a task resubmitted, or an objective launched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from domain.access import Permission, Person
from domain.beginnings import Files
from domain.errors import Conflict, Forbidden, TooLarge
from domain.keys import task_key
from domain.limits import MAX_ATTACHMENTS
from store import access, accounts, attachments, beginnings, groups, marks, objectives, secrets, sharing, slots, tasks
from store.database import Tx
from store.rows import require_work
from store.tables import Agent, Attachment, Objective, Task


@dataclass(frozen=True)
class Request:
    # One task for each. With none, one task for the agent that did it before, or for whoever is idle.
    agent_ids: Sequence[str] = ()
    changes: Mapping[str, Any] = field(default_factory=dict)
    attachment_ids: Sequence[str] = ()
    start: bool = True


@dataclass(frozen=True)
class Stock:
    """Reserved ids whose stores hold an objective's files."""

    task_ids: Sequence[int]
    files: Files


def resubmit(
    tx: Tx, person: Person, source: Task, request: Request, stock: Stock | None, *, as_variant: bool
) -> list[Task]:
    require_work(source, "Resubmit")
    present = (groups.variants(tx, source.group_id) if source.group_id else [source]) if as_variant else []
    access.require(tx, person, Permission.CHANGE, *present)
    if access.hidden_among(tx, person, source.prerequisite_ids):
        raise Forbidden(
            f"{source.key} starts from the work of another task, which is not shared with you. "
            f"Have that one shared, or fork {source.key} instead."
        )
    shared = setup_of(source) | {
        "carried_secrets": secrets.carried_from(tx, [source], person.id),
        "resubmitted_from": source.id,
        "depends_on": [*map(task_key, source.prerequisite_ids)],
        "sharing": sharing.derived(tx, source.project_id, [source]),
    }
    agent_ids: Sequence[str | None] = request.agent_ids or [agent_of(tx, source)]
    each = [shared | model_and_account(tx, person, source, agent_id) | {"agent_id": agent_id} for agent_id in agent_ids]
    files = [file for file in attachments.of_task(tx, source.id) if not file.follow_up_id]
    made = _make(tx, person, each, request, files, stock)
    if as_variant and source.group_id:
        groups.arrange(tx, person, groups.get(tx, person, source.group_id), [*present, *made])
    elif len(present) + len(made) > 1:
        groups.create(tx, person, None, [*present, *made])
    if as_variant:
        marks.join_snoozes(tx, source, made)
    return made


def launch(tx: Tx, person: Person, objective: Objective, request: Request, stock: Stock | None) -> list[Task]:
    shared = {name: getattr(objective, name) for name in objectives.SETUP} | {"objective_id": objective.id}
    agent_ids: Sequence[str | None] = request.agent_ids or agents_of(tx, objective)
    chosen_for = objective.agent_ids[0] if objective.agent_ids else None
    each = [
        shared | {"agent_id": agent_id} | ({} if _same_provider(tx, chosen_for, agent_id) else {"model": None})
        for agent_id in agent_ids or [None]
    ]
    made = _make(tx, person, each, request, objectives.files_of(tx, objective), stock)
    if len(made) > 1:
        groups.create(tx, person, None, made)
    return made


def setup_of(task: Task) -> dict[str, Any]:
    return {name: getattr(task, name) for name in (*objectives.SETUP, "priority", "objective_id")}


def agent_of(tx: Tx, task: Task) -> str | None:
    """None once it has left the project, or leads it."""
    return task.agent_id if task.agent_id in _able(tx, task.project_id) else None


def agents_of(tx: Tx, objective: Objective) -> list[str]:
    able = _able(tx, objective.project_id)
    return [each for each in objective.agent_ids if each in able]


def model_and_account(tx: Tx, person: Person, source: Task, agent_id: str | None) -> dict[str, str | None]:
    """One provider's mean nothing to another. An account that would not serve gives way to the agent's own."""
    same = _same_provider(tx, source.agent_id, agent_id) and (agent_id is not None or source.agent_id is None)
    agent = tx.get(Agent, agent_id)
    serves = same and agent and source.owner_id == person.id and accounts.for_task(tx, source, agent)
    return {"model": source.model if same else None, "account_id": source.account_id if serves else None}


def _able(tx: Tx, project_id: str) -> set[str]:
    return {agent.id for agent in slots.candidates(tx, project_id, None)}


def _same_provider(tx: Tx, *agent_ids: str | None) -> bool:
    return len({agent.provider for each in agent_ids if (agent := tx.get(Agent, each))}) <= 1


def _make(
    tx: Tx,
    person: Person,
    each: Sequence[Mapping[str, Any]],
    request: Request,
    files: Sequence[Attachment],
    stock: Stock | None,
) -> list[Task]:
    if stock and len(stock.task_ids) != len(each):
        raise Conflict("The objective's agents changed meanwhile, so nothing was launched. Ask again.")
    made = []
    for number, fields in enumerate(each):
        reserved = {"id": stock.task_ids[number]} if stock else {}
        uploads = () if number else request.attachment_ids
        made.append(tasks.create(tx, person, {**fields, **request.changes, **reserved}, uploads, start=request.start))
        if stock:
            beginnings.give_files(tx, made[-1], stock.files)
    new = attachments.of_task(tx, made[0].id)
    kept = [file for file in files if all(file.name != other.name for other in new)]
    if len(kept) + len(new) > MAX_ATTACHMENTS:
        raise TooLarge(f"A task takes at most {MAX_ATTACHMENTS} attachments, those that it keeps included.")
    for task in made:
        attachments.pass_on(tx, kept if task is made[0] else [*kept, *new], task)
    return made
