"""Applies a task's stored commands and tells its workflow what comes next. Safe to repeat at any point."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from domain import lifecycle
from domain.steps import Action, News, Step
from store import admission, commands, controls, slots, turns
from store.database import Tx
from store.tables import Agent, Task
from store.transitions import set_status


def advance(tx: Tx, news: News, workflow_run: str | None = None) -> Step:
    task = tx.get(Task, news.task_id)
    if task is None:
        return Step(Action.CLOSE, "deleted")
    for signal in news.operator_signals:
        controls.from_operator(tx, task, signal)
    commands.mark_applied(tx, task)
    task.workflow_run = workflow_run
    had_turn = task.status.turn_open
    if not task.status.owed:
        if had_turn and news.finished_turn == task.turns - 1:
            turns.close(tx, task)
        if task.status.wants_turn:
            admission.try_next_turn(tx, task)
    if not task.status.turn_open:
        # It has freed a slot, or may have been woken for one that it did not take.
        slots.wake_next(tx)
        if task.status.occupied and not task.status.owed and (task.deleted_at or tx.now >= _warm_until(tx, task)):
            set_status(tx, task, lifecycle.cool(task.status))
    return _next_step(tx, task)


def _next_step(tx: Tx, task: Task) -> Step:
    status = task.status
    agent = tx.get_one(Agent, task.agent_id).name if task.agent_id else None
    turn = task.turns - 1 if status.turn_open else None
    if status.owed:
        return Step(Action.APPLY_CONTROL, status.state, agent, turn, effect=status.owed)
    if status.turn_open:
        return Step(Action.RUN_TURN, status.state, agent, turn)
    if task.deleted_at:
        return Step(Action.ERASE, "deleted", agent)
    if deadline := min(_deadlines(tx, task), default=None):
        when, purpose = deadline
        if when > tx.now:
            return Step(Action.WAIT, status.state, agent, seconds=(when - tx.now).total_seconds(), purpose=purpose)
        return Step(Action.REMOVE_SANDBOX, status.state, agent)
    if status.in_progress:
        return Step(Action.WAIT, status.state, agent)
    task.tended_since = task.workflow_run = None
    return Step(Action.CLOSE, status.state, agent)


def _deadlines(tx: Tx, task: Task) -> Iterator[tuple[datetime, str]]:
    if task.status.occupied:
        yield _warm_until(tx, task), "Keep the agent warm for a follow-up"
    elif task.sandbox and task.idle_since and not task.status.in_progress:
        yield task.idle_since + timedelta(seconds=tx.settings.sandbox_retention_seconds), "Keep the sandbox"
    if task.status.wake_at and task.status.wants_turn:
        yield task.status.wake_at, "Wait for the provider or a budget"


def _warm_until(tx: Tx, task: Task) -> datetime:
    return (task.idle_since or tx.now) + timedelta(seconds=tx.settings.warm_seconds)
