"""The one place where a task's status is written."""

from dataclasses import replace

from domain.app_servers import is_stop_for_good
from domain.events import Event, EventType
from domain.status import Column, State, Status
from store import events, queue, slots, tracing
from store.database import Tx
from store.tables import Run, Task


def control_topic(task_id: int) -> str:
    return f"control:{task_id}"


def new_runs_topic(worker_id: str) -> str:
    """Its subjects are a task's id and any trace, with a slash between."""
    return f"runs:{worker_id}"


def set_status(tx: Tx, task: Task, status: Status) -> None:
    """Given the present status, it only looks again at what a hold on the queue keeps back."""
    before = task.status
    status = replace(status, keeps_back=status.queue_held and queue.any_ordinary(tx, task, or_scheduled=True))
    if status == before:
        return
    task.status, task.column, task.state = status, status.column, status.state
    if task.app_server and task.app_server.wanted and is_stop_for_good(before, status):
        task.app_server = replace(task.app_server, wanted=False, run=task.app_server.run + 1)
    if before.occupied > status.occupied and task.upkeep and task.upkeep.started_after == task.turns:
        # It was started for a person, whose editor Stoker does not hear from.
        task.edited_at = tx.now
    if status.state is not State.QUEUED:
        task.in_line_since = None
    task.ready_since = (task.ready_since or tx.now) if status.ready and task.is_work and not task.deleted_at else None
    if (
        status.ready > before.ready
        or status.occupies_agent < before.occupies_agent
        or status.needs_slot < before.needs_slot
        or before.column is Column.IN_REVIEW is not status.column
    ):
        slots.wake_autopilot(tx)
    if status.in_progress and not before.in_progress:
        _begin_run(tx, task, before)
    elif before.in_progress and not status.in_progress:
        _end_run(tx, task)
    if (shown := _shown(status)) != _shown(before):
        events.append(tx, task, [Event(EventType.STATUS, status.reason, shown)])
        tx.moves.append((task, before, status))
    if (status.halt, status.pausers, status.owed) != (before.halt, before.pausers, before.owed):
        tx.topics.add(control_topic(task.id))


def _shown(status: Status) -> dict[str, str | None]:
    return {"column": status.column, "state": status.state, "hold": status.hold, "reason": status.reason}


def _begin_run(tx: Tx, task: Task, before: Status) -> None:
    task.runs += 1
    run = Run(task_id=task.id, number=task.runs, agent_id=task.agent_id, before=before, started_at=tx.now)
    tx.add_known(run, run.id)
    task.run_id = run.id
    if task.parked and task.worker_id:
        tx.head_starts.add(task.id)
        tx.topics.add(f"{new_runs_topic(task.worker_id)}/{task.id}/{tracing.lent_to(task.id) or ''}")


def _end_run(tx: Tx, task: Task) -> None:
    run = tx.get_one(Run, task.run_id)
    run.ended_at = tx.now
    run.result = task.status.phase if task.status.phase is not State.INTERRUPTED else task.status.hold or "stopped"
