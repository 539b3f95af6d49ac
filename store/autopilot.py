"""Gives idle agents their next task, in the projects that ask for it."""

from sqlmodel import col, or_, select

from domain.status import Column, State
from store import controls, slots
from store.database import Tx
from store.tables import Agent, Membership, PauseAll, Project, Task

AUTOPILOT = "autopilot"


def choose(tx: Tx) -> list[tuple[Task, Agent]]:
    members = tx.exec(select(Membership.agent_id, Membership.project_id).join(Project).where(Project.autopilot)).all()
    if not members or tx.get(PauseAll, 1) is not None:
        return []
    lines: list[tuple[str | None, str]] = [*members, *{(None, project_id) for _, project_id in members}]
    # A task that waits for approval or a slot already has its agent's word, although it has no turn open.
    under_way = select(Task.agent_id, col(Task.status)).where(
        or_(Task.column == Column.IN_PROGRESS, Task.state == State.STOPPING)
    )
    promised = [(agent_id, status) for agent_id, status in tx.exec(under_way) if status.occupies_agent]
    # But one that is paused or waiting leaves the service's slot to another agent.
    moving = sum(status.needs_slot for _, status in promised)
    room = slots.Slots(tx, (agent_id for agent_id, _ in promised), of_the_service=moving)
    return list(slots.match(tx, lines, col(Task.ready_since).is_not(None), room))


def start_next(tx: Tx) -> list[str]:
    chosen = choose(tx)
    for task, agent in chosen:
        task.agent_id = agent.id
        controls.start(tx, task, AUTOPILOT)
    return [task.key for task, _ in chosen]
