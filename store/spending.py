"""The ledger of tokens, money and time, which budgets and reports both read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date
from enum import StrEnum
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Insert, Text, bindparam, func, select, type_coerce
from sqlmodel import SQLModel, col

from domain.budgets import Spent
from domain.outcomes import Usage
from store.database import Tx
from store.engines.portable import is_postgres, upsert_into
from store.tables import Agent, Project, Run, Spending, Task, Turn

_TABLE = SQLModel.metadata.tables[Spending.__name__.lower()]
LEDGER = _TABLE.c
_COUNTS = (*(field.name for field in fields(Usage)), "seconds")
# PostgreSQL sums integers to a decimal.
_SUMS = [func.coalesce(func.sum(LEDGER[name]), 0).cast(LEDGER[name].type) for name in _COUNTS]
_DEFAULT_MODEL = select(type_coerce(Agent.provider, Text) + " default").where(col(Agent.id) == bindparam("agent"))


class Grouping(StrEnum):
    TASK = "task"
    AGENT = "agent"
    PROJECT = "project"
    MODEL = "model"
    DAY = "day"


class Ranking(StrEnum):
    GROUP = "group"
    # The greatest first.
    COST = "cost"
    TOKENS = "tokens"


_TOKENS = func.sum(sum(LEDGER[name] for name in _COUNTS if name.endswith("_tokens")))
_COST = func.sum(LEDGER.known_cost_usd)
_RANKS = {Ranking.GROUP: (), Ranking.COST: (_COST.desc(), _TOKENS.desc()), Ranking.TOKENS: (_TOKENS.desc(),)}
_NAMES = {
    Grouping.TASK: (col(Task.id), col(Task.title)),
    Grouping.AGENT: (col(Agent.id), col(Agent.name)),
    Grouping.PROJECT: (col(Project.id), col(Project.name)),
}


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
    model = {"chosen_model": turn.model, "agent": turn.agent_id}
    tx.connection().execute(
        _add_up(is_postgres(tx)), {**whose, **model, "day": tx.now.date(), **asdict(usage), "seconds": seconds}
    )
    return True


def total(tx: Tx, *conditions: ColumnElement[bool]) -> Spent:
    line = _line(("", *tx.connection().execute(select(*_SUMS).where(*conditions)).one()))
    return Spent(line.usage.known_cost_usd, line.usage.tokens, line.seconds, line.usage.unpriced_calls)


def all_usage(tx: Tx) -> Usage:
    return _line(("", *tx.connection().execute(select(*_SUMS)).one())).usage


def report(
    tx: Tx, grouping: Grouping, ranking: Ranking, conditions: Sequence[ColumnElement[bool]], offset: int, limit: int
) -> list[Line]:
    group = LEDGER[f"{grouping}_id" if grouping in _NAMES else grouping]
    query = select(group, *_SUMS).where(*conditions).group_by(group).order_by(*_RANKS[ranking], group)
    return [*map(_line, tx.connection().execute(query.offset(offset).limit(limit)))]


def names(tx: Tx, grouping: Grouping, lines: Sequence[Line]) -> dict[object, str]:
    """Of the groups that have one. A deleted task has none."""
    if grouping not in _NAMES:
        return {}
    group, name = _NAMES[grouping]
    query = select(group, name).where(group.in_([line.group for line in lines]))
    if grouping is Grouping.TASK:
        query = query.where(col(Task.deleted_at).is_(None))
    return dict(tx.connection().execute(query).tuples().all())


@cache
def _add_up(postgres: bool) -> Insert:
    model = func.coalesce(bindparam("chosen_model", type_=Text), _DEFAULT_MODEL.scalar_subquery())
    insert = upsert_into(_TABLE, postgres).values(model=model)
    sums = {name: LEDGER[name] + insert.excluded[name] for name in _COUNTS}
    return insert.on_conflict_do_update(index_elements=_TABLE.primary_key, set_=sums)


def _line(row: Sequence[Any]) -> Line:
    group, *counts, seconds = row
    return Line(group, Usage(*counts), seconds)
