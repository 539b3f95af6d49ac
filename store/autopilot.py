"""Gives idle agents their next task, in the projects that ask for it."""

import math
from collections import Counter
from functools import partial

from sqlmodel import col, or_, select

from domain.projects import ASIDES
from domain.status import Column, State
from store import admission, controls, slots
from store.database import Tx
from store.tables import Agent, PauseAll, Project, Task

AUTOPILOT = "autopilot"


def choose(tx: Tx) -> list[tuple[Task, Agent]]:
    projects = tx.exec(select(Project).where(Project.autopilot)).all()
    if not projects or tx.get(PauseAll, 1) is not None:
        return []
    under_way = select(Task.agent_id, Task.project_id, col(Task.status)).where(
        or_(Task.column == Column.IN_PROGRESS, Task.state == State.STOPPING), col(Task.kind).not_in(ASIDES)
    )
    # A task that waits for approval or a slot already has its agent's word, although it has no turn open.
    promised = [
        (agent_id, project_id, status) for agent_id, project_id, status in tx.exec(under_way) if status.occupies_agent
    ]
    # But one that is paused or waiting leaves the service's slot, and the project's, to another agent.
    moving = Counter(project_id for _, project_id, status in promised if status.needs_slot)
    room = slots.Slots(tx, (agent_id for agent_id, _, _ in promised), of_the_service=moving.total())
    limits = {project.id: project.settings.max_running for project in projects if not _review_is_full(tx, project)}

    def admits(task: Task) -> bool:
        moving[task.project_id] += 1
        return moving[task.project_id] <= (limits[task.project_id] or math.inf)

    lines = [
        (agent_id, project_id)
        for project_id in limits
        for agent_id in (None, *(agent.id for agent in slots.candidates(tx, project_id, None)))
    ]
    return list(
        slots.match(tx, lines, col(Task.ready_since).is_not(None), room, admits, partial(admission.is_able, tx))
    )


def _review_is_full(tx: Tx, project: Project) -> bool:
    if (limit := project.settings.max_in_review) is None:
        return False
    waiting = select(Task.id).where(
        Task.project_id == project.id, Task.column == Column.IN_REVIEW, Task.id > 0, col(Task.deleted_at).is_(None)
    )
    return tx.exec(waiting.offset(limit - 1).limit(1)).first() is not None


def start_next(tx: Tx) -> list[str]:
    chosen = choose(tx)
    for task, agent in chosen:
        task.agent_id = agent.id
        controls.start(tx, task, AUTOPILOT, unattended=True)
    return [task.key for task, _ in chosen]
