"""Which worker gets a task's sandbox, and whether a sandbox is still a worker's to touch."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement
from sqlmodel import col, or_, select

from domain.errors import Elsewhere, Unavailable
from domain.workers import WorkerState
from store.database import Tx
from store.tables import Question, Remnant, Task, Turn, Worker

_ASIDES = select(Question.asker_id).where(col(Question.asker_id).is_not(None))
HOLDS_A_SLOT = (col(Turn.ended_at).is_(None), or_(Turn.task_id > 0, col(Turn.task_id).not_in(_ASIDES)))
_PLACES = select(col(Task.worker_id)).join(Turn).where(*HOLDS_A_SLOT)
_WORKERS = select(Worker).order_by(col(Worker.name), col(Worker.id))


def all_workers(tx: Tx) -> Sequence[Worker]:
    return tx.all(_WORKERS)


class Fleet:
    """The workers of an installation on many machines, as they stand in this transaction."""

    def __init__(self, tx: Tx) -> None:
        self._tx = tx
        self.workers = all_workers(tx)
        # Under None are the turns that have lost their worker. Room is kept for them.
        self.turns = Counter(tx.all(_PLACES))
        self._ready = [worker for worker in self.workers if worker.state is WorkerState.READY and worker.check_ins]
        self._free = {worker.id: max(0, worker.capacity - self.turns[worker.id]) for worker in self._ready}
        self.room = max(0, sum(self._free.values()) - self.turns[None])

    @property
    def could_run(self) -> ColumnElement[bool]:
        """A task that waits for a full worker of its own must not keep those behind it from the others."""
        with_room = [worker_id for worker_id, free in self._free.items() if free]
        return or_(col(Task.worker_id).is_(None), col(Task.worker_id).in_(with_room))

    def shortage(self, task: Task) -> str | None:
        if task.worker_id and not self._free.get(task.worker_id):
            own = self._tx.get_one(Worker, task.worker_id)
            return f"Its sandbox is on {own.name}, which is at its limit of {own.capacity} turns at once."
        return None if self.room else self.why_full

    @property
    def why_full(self) -> str:
        if self._ready:
            return "Every worker is at its limit of turns at once (STOKER_MAX_TURNS)."
        return "No worker takes tasks. `stoker worker list` says why."

    def choose(self, task: Task, here: str, *, needs_slot: bool) -> str | None:
        """The least loaded. Among equals this process's own, where the turn gets a head start."""
        able = [
            worker
            for worker in self._ready
            if (self._free[worker.id] or not needs_slot) and not self._tx.get(Remnant, (worker.id, task.id))
        ]
        best = min(able, key=lambda worker: (self.turns[worker.id] / worker.capacity, worker.id != here), default=None)
        return best.id if best else None


def fleet(tx: Tx) -> Fleet | None:
    return Fleet(tx) if tx.settings.many_machines else None


def worker_of(tx: Tx, task: Task) -> Worker | None:
    """None on one machine, and for a task with no sandbox."""
    return tx.get(Worker, task.worker_id) if task.worker_id and tx.settings.many_machines else None


def is_leaving(tx: Tx, task: Task) -> bool:
    worker = None if task.status.turn_open else worker_of(tx, task)
    return worker is not None and worker.draining


def reserve(tx: Tx, task: Task, here: str) -> None:
    """For a sandbox that a person is about to start."""
    if task.worker_id is None and not task.status.turn_open:
        workers = Fleet(tx)
        task.worker_id = workers.choose(task, here, needs_slot=False)
        if task.worker_id is None:
            raise Unavailable(workers.why_full)


def leave_behind(tx: Tx, task: Task) -> None:
    assert task.worker_id
    tx.merge(Remnant(worker_id=task.worker_id, task_id=task.id, sandbox=task.sandbox or tx.settings.sandbox))
    task.worker_id = task.sandbox = task.set_up_in = None


def require_here(tx: Tx, task_id: int, worker_id: str) -> None:
    """A task with no sandbox is any worker's to tidy, but for the one that it has just left."""
    task = tx.get(Task, task_id) if tx.settings.many_machines else None
    if task and task.worker_id != worker_id and (task.worker_id or tx.get(Remnant, (worker_id, task_id))):
        raise Elsewhere
