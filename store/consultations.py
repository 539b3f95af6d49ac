"""Puts a question to a lead, to a judge, or to the writer of a handoff.

The question is a task of its own, off the board, with a key such as LD-3. So any provider can answer it, and it is as
crash-proof, visible and stoppable as any other.
"""

from domain.outcomes import Ending
from domain.projects import TaskKind
from domain.status import State
from store import controls, events, sharing, tasks, turns
from store.audience import Audience
from store.database import Tx
from store.tables import Agent, Consultation, Task

_OUTPUT_LINES = 5000


def ask(
    tx: Tx,
    consultation: Consultation,
    lead: Agent,
    audience: Audience,
    title: str,
    question: str,
    kind: TaskKind | None = None,
) -> Task:
    tx.add(consultation)
    tx.flush()
    task = Task(
        id=-consultation.id,
        kind=kind or (TaskKind.REVIEW if consultation.reviewed_id else TaskKind.PLAN),
        project_id=consultation.project_id,
        owner_id=audience.owner.id,
        sharing=audience.sharing,
        agent_id=lead.id,
        title=title,
        description=question,
        position=0,
        created_at=tx.now,
    )
    tx.add(task)
    tx.flush()
    sharing.save_shown_title(tx, task)
    controls.start(tx, task, controls.STOKER)
    return task


def asking(tx: Tx, consultation: Consultation) -> Task:
    return tx.get_one(Task, -consultation.id)


def is_over(task: Task) -> bool:
    return not task.status.in_progress and not task.status.turn_open


def answer(tx: Tx, task: Task) -> str | None:
    """None if the lead failed or was stopped."""
    return last_reply(tx, task) if task.state is State.COMPLETED else None


def last_reply(tx: Tx, task: Task) -> str | None:
    """It is there before its turn is closed."""
    last = turns.latest(tx, task)
    if not last or not last.outcome or last.outcome.ending is not Ending.COMPLETED:
        return None
    # A `command` agent's reply is what it printed.
    return last.outcome.text or "\n".join(events.last_output(tx, task.id, last.number, _OUTPUT_LINES))


def close(tx: Tx, consultation: Consultation) -> None:
    tasks.discard(tx, asking(tx, consultation), controls.STOKER)
    tx.delete(consultation)
