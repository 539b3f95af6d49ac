"""Gives a new task files and an earlier conversation, as a fork and an import do."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from sqlalchemy import func, insert, literal, select
from sqlmodel import SQLModel

from domain.beginnings import Files, PastEvent, PastTurn
from domain.events import CONVERSATION
from domain.limits import MAX_UPDATE_CHARS, cut
from domain.outcomes import Ending
from domain.status import Column, State
from store import events
from store.database import Tx
from store.tables import EventRow, Result, Run, Task, Turn
from store.transitions import set_status
from store.turns import measure_changes

_EVENTS = SQLModel.metadata.tables[EventRow.__tablename__]
_EVENTS_AT_ONCE = 200


def reserve_id(tx: Tx, project_id: str, owner_id: str) -> int:
    """Use up a task's number, so that its files can be put in place before the task exists."""
    task = Task(project_id=project_id, owner_id=owner_id, title="", position=0, created_at=tx.now)
    tx.add(task)
    tx.flush()
    tx.delete(task)
    return task.id


def give_files(tx: Tx, task: Task, files: Files) -> None:
    """The checkpoint must be in the task's store. Its summary and commit message must be redacted."""
    task.checkpoint, task.bases = files.checkpoint, files.bases
    measure_changes(task, files.changes)
    task.summarised_in = task.run_id if files.summary else None
    tx.merge(Result(task_id=task.id, summary=files.summary, commit_message=files.commit_message, changes=files.changes))


def give_turns(tx: Tx, task: Task, turns: Sequence[PastTurn], origin: str) -> None:
    """They make up one run, whose result is `origin`. The next turn's agent is told them, whatever its provider."""
    if not turns:
        return
    began, ended = turns[0].started_at, turns[-1].ended_at
    run = Run(task_id=task.id, number=1, agent_id=task.agent_id, result=origin, started_at=began, ended_at=ended)
    tx.add(run)
    # For each turn, the last on its branch that reached an agent.
    head, delivered = -1, {-1: -1}
    for past in turns:
        flags = {"briefing": head < 0, "continuing": False, "inherits_processes": False}
        follows = head if past.follows is None else past.follows
        links = {"task_id": task.id, "run_id": run.id, "follows": follows, "last_delivered": delivered[follows]}
        delivered[past.number] = past.number if past.delivered else delivered[follows]
        fields: dict[str, Any] = {**vars(past), **flags, **links}
        tx.add(Turn(**fields))
        if not past.rewound:
            head = past.number
            if past.outcome.ending is Ending.COMPLETED and past.outcome.text:
                task.latest_update = cut(past.outcome.text, MAX_UPDATE_CHARS)
    task.runs, task.turns, task.head = 1, turns[-1].number + 1, head if head >= 0 else None
    # The lead has no new work to review.
    task.run_id = task.reviewed_run = run.id
    task.summarised_in = run.id if getattr(tx.get(Result, task.id), "summary", None) else None
    task.needs_briefing, task.needs_retelling = delivered[head] < 0, True


def give_events(tx: Tx, task: Task, past: Iterable[PastEvent]) -> None:
    """They must be fit to store. Only a few are held in memory at a time."""
    numbered = enumerate(past, task.events + 1)
    while batch := [*islice(numbered, _EVENTS_AT_ONCE)]:
        rows = [
            {"project_id": events.NO_PROJECT, "task_id": task.id, "seq": seq, **each._asdict()} for seq, each in batch
        ]
        tx.connection().execute(insert(_EVENTS), rows)
        task.events += len(rows)
    tx.topics.add(events.task_topic(task.id))


def copy_events(tx: Tx, task: Task, source: Task, turns: Sequence[int]) -> None:
    """What was said and done in those turns of `source`."""
    event = _EVENTS.c
    seq = func.row_number().over(order_by=event.seq) + task.events
    copies = select(
        literal(events.NO_PROJECT), literal(task.id), seq, *(event[name] for name in PastEvent._fields)
    ).where(event.task_id == source.id, event.turn.in_(turns), event.type.in_(CONVERSATION))
    columns = ("project_id", "task_id", "seq", *PastEvent._fields)
    # Without the option, PostgreSQL's driver counts -1 for an insert.
    copying = insert(_EVENTS).from_select(columns, copies).execution_options(preserve_rowcount=True)
    task.events += tx.connection().execute(copying).rowcount


def stage(tx: Tx, task: Task, cause: str | None) -> None:
    """It waits for a person's prompt: autopilot leaves it alone."""
    set_status(tx, task, replace(task.status, column=Column.TODO, phase=State.STAGED, cause=cause))
