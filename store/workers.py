"""A worker's life: it checks in, falls silent, returns, is drained, or is forgotten."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlmodel import col, func, or_, select

from domain.errors import Conflict, NotFound
from domain.events import Event, EventType
from domain.status import Column, State
from domain.workers import Timing, WorkerState
from store import controls, events, moving, slots, turns
from store.database import Tx
from store.doorbell import ACTIVITY
from store.placement import all_workers
from store.tables import Project, Remnant, Task, Worker
from store.transitions import set_status

_PRESENT = (WorkerState.READY, WorkerState.DRAINING)


def get(tx: Tx, worker_id: str) -> Worker:
    if worker := tx.get(Worker, worker_id):
        return worker
    raise NotFound("There is no such worker. `stoker worker list` shows them.")


def sandbox_counts(tx: Tx) -> dict[str | None, int]:
    placed = select(col(Task.worker_id), func.count()).where(col(Task.worker_id).is_not(None))
    return dict(tx.exec(placed.group_by(col(Task.worker_id))).all())


def check_in(tx: Tx, worker_id: str) -> Sequence[Remnant]:
    """Returns what the worker must clear away."""
    settings, worker = tx.settings, tx.get(Worker, worker_id)
    if (namesake := _namesake(tx, worker_id)) and worker is None and _has_left(tx, namesake):
        namesake.forgotten, namesake.draining = True, False
    given: dict[str, Any] = {
        # One that returns to find its name taken is let in all the same, since it has to stand down.
        "name": _set_apart(tx, worker_id) if namesake and not namesake.forgotten else settings.worker_name,
        "capacity": settings.max_turns,
        "sandbox": settings.sandbox,
        "url": settings.worker_url,
        "own_temporal": not settings.temporal_address,
        "lease_seconds": settings.lease_seconds,
        "silent": False,
        "forgotten": False,
    }
    worker = worker or Worker(id=worker_id, seen_at=tx.now, **given)
    # Counted first, since a worker that has never checked in is given no task.
    worker.check_ins, worker.seen_at = worker.check_ins + 1, tx.now
    if worker.check_ins == 1 or any(getattr(worker, name) != value for name, value in given.items()):
        tx.add(worker.sqlmodel_update(given))
        _arrive(tx, worker)
    else:
        # Nothing that a board shows has changed.
        tx.topics.add(ACTIVITY)
    return tx.exec(select(Remnant).where(Remnant.worker_id == worker_id)).all()


def require_welcome(tx: Tx, worker_id: str) -> None:
    """Asked once, as a worker starts."""
    settings = tx.settings
    for other in (each for each in all_workers(tx) if each.id != worker_id and not each.forgotten):
        if not settings.many_machines:
            raise Conflict(
                f"This installation has a worker on another home, {other.name}. For many machines, give every process "
                f"STOKER_BLOB_URL. If this home replaces that one, write `{other.id}` in its file `worker`."
            )
        if other.own_temporal or not settings.temporal_address:
            # A task's workflow would wait, in one Temporal, for a worker that listens to the other.
            apart = other.name if other.own_temporal else "this one"
            raise Conflict(
                f"This worker and {other.name} need one Temporal, and {apart} runs its own. Start {apart} with "
                "STOKER_TEMPORAL_ADDRESS first."
            )
        if other.state in _PRESENT and other.check_ins and other.sandbox is not settings.sandbox:
            raise Conflict(f"The worker {other.name} has `--sandbox {other.sandbox}`. All must have the same.")
    own, namesake = tx.get(Worker, worker_id), _namesake(tx, worker_id)
    has_had_it = own and own.name in (settings.worker_name, _set_apart(tx, worker_id))
    if namesake and not has_had_it and (own or not _has_left(tx, namesake)):
        raise Conflict(
            f"The worker of another home is called {namesake.name}. Give this one its own STOKER_WORKER_NAME. If it "
            f"replaces that machine, which is off, run `stoker worker forget {namesake.name}` first."
        )


def fall_silent(tx: Tx, worker_id: str, check_ins: int) -> None:
    """Does nothing if it has checked in since the caller counted."""
    worker = get(tx, worker_id)
    if worker.check_ins == check_ins and worker.state in _PRESENT:
        worker.silent = True
        for task in _tasks_on(tx, worker):
            set_status(tx, task, replace(task.status, stranded_on=worker.name))


def due_for_takeover(tx: Tx, worker_id: str) -> list[Task]:
    """An idle task stays, with its ignored files, until it is needed."""
    needed = or_(Task.column == Column.IN_PROGRESS, Task.state == State.STOPPING, col(Task.deleted_at).is_not(None))
    return [
        task
        for task in tx.exec(select(Task).where(Task.worker_id == worker_id, needed)).all()
        if tx.get_one(Project, task.project_id).settings.takeover
        and (not task.status.occupied or getattr(turns.latest(tx, task), "leased", True))
    ]


def take_over(tx: Tx, worker_id: str, check_ins: int) -> None:
    """The caller has seen this count stand for longer than any lease that the worker can have given."""
    if (worker := get(tx, worker_id)).check_ins == check_ins:
        for task in due_for_takeover(tx, worker_id):
            moving.move(tx, task, f"Its worker, {worker.name}, fell silent, and its lease has lapsed.")


def forget(tx: Tx, worker: Worker) -> None:
    _require_many_machines(tx)
    lately = timedelta(seconds=2 * Timing(worker.lease_seconds).between_check_ins)
    if worker.state in _PRESENT and tx.now - worker.seen_at < lately:
        raise Conflict(
            f"{worker.name} checked in a moment ago. To empty it, drain it. If it is off by now, ask again in "
            f"{lately.total_seconds():.0f} s."
        )
    worker.forgotten, worker.draining = True, False
    for task in _tasks_on(tx, worker):
        moving.move(tx, task, f"Its worker, {worker.name}, is gone.")


def drain(tx: Tx, worker: Worker, *, now: bool) -> None:
    _require_many_machines(tx)
    if worker.forgotten:
        raise Conflict(f"{worker.name} is forgotten, and has no tasks.")
    worker.draining = True
    for task in _tasks_on(tx, worker):
        turn = turns.latest(tx, task) if now and task.status.turn_open else None
        if turn and not turn.outcome and controls.can_suspend(tx, turn):
            controls.suspend(tx, task, f"Its worker, {worker.name}, is being drained.")
        slots.wake(tx, task)


def enable(tx: Tx, worker: Worker) -> None:
    worker.draining = False
    slots.wake_blocked(tx)


def is_wanted_back(tx: Tx, task_id: int) -> bool:
    task = tx.get(Task, task_id)
    return task is not None and not task.deleted_at


def cleared(tx: Tx, worker_id: str, task_id: int, kept_in: str | None) -> None:
    if remnant := tx.get(Remnant, (worker_id, task_id)):
        tx.delete(remnant)
    if kept_in and (task := tx.get(Task, task_id)):
        said = f"{get(tx, worker_id).name} has stood down. The files that the task had there are kept in {kept_in}."
        events.record(tx, task, Event(EventType.LOG, said))


def _namesake(tx: Tx, worker_id: str) -> Worker | None:
    others = (each for each in all_workers(tx) if each.id != worker_id and not each.forgotten)
    return next((each for each in others if each.name == tx.settings.worker_name), None)


def _has_left(tx: Tx, worker: Worker) -> bool:
    """Forgetting it would move nothing."""
    return worker.silent and not _tasks_on(tx, worker)


def _set_apart(tx: Tx, worker_id: str) -> str:
    return f"{tx.settings.worker_name}-{worker_id}"


def _arrive(tx: Tx, worker: Worker) -> None:
    for task in (each for each in _tasks_on(tx, worker) if each.status.stranded_on):
        set_status(tx, task, replace(task.status, stranded_on=None))
        if task.status.wants_turn:
            slots.wake(tx, task)
    slots.wake_blocked(tx)


def _tasks_on(tx: Tx, worker: Worker) -> list[Task]:
    """Those under way come first, so that they are signalled first."""
    found = tx.exec(select(Task).where(Task.worker_id == worker.id))
    return sorted(found, key=lambda task: not (task.status.in_progress or task.status.turn_open))


def _require_many_machines(tx: Tx) -> None:
    if not tx.settings.many_machines:
        raise Conflict("On one machine, tasks have nowhere else to go. Set STOKER_DATABASE_URL and STOKER_BLOB_URL.")
