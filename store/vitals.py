"""The installation's figures for Prometheus. No query reads a finished task's row."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import col, func, select

from domain.outcomes import Usage
from domain.status import Column, Hold, State
from domain.workers import WorkerState
from store import spending
from store.database import Tx
from store.engines.portable import AsJson
from store.placement import HOLDS_A_SLOT
from store.tables import Command, Task, Turn, Worker


@dataclass(frozen=True)
class Backlog:
    size: int
    oldest_seconds: float


@dataclass(frozen=True)
class Vitals:
    tasks: Counter[State]
    held: Counter[Hold]
    open_turns: int
    capacity: int
    line: Backlog
    unsignalled: Backlog
    unapplied: Backlog
    workers: Counter[WorkerState]
    usage: Usage


def read(tx: Tx) -> Vitals:
    by_state = select(Task.state, func.count()).group_by(col(Task.state))
    hold = AsJson(col(Task.status))["hold"].as_string()
    by_hold = select(hold, func.count()).where(Task.column == Column.TODO, col(Task.ready_since).is_(None))
    in_line = select(func.count(), func.min(Task.in_line_since)).where(col(Task.in_line_since).is_not(None))
    pending = select(func.count(), func.min(Command.created_at)).where(col(Command.applied_at).is_(None))
    workers = tx.exec(select(Worker)).all()
    return Vitals(
        tasks=Counter({State(state): count for state, count in tx.exec(by_state)}),
        held=Counter({Hold(name): count for name, count in tx.exec(by_hold.group_by(hold)) if name}),
        open_turns=tx.exec(select(func.count()).select_from(Turn).where(*HOLDS_A_SLOT)).one(),
        capacity=sum(worker.capacity for worker in workers if worker.state is WorkerState.READY),
        line=_backlog(tx, *tx.exec(in_line).one()),
        unsignalled=_backlog(tx, *tx.exec(pending.where(col(Command.signalled_at).is_(None))).one()),
        unapplied=_backlog(tx, *tx.exec(pending).one()),
        workers=Counter(worker.state for worker in workers),
        usage=spending.all_usage(tx),
    )


def _backlog(tx: Tx, size: int, since: datetime | None) -> Backlog:
    return Backlog(size, max(0, (tx.now - since).total_seconds()) if since else 0)
