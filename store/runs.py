"""A task's runs, and how long each has taken."""

from collections import defaultdict
from collections.abc import Mapping

from sqlmodel import col, select

from store.database import Tx
from store.rows import Page, Window, page_by_number
from store.tables import Run, Task, Turn


def page(tx: Tx, task: Task, window: Window) -> Page[Run]:
    return page_by_number(tx, select(Run).where(Run.task_id == task.id), Run.number, window)


def seconds_in_turns(tx: Tx, task: Task) -> Mapping[str, float]:
    """By run. Between its turns a run only waits: for approval, a slot, an account or an answer."""
    seconds = defaultdict[str, float](float)
    turns = select(col(Turn.run_id), col(Turn.started_at), col(Turn.ended_at)).where(Turn.task_id == task.id)
    for run_id, started_at, ended_at in tx.exec(turns):
        seconds[run_id] += max(0, ((ended_at or tx.now) - started_at).total_seconds())
    return seconds
