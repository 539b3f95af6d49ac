"""What an agent may set going by itself, and the caps that end it."""

from collections.abc import Mapping
from dataclasses import asdict, astuple
from datetime import datetime
from typing import Any

from sqlmodel import col, func, select

from domain.budgets import Amounts, Per
from domain.errors import Conflict, Forbidden, Invalid
from domain.providers import TRAITS
from domain.status import Column, Hold
from store import access, budgets, controls, family, follow_ups, slots, tasks, turns
from store.database import Tx
from store.tables import Agent, Descent, FollowUp, Project, Task


def member_named(tx: Tx, project_id: str, name: str) -> Agent:
    members = slots.candidates(tx, project_id, None)
    if found := next((each for each in members if name.casefold() in (each.id, each.name.casefold())), None):
        return found
    raise Invalid(f"agent: the project's agents are {', '.join(each.name for each in members) or '(it has none)'}.")


def create_child(tx: Tx, parent: Task, fields: Mapping[str, Any], agent_name: str | None) -> Task:
    _check_room(tx, parent)
    own = tx.get_one(Agent, parent.agent_id)
    agent = member_named(tx, parent.project_id, agent_name) if agent_name else own
    _check_permissions(agent, own)
    inherited = {
        **{name: getattr(parent, name) for name in ("project_id", "priority", "base_branches", "variables")},
        **({"model": parent.model, "effort": parent.effort} if agent is own else {}),
        "parent": parent.key,
        "agent_id": agent.id,
        "account_id": _account_for(tx, parent, agent),
        "wakes_parent": True,
        "inherits_approval": own.require_approval or parent.inherits_approval,
    }
    author = access.person(tx, parent.owner_id, parent.key)
    child = tasks.create(tx, author, {**fields, **inherited}, (), start=False)
    _ensure_budget(tx, child)
    return child


def wake(tx: Tx, sender: Task, task: Task, text: str, send_at: datetime | None) -> FollowUp | None:
    """None if the sender has woken itself too often, and is now held."""
    cap = tx.get_one(Project, task.project_id).settings.max_self_wakes
    if task.id != sender.id:
        _check_descendant(tx, sender, task, cap)
    elif task.self_wakes >= cap:
        controls.hold(tx, task, Hold.SELF_WAKES, f"Its agent tried to wake itself past max_self_wakes ({cap}).")
        return None
    # A child's end wakes its parent, so waking a child is a loop too.
    task.self_wakes += 1
    _ensure_budget(tx, task)
    return follow_ups.send_unattended(tx, task, text, sender.key, send_at)


def _check_descendant(tx: Tx, sender: Task, task: Task, cap: int) -> None:
    if task.column is Column.DONE or not task.agent_id:
        raise Conflict(f"{task.key} is Done or has no agent, so only a person can send it a follow-up.")
    if task.self_wakes >= cap:
        raise Conflict(f"Agents have woken {task.key} {cap} times, the project's max_self_wakes. Use ask_human.")
    # A person may have added this one to the family, or given it another agent.
    _check_permissions(tx.get_one(Agent, task.agent_id), tx.get_one(Agent, sender.agent_id))
    task.inherits_approval |= sender.inherits_approval or tx.get_one(Agent, sender.agent_id).require_approval


def _check_room(tx: Tx, parent: Task) -> None:
    settings = tx.get_one(Project, parent.project_id).settings
    if len(family.ancestors(tx, parent)) >= settings.max_child_depth:
        raise Conflict(f"A child would be past max_child_depth ({settings.max_child_depth}). Do the work yourself.")
    made = select(func.count()).where(col(Descent.ancestor_id) == family.root_id(tx, parent))
    if tx.exec(made).one() >= settings.max_children:
        raise Conflict(
            f"This family of tasks has used up max_children ({settings.max_children}). Do the work yourself."
        )


def _check_permissions(agent: Agent, own: Agent) -> None:
    if any(theirs > ours for theirs, ours in zip(astuple(agent.permissions), astuple(own.permissions), strict=True)):
        raise Forbidden(f"{agent.name} has permissions that you lack, so you cannot give it work.")


def _account_for(tx: Tx, parent: Task, agent: Agent) -> str | None:
    if not TRAITS[agent.provider].accounts:
        return None
    turn = turns.latest(tx, parent)
    if not turn or not turn.account_id:
        raise Forbidden(f"{agent.name} needs an account, and you have none to pass on. Choose another agent.")
    return turn.account_id


def _ensure_budget(tx: Tx, task: Task) -> None:
    limit = tx.get_one(Project, task.project_id).settings.family_budget
    if limit != Amounts() and not any(each.per is Per.TASK for each in budgets.balances(tx, task, task.agent_id)):
        limits = {f"max_{name}": amount for name, amount in asdict(limit).items()}
        budgets.create(tx, {"task_id": family.root_id(tx, task), "per": Per.TASK, **limits})
