"""The order that people give to tasks and objectives. A position is a fraction, so a move writes one row."""

from functools import cache

from sqlmodel import col, func, select, update
from sqlmodel.sql.expression import SelectOfScalar

from store.database import Tx
from store.tables import Objective, Task

Placed = Task | Objective


def first(tx: Tx, table: type[Placed]) -> float:
    return (tx.exec(select(func.min(table.position))).one() or 0) - 1


def last(tx: Tx, table: type[Placed]) -> float:
    return (tx.all(_highest(table))[0] or 0) + 1


def before(tx: Tx, moved: Placed, other: Placed | None) -> float:
    """With no other, after them all."""
    table = type(moved)
    if other is None:
        return last(tx, table)
    upper = other.position
    lower = tx.exec(_highest(table).where(table.position < upper, table.id != moved.id)).one()
    if lower is None:
        return upper - 1
    if upper - lower < 1e-6:
        # Halving has used up the room between the two, so make more.
        tx.exec(update(table).where(col(table.position) >= upper).values(position=table.position + 1))
        upper += 1
    return (lower + upper) / 2


@cache
def _highest(table: type[Placed]) -> SelectOfScalar[float]:
    return select(func.max(table.position))
