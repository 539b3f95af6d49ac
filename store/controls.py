"""The controls. Each checks its rule and stores the change, an event and a command, all in one transaction."""

from contextlib import suppress

from domain import lifecycle
from domain.commands import CommandKind
from domain.errors import Conflict
from domain.events import Event, EventType
from domain.status import Column, Effect, Hold, Pauser, Status
from domain.steps import OperatorSignal
from store import commands, events, queue
from store.database import Tx
from store.tables import Task
from store.transitions import set_status

STOKER = "Stoker"
OPERATOR = "an operator, in Temporal"


def start(tx: Tx, task: Task, actor: str) -> None:
    status = queue.lift_idle_hold(tx, task, lifecycle.start(task.status))
    task.needs_briefing = True
    _apply(tx, task, CommandKind.START, actor, status)


def stop(tx: Tx, task: Task, actor: str) -> None:
    _apply(tx, task, CommandKind.STOP, actor, lifecycle.stop(task.status, Hold.STOPPED, f"Stopped by {actor}."))


def hold(tx: Tx, task: Task, why: Hold, cause: str) -> None:
    """Stoker itself stops the task, unless it has stopped already."""
    if task.status.in_progress:
        _apply(tx, task, CommandKind.STOP, STOKER, lifecycle.stop(task.status, why, cause))


def move(tx: Tx, task: Task, actor: str, column: Column) -> None:
    if column is task.column:
        return
    if column is Column.IN_PROGRESS:
        start(tx, task, actor)
    elif task.status.in_progress:
        _apply(tx, task, CommandKind.STOP, actor, lifecycle.move(task.status, column, actor))
    else:
        _record(tx, task, "move", actor)
        set_status(tx, task, lifecycle.move(task.status, column, actor))


def interrupt(tx: Tx, task: Task, actor: str, send_queue: bool) -> None:
    _apply(tx, task, CommandKind.INTERRUPT, actor, lifecycle.interrupt(task.status, actor, send_queue=send_queue))


def pause(tx: Tx, task: Task, actor: str) -> None:
    _apply(tx, task, CommandKind.PAUSE, actor, lifecycle.pause(task.status, Pauser.PERSON))


def resume(tx: Tx, task: Task, actor: str) -> None:
    status = lifecycle.resume(task.status, frozenset({Pauser.PERSON, Pauser.OPERATOR}))
    _apply(tx, task, CommandKind.RESUME, actor, status)


def approve(tx: Tx, task: Task, actor: str) -> None:
    _apply(tx, task, CommandKind.APPROVE, actor, lifecycle.approve(task.status))


def reject(tx: Tx, task: Task, actor: str) -> None:
    _apply(tx, task, CommandKind.REJECT, actor, lifecycle.reject(task.status, actor))


def from_operator(tx: Tx, task: Task, signal: OperatorSignal) -> None:
    """Nobody waits for an answer to a signal, so one that the rules refuse does nothing."""
    if commands.was_issued(tx, task, signal.id):
        return
    with suppress(Conflict):
        match signal.kind:
            case CommandKind.PAUSE:
                status = lifecycle.pause(task.status, Pauser.OPERATOR)
            case CommandKind.RESUME:
                status = lifecycle.resume(task.status, frozenset({Pauser.OPERATOR}))
            case _:
                status = lifecycle.stop(task.status, Hold.STOPPED, f"Stopped by {OPERATOR}.")
        _apply(tx, task, signal.kind, OPERATOR, status, signal.id)


def confirm(tx: Tx, task_id: int, effect: Effect) -> None:
    """The sandbox has done what a control asked of it."""
    if task := tx.get(Task, task_id):
        set_status(tx, task, lifecycle.confirm(task.status, effect))


def _apply(tx: Tx, task: Task, kind: CommandKind, actor: str, status: Status, signal_id: str | None = None) -> None:
    _record(tx, task, kind, actor)
    if status.queue_held and kind in (CommandKind.STOP, CommandKind.REJECT, CommandKind.INTERRUPT):
        queue.hold_immediate(tx, task)
    set_status(tx, task, status)
    commands.issue(tx, task, kind, signal_id)


def _record(tx: Tx, task: Task, control: str, actor: str) -> None:
    events.append(tx, task, [Event(EventType.CONTROL, None, {"control": control, "by": actor})])
