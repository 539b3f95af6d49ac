"""Applies a task's stored commands and tells its workflow what comes next. Safe to repeat at any point."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from domain import lifecycle
from domain.projects import ASIDES
from domain.status import State
from domain.steps import Action, News, Step
from domain.upkeep import Wish
from domain.workers import FIRST
from store import admission, app_servers, commands, controls, editors, moving, placement, slots, turns, upkeep
from store.database import Tx
from store.tables import Agent, Task
from store.transitions import set_status

_LOOK_FOR_A_WORKER_SECONDS = 5


def advance(tx: Tx, news: News, workflow_run: str | None = None, here: str = FIRST) -> Step:
    """`here` is the worker that asks. The step's machine is a worker's id, or None if any will do."""
    task = tx.get(Task, news.task_id)
    if task is None:
        return Step(Action.CLOSE, "deleted")
    for signal in news.operator_signals:
        controls.from_operator(tx, task, signal)
    commands.mark_applied(tx, task)
    task.workflow_run = workflow_run
    if task.worker_id is None and tx.settings.many_machines:
        moving.settle(tx, task)
    had_turn = task.status.turn_open
    if not task.status.owed:
        if had_turn and news.finished_turn == task.turns - 1:
            turns.close(tx, task)
        _admit(tx, task)
    if leaving := placement.is_leaving(tx, task):
        wish: Wish | None = Wish.REMOVE
    else:
        app_servers.take_up(tx, task)
        wish = upkeep.take_up(tx, task)
    if not task.status.turn_open:
        # It has freed a slot, or may have been woken for one that it did not take.
        slots.wake_next(tx)
        lingers = task.status.occupied and not task.status.owed and wish is not Wish.START
        if lingers and (task.deleted_at or leaving or tx.now >= upkeep.stops_at(tx, task)):
            set_status(tx, task, lifecycle.cool(task.status))
    step = _next_step(tx, task, wish)
    task.parked = step.action is Action.WAIT
    if step.action in (Action.RUN_TURN, Action.START_SANDBOX) and not _place(tx, task, here):
        seconds = _LOOK_FOR_A_WORKER_SECONDS
        return Step(Action.WAIT, task.state, step.agent, seconds=seconds, purpose="Wait for a worker with room")
    return replace(step, machine=task.worker_id)


def open_turn_early(tx: Tx, task_id: int, here: str) -> int | None:
    """Returns the turn's number. The commands stay unapplied, so the workflow is still sure to hear of them."""
    task = tx.get(Task, task_id)
    if not task or not task.parked or task.worker_id != here or task.status.owed or task.status.turn_open:
        return None
    _admit(tx, task)
    return task.turns - 1 if task.status.turn_open and _place(tx, task, here) else None


def _admit(tx: Tx, task: Task) -> None:
    if task.status.wants_turn and not placement.is_leaving(tx, task):
        admission.try_next_turn(tx, task)


def _place(tx: Tx, task: Task, here: str) -> bool:
    if not tx.settings.many_machines:
        task.worker_id = here
        return True
    if task.worker_id is None:
        fleet = placement.Fleet(tx)
        task.worker_id = fleet.choose(task, here, needs_slot=task.status.turn_open and task.kind not in ASIDES)
        if task.worker_id is None and task.status.turn_open:
            set_status(tx, task, lifecycle.report(task.status, State.WAITING, fleet.why_full))
    return task.worker_id is not None


def _next_step(tx: Tx, task: Task, wish: Wish | None) -> Step:
    status = task.status
    agent = tx.get_one(Agent, task.agent_id).name if task.agent_id else None
    turn = task.turns - 1 if status.turn_open else None
    if status.owed:
        return Step(Action.APPLY_CONTROL, status.state, agent, turn, effect=status.owed)
    if editors.must_go(task):
        return Step(Action.EVICT_EDITORS, status.state, agent, turn)
    if app_servers.is_due(tx, task):
        return Step(Action.TEND_APP, status.state, agent, turn)
    if status.turn_open:
        return Step(Action.RUN_TURN, status.state, agent, turn)
    if task.deleted_at:
        return Step(Action.ERASE, "deleted", agent)
    if task.edited_at:
        return Step(Action.SAVE_FILES, status.state, agent)
    if wish:
        return Step(Action.START_SANDBOX if wish is Wish.START else Action.REMOVE_SANDBOX, status.state, agent)
    if deadline := min(_deadlines(tx, task), default=None):
        when, purpose = deadline
        if when > tx.now:
            return Step(Action.WAIT, status.state, agent, seconds=(when - tx.now).total_seconds(), purpose=purpose)
        if not upkeep.has_scheduled(tx, task):
            return Step(Action.REMOVE_SANDBOX, status.state, agent)
    if status.in_progress or task.sandbox:
        return Step(Action.WAIT, status.state, agent)
    task.tended_since = task.workflow_run = None
    return Step(Action.CLOSE, status.state, agent)


def _deadlines(tx: Tx, task: Task) -> Iterator[tuple[datetime, str]]:
    if task.status.occupied:
        purpose = "Keep the sandbox running" if upkeep.is_started(task) else "Keep the agent warm for a follow-up"
        yield upkeep.stops_at(tx, task), purpose
    elif task.sandbox and task.idle_since and not task.status.in_progress:
        yield upkeep.removes_at(tx, task), "Keep the sandbox"
    if task.status.wake_at and task.status.wants_turn:
        yield task.status.wake_at, "Wait for the provider or a budget"
