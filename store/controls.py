"""The controls. Each checks its rule and stores the change, an event and a command, all in one transaction."""

from contextlib import suppress
from dataclasses import replace

from sqlmodel import col, select, update

from domain import lifecycle
from domain.commands import CommandKind
from domain.errors import Conflict
from domain.events import Event, EventType
from domain.permissions import Permissions
from domain.providers import TRAITS
from domain.status import Column, Effect, Hold, Pauser, State, Status
from domain.steps import OperatorSignal
from store import accounts, chat, commands, events, queue, slots
from store.database import Tx
from store.tables import Agent, FollowUp, PauseAll, Task, Turn
from store.transitions import set_status

STOKER = "Stoker"
OPERATOR = "an operator, in Temporal"


def start(tx: Tx, task: Task, actor: str, *, unattended: bool = False) -> None:
    if not unattended:
        queue.reset_loop_counts(task)
    status = queue.lift_idle_hold(tx, task, lifecycle.start(task.status))
    # A retry is of what failed, which may have been a follow-up.
    task.needs_briefing |= not (unattended and task.state is State.FAILED and queue.ask_again(tx, task))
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
        queue.reset_loop_counts(task)
        set_status(tx, task, lifecycle.move(task.status, column, actor))


def interrupt(tx: Tx, task: Task, actor: str, send_queue: bool) -> None:
    _apply(tx, task, CommandKind.INTERRUPT, actor, lifecycle.interrupt(task.status, actor, send_queue=send_queue))


def pause(tx: Tx, task: Task, actor: str) -> None:
    _apply(tx, task, CommandKind.PAUSE, actor, lifecycle.pause(task.status, Pauser.PERSON))


def resume(tx: Tx, task: Task, actor: str) -> None:
    status = lifecycle.resume(task.status, lifecycle.LIFTED_BY_HAND)
    signed_out = Pauser.ACCOUNT in task.status.pausers
    _apply(tx, task, CommandKind.RESUME, actor, status)
    # The person says that the account has been mended at the provider's end.
    if signed_out and task.agent_id and (account := accounts.for_task(tx, task, tx.get_one(Agent, task.agent_id))):
        accounts.forgive(tx, account)


def pause_all(tx: Tx, actor: str) -> None:
    if tx.get(PauseAll, 1):
        raise Conflict("Everything is already paused.")
    tx.add(PauseAll(by=actor, since=tx.now))
    for task in tx.exec(select(Task).where(Task.column == Column.IN_PROGRESS)).all():
        _apply(tx, task, CommandKind.PAUSE, actor, lifecycle.pause(task.status, Pauser.EVERYTHING))


def resume_all(tx: Tx, actor: str) -> None:
    """A task that was also paused on its own stays paused."""
    if (pause := tx.get(PauseAll, 1)) is None:
        raise Conflict("Nothing is paused as a whole. Resume a single task by its key.")
    tx.delete(pause)
    for task in slots.paused_by(tx, Pauser.EVERYTHING):
        _apply(tx, task, CommandKind.RESUME, actor, lifecycle.resume(task.status, frozenset({Pauser.EVERYTHING})))
    slots.wake_autopilot(tx)


def hold_queue(tx: Tx, task: Task, actor: str) -> None:
    _record(tx, task, "hold_queue", actor)
    set_status(tx, task, lifecycle.hold_queue(task.status))
    commands.issue(tx, task, CommandKind.QUEUE_CHANGED)


def send_queue(tx: Tx, task: Task, actor: str) -> None:
    _record(tx, task, "send_queue", actor)
    set_status(tx, task, lifecycle.send_queue(task.status, empty=not queue.any_ordinary(tx, task)))
    commands.issue(tx, task, CommandKind.QUEUE_CHANGED)


def can_suspend(tx: Tx, turn: Turn) -> bool:
    """An agent with no conversation cannot take a turn up: its command would be run again from the start."""
    return TRAITS[tx.get_one(Agent, turn.agent_id).provider].converses


def suspend(tx: Tx, task: Task, cause: str) -> None:
    """Stoker ends the turn because of something that will pass. The task takes it up again then."""
    if (status := lifecycle.suspend(task.status)) != task.status:
        task.needs_continuing = True
        _record(tx, task, "suspend", STOKER, cause)
        set_status(tx, task, status)
        commands.issue(tx, task, CommandKind.INTERRUPT)


def approve(tx: Tx, task: Task, actor: str, later_runs: bool = False, shown: Permissions | None = None) -> None:
    if shown and task.agent_id and tx.get_one(Agent, task.agent_id).permissions != shown:
        raise Conflict("The agent's permissions have changed since you saw them. Read the task, and approve it again.")
    if later_runs and not task.approve_later_runs:
        task.approve_later_runs = True
        _record(tx, task, "approve_later_runs", actor)
        if task.status.phase is not State.AWAITING_APPROVAL:
            return
    _apply(tx, task, CommandKind.APPROVE, actor, lifecycle.approve(task.status))
    chat.report(tx, task, f"{actor} approved the run of {task.key}.")


def void_approvals(tx: Tx, task: Task) -> None:
    """They were given for what an agent could do at the time."""
    task.approve_later_runs = False
    set_status(tx, task, replace(task.status, approved=False))
    tx.exec(update(FollowUp).where(col(FollowUp.task_id) == task.id, col(FollowUp.approved)).values(approved=False))


def withdraw_approval(tx: Tx, task: Task, actor: str) -> None:
    if not task.approve_later_runs:
        raise Conflict("The task's later runs are not approved.")
    task.approve_later_runs = False
    _record(tx, task, "withdraw_approval", actor)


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


def _record(tx: Tx, task: Task, control: str, actor: str, text: str | None = None) -> None:
    events.append(tx, task, [Event(EventType.CONTROL, text, {"control": control, "by": actor})])
