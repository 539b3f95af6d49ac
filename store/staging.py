"""What a worker reads and reports while it starts or removes a sandbox between turns."""

from dataclasses import replace
from typing import Any

from domain.events import Event, EventType
from domain.providers import Provider
from domain.status import Status
from domain.upkeep import Wish
from domain.workspace import Change
from store import briefs, events, upkeep
from store.briefs import Brief
from store.database import Tx
from store.tables import Agent, Result, Task, Turn
from store.turns import Progress, Superseded, measure_changes


def load(tx: Tx, task_id: int) -> Brief | None:
    """The brief of a turn that is never stored, numbered as the next one will be. None if it is no longer wanted."""
    task = tx.get_one(Task, task_id)
    return stand_in(tx, task, upkeep.of(task).bookmark) if is_wanted(tx, task_id) else None


def stand_in(tx: Tx, task: Task, bookmark: dict[str, Any]) -> Brief:
    nobody = Agent(name="", provider=Provider.COMMAND, time_limit_seconds=0, stall_limit_seconds=0, created_at=tx.now)
    agent = tx.get_one(Agent, task.agent_id) if task.agent_id else nobody
    turn = Turn(
        task_id=task.id,
        number=task.turns,
        run_id="",
        agent_id=agent.id,
        prompt="",
        briefing=False,
        continuing=False,
        inherits_processes=False,
        follows=-1,
        last_delivered=-1,
        bookmark=bookmark,
        started_at=tx.now,
    )
    return briefs.compose(tx, task, turn, agent)


def is_wanted(tx: Tx, task_id: int) -> bool:
    task = tx.get_one(Task, task_id)
    return upkeep.of(task).wish is Wish.START and not (task.status.owed or task.status.turn_open or task.deleted_at)


def commit(tx: Tx, task_id: int, progress: Progress) -> Status:
    task = tx.get_one(Task, task_id)
    if not is_wanted(tx, task_id):
        raise Superseded
    for name in ("sandbox", "set_up_in", "bases"):
        if (given := getattr(progress, name)) is not None:
            setattr(task, name, given)
    if progress.bookmark is not None:
        task.upkeep = replace(upkeep.of(task), bookmark=progress.bookmark)
    events.record(tx, task, *progress.events)
    return task.status


def keep_checkpoint(tx: Tx, task_id: int, previous: str | None, checkpoint: str, changes: list[Change]) -> bool:
    """Of files that changed between turns. False if the task has been given another checkpoint meanwhile."""
    task = tx.get_one(Task, task_id)
    if task.checkpoint != previous:
        return False
    result = tx.get(Result, task_id) or Result(task_id=task_id)
    task.checkpoint, result.changes = checkpoint, changes
    measure_changes(task, changes)
    tx.add(result)
    facts = {"checkpoint": checkpoint, "changed_files": len(changes)}
    events.append(tx, task, [Event(EventType.CHECKPOINT, None, facts)])
    return True
