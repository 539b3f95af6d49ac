"""Agents, and the projects that they are members of."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import and_, col, or_, select, update

from domain.access import Person
from domain.errors import Conflict, Forbidden, Invalid
from domain.permissions import why_unenforceable
from domain.providers import TRAITS
from domain.status import Column, State
from store import access, accounts, controls, leads, projects, slots
from store.database import Tx
from store.placement import HOLDS_A_SLOT
from store.rows import find, revise
from store.tables import Account, Agent, FollowUp, Membership, Project, Task, Turn

_IN_PROGRESS = col(Task.column) == Column.IN_PROGRESS


def create(tx: Tx, fields: Mapping[str, Any], project_ids: Sequence[str]) -> Agent:
    agent = Agent(**fields, created_at=tx.now)
    _check(tx, agent)
    tx.add(agent)
    tx.flush()
    _join(tx, agent, project_ids)
    slots.wake_blocked(tx)
    return agent


def edit(
    tx: Tx, agent_id: str, changes: Mapping[str, Any], project_ids: Sequence[str] | None, version: int | None
) -> Agent:
    agent = find(tx, Agent, agent_id)
    changes = {**changes, "permissions": replace(agent.permissions, **changes.get("permissions", {}))}
    if agent.demo:
        raise Conflict("The demo project's agent runs with no isolation, so it cannot be changed. Make another.")
    if any(changes.get(name, getattr(agent, name)) != getattr(agent, name) for name in ("provider", "permissions")):
        if tx.exec(select(Turn.task_id).where(Turn.agent_id == agent.id, col(Turn.ended_at).is_(None))).first():
            raise Conflict(f"{agent.name} has a turn running. Change its provider or permissions once it is idle.")
        _void_approvals(tx, col(Task.agent_id) == agent.id)
    with tx.no_autoflush:
        revise(agent, changes, version)
        _check(tx, agent)
    if project_ids is not None:
        _join(tx, agent, project_ids)
    accounts.try_again(tx)
    return agent


def remove(tx: Tx, agent_id: str) -> None:
    agent = find(tx, Agent, agent_id)
    if led := tx.exec(select(Project.name).where(Project.lead_id == agent.id)).first():
        raise Conflict(f"{agent.name} leads the project {led}. Give that another lead first.")
    _join(tx, agent, [])
    agent.organization_lead = False
    agent.account_id = None
    agent.deleted_at = tx.now
    slots.wake_blocked(tx)


def everyone(tx: Tx, project_id: str | None) -> Sequence[Agent]:
    if project_id:
        return slots.members(tx, project_id)
    return tx.exec(select(Agent).where(col(Agent.deleted_at).is_(None)).order_by(col(Agent.created_at))).all()


def seen_by(tx: Tx, person: Person, project_id: str | None) -> list[Agent]:
    return [agent for agent in everyone(tx, project_id) if _is_seen(tx, person, agent)]


def get(tx: Tx, person: Person, agent_id: str) -> Agent:
    agent = find(tx, Agent, agent_id)
    if not _is_seen(tx, person, agent):
        raise Forbidden("That agent works in none of your projects.")
    return agent


def projects_shared_with(tx: Tx, person: Person, agent: Agent) -> list[str]:
    return [each for each in project_ids_of(tx, agent) if access.is_member(tx, person, each)]


def project_ids_of(tx: Tx, agent: Agent) -> list[str]:
    return list(tx.exec(select(Membership.project_id).where(Membership.agent_id == agent.id)))


def tasks_in_hand(tx: Tx, agent: Agent) -> Sequence[int]:
    return tx.exec(select(Turn.task_id).where(Turn.agent_id == agent.id, *HOLDS_A_SLOT)).all()


def _is_seen(tx: Tx, person: Person, agent: Agent) -> bool:
    if person.administrator or projects_shared_with(tx, person, agent):
        return True
    return any(leads.of(tx, tx.get_one(Project, each)) is agent for each in access.grants_of(tx, person))


def _check(tx: Tx, agent: Agent) -> None:
    if agent.organization_lead and (other := leads.of_the_organization(tx)) and other is not agent:
        raise Conflict(f"{other.name} is the organization's lead already. Turn that off first.")
    traits = TRAITS[agent.provider]
    if traits.needs_command and not agent.command:
        raise Invalid(f"command: the provider {agent.provider} needs the command to run.")
    if agent.command and not traits.needs_command:
        raise Invalid(f"command: the provider {agent.provider} takes none. Leave it out.")
    if reason := why_unenforceable(agent.permissions, agent.provider, tx.settings.sandbox):
        raise Invalid(f"permissions: {reason}")
    if agent.account_id and find(tx, Account, agent.account_id, Invalid).kind not in traits.accounts:
        raise Invalid(f"account_id: that account cannot sign in to {agent.provider}.")


def _join(tx: Tx, agent: Agent, project_ids: Sequence[str]) -> None:
    before, after = set(project_ids_of(tx, agent)), set(project_ids)
    for project_id in after - before:
        project = find(tx, Project, project_id, Invalid)
        if not agent.demo:
            projects.refuse_if_demo(project, "other agent")
        tx.add(Membership(project_id=project_id, agent_id=agent.id))
    if left := before - after:
        _leave(tx, agent, left)


def _leave(tx: Tx, agent: Agent, project_ids: Collection[str]) -> None:
    theirs = and_(col(Task.agent_id) == agent.id, col(Task.id) > 0, col(Task.project_id).in_(project_ids))
    for task in tx.exec(select(Task).where(theirs, or_(_IN_PROGRESS, Task.state == State.STOPPING))).all():
        if task.status.in_progress or task.status.turn_open:
            raise Conflict(f"{agent.name} has {task.key} in progress. Stop it, or let it finish, first.")
    _void_approvals(tx, theirs)
    # Its whole past, so no row is loaded.
    tx.exec(update(Task).where(theirs).values(agent_id=None))
    for project_id in project_ids:
        tx.delete(tx.get_one(Membership, (project_id, agent.id)))


def _void_approvals(tx: Tx, theirs: ColumnElement[bool]) -> None:
    ahead = or_(col(Task.approve_later_runs), col(Task.id).in_(select(FollowUp.task_id).where(FollowUp.approved)))
    for task in tx.exec(select(Task).where(theirs, or_(ahead, _IN_PROGRESS))).all():
        controls.void_approvals(tx, task)
