"""What an export reads of a task or an objective."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from domain.access import Person
from domain.errors import Conflict
from domain.redaction import Redactor
from store import access, attachments, events, objectives, rewinds, veils
from store.database import Tx
from store.events import StoredEvent
from store.secrets import Keyring
from store.tables import Agent, Attachment, Mark, Objective, Project, Task, Turn

_TURNS_AT_ONCE, _EVENTS_AT_ONCE = 10, 5000


@dataclass(frozen=True)
class Subject:
    row: Task | Objective
    project: Project
    agents: Sequence[Agent]
    attachments: Sequence[Attachment]
    redactor: Redactor
    # By the person who exports it.
    pinned: bool = False
    rewind_note: str | None = None
    exporter: Person | None = None
    # Of the task's status, as they may read it.
    cause: str | None = None


def of_task(tx: Tx, person: Person, task: Task) -> Subject:
    if not task.is_work:
        raise Conflict(f"{task.key} is a question to an agent, and has nothing to export.")
    agents = [tx.get_one(Agent, task.agent_id)] if task.agent_id else []
    mark, project = tx.get(Mark, (task.id, person.id)), tx.get_one(Project, task.project_id)
    files = attachments.of_task(tx, task.id)
    pinned, note = bool(mark and mark.pinned), rewinds.unsent_note(tx, task)
    cause = task.status.cause and access.veiled(tx, person, task.status.cause)
    return Subject(task, project, agents, files, Keyring(tx, task).redactor, pinned, note, person, cause)


def of_objective(tx: Tx, objective: Objective) -> Subject:
    project, agents = tx.get_one(Project, objective.project_id), [tx.get_one(Agent, id) for id in objective.agent_ids]
    redactor = Keyring(tx, project, objective.owner_id).redactor
    return Subject(objective, project, agents, objectives.files_of(tx, objective), redactor)


def turns_after(tx: Tx, row: Task | Objective, count: int) -> Sequence[Turn]:
    """`row` is as the export first saw it, so one that goes on working has an end."""
    if isinstance(row, Objective):
        return []
    query = select(Turn).where(Turn.task_id == row.id, Turn.number < row.turns).order_by(col(Turn.number))
    return tx.exec(query.offset(count).limit(_TURNS_AT_ONCE)).all()


def events_after(tx: Tx, subject: Subject, seq: int) -> Sequence[StoredEvent]:
    row = subject.row
    if isinstance(row, Objective) or subject.exporter is None:
        return []
    found, _ = events.of_task(tx, row.id, seq, min(_EVENTS_AT_ONCE, row.events - seq), ())
    if not found and seq < row.events:
        raise Conflict(f"{row.key} was deleted while it was being exported.")
    return veils.over(tx, subject.exporter, found)
