"""What each agent is doing, and what a project's lead has yet to answer."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import col, select

from domain.access import Person
from domain.projects import ASIDES
from domain.status import Column
from domain.team import AgentState, Standing, precedence, standing
from store import access, agents
from store.database import Tx
from store.tables import Agent, Consultation, Task, Turn

MAX_TASKS = 20
# So that someone who sees few tasks is not taken through an agent's whole past.
_TURNS_SEARCHED = 200


def survey(tx: Tx, person: Person, agent: Agent) -> tuple[Standing, list[Task], Task | None]:
    """Its state, its tasks in progress with the most telling first, and the task whose turn ended last."""
    seen = (col(Task.deleted_at).is_(None), col(Task.kind).not_in(ASIDES), access.seen(tx, person))
    in_hand = agents.tasks_in_hand(tx, agent)
    open_now = select(Task).where(col(Task.id).in_(in_hand), *seen)
    # As an expression, so that the agent's index, which holds all its past, does not take the place of the column's.
    assigned = select(Task).where(Task.column == Column.IN_PROGRESS, col(Task.agent_id).concat("") == agent.id, *seen)
    found = {
        task.id: task
        for query in (open_now, assigned)
        for task in tx.exec(query.order_by(col(Task.position)).limit(MAX_TASKS))
    }
    tasks = sorted(found.values(), key=lambda task: precedence(task.status))[:MAX_TASKS]
    turns = select(Turn.task_id, Turn.ended_at).where(Turn.agent_id == agent.id, col(Turn.ended_at).is_not(None))
    latest = turns.order_by(col(Turn.ended_at).desc()).limit(_TURNS_SEARCHED).subquery()
    ended = select(Task, latest.c.ended_at).join(latest, latest.c.task_id == Task.id).where(*seen)
    last, at = tx.exec(ended.order_by(latest.c.ended_at.desc()).limit(1)).first() or (None, None)
    stands = standing([task.status for task in tasks], (last.status, at) if last and at else None, tx.now)
    if in_hand and not any(task.status.turn_open for task in tasks):
        stands = Standing(AgentState.WORKING, "It has a task that is not shared with you.")
    return replace(stands, reason=stands.reason and access.veiled(tx, person, stands.reason)), tasks, last


def being_planned(tx: Tx, person: Person, project_id: str) -> Sequence[Task]:
    """The questions to the lead about messages in the chat, the oldest first."""
    query = select(Task).join(Consultation, col(Task.id) == -col(Consultation.id))
    query = query.where(Consultation.project_id == project_id, col(Consultation.message_id).is_not(None))
    return tx.exec(query.where(access.seen(tx, person)).order_by(col(Consultation.id)).limit(MAX_TASKS)).all()
