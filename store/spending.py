"""The ledger of tokens, money and time, which budgets and reports both read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import SQLModel

from domain.budgets import Spent
from domain.outcomes import Usage
from store.database import Tx
from store.tables import Run, Spending, Task, Turn

_TABLE = SQLModel.metadata.tables[Spending.__name__.lower()]
LEDGER = _TABLE.c
_COUNTS = (*(field.name for field in fields(Usage)), "seconds")
_SUMS = [func.coalesce(func.sum(LEDGER[name]), 0) for name in _COUNTS]
_ADD = insert(_TABLE)
_ADD = _ADD.on_conflict_do_update(
    index_elements=_TABLE.primary_key, set_={name: LEDGER[name] + _ADD.excluded[name] for name in _COUNTS}
)


class Grouping(StrEnum):
    TASK = "task"
    AGENT = "agent"
    PROJECT = "project"
    DAY = "day"


@dataclass(frozen=True)
class Line:
    group: int | str | date
    usage: Usage
    seconds: float


def record(tx: Tx, task: Task, turn: Turn, usage: Usage, active_seconds: float) -> bool:
    """Add what a turn has used since it last reported. Returns whether that is anything."""
    seconds = max(0, active_seconds - turn.active_seconds)
    if usage != Usage():
        for spender in (tx.get_one(Run, turn.run_id), task, turn):
            spender.usage += usage
    elif not seconds:
        return False
    turn.active_seconds += seconds
    whose = {"run_id": turn.run_id, "agent_id": turn.agent_id, "project_id": task.project_id, "task_id": task.id}
    tx.connection().execute(_ADD, {**whose, "day": tx.now.date(), **asdict(usage), "seconds": seconds})
    return True


def total(tx: Tx, *conditions: ColumnElement[bool]) -> Spent:
    line = _line(("", *tx.connection().execute(select(*_SUMS).where(*conditions)).one()))
    return Spent(line.usage.known_cost_usd, line.usage.tokens, line.seconds, line.usage.unpriced_calls)


def report(
    tx: Tx, grouping: Grouping, conditions: Sequence[ColumnElement[bool]], offset: int, limit: int
) -> list[Line]:
    group = LEDGER.day if grouping is Grouping.DAY else LEDGER[f"{grouping}_id"]
    query = select(group, *_SUMS).where(*conditions).group_by(group).order_by(group).offset(offset).limit(limit)
    return [*map(_line, tx.connection().execute(query))]


def _line(row: Sequence[Any]) -> Line:
    group, *counts, seconds = row
    return Line(group, Usage(*counts), seconds)
