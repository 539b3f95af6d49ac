"""Takes a task off a worker that is gone, to go on elsewhere from its last checkpoint."""

from dataclasses import replace

from domain import lifecycle
from domain.commands import CommandKind
from domain.events import Event, EventType
from domain.outcomes import Ending, Outcome
from domain.status import State
from domain.upkeep import Upkeep, Wish
from store import commands, events, placement, turns, upkeep
from store.database import Tx
from store.tables import Task, Turn
from store.transitions import set_status


def move(tx: Tx, task: Task, cause: str) -> None:
    """The caller knows that nothing of the task runs there any more."""
    placement.leave_behind(tx, task)
    task.upkeep = Upkeep(Wish.START, started_after=task.turns) if upkeep.of(task).wish is Wish.START else None
    status = replace(task.status, stranded_on=None)
    if status.turn_open:
        _reopen(task, tx.get_one(Turn, (task.id, task.turns - 1)))
        status = lifecycle.report(status, State.RECOVERING, cause)
    else:
        status = replace(status, occupied=False)
    set_status(tx, task, status)
    task.edited_at = None
    events.record(tx, task, Event(EventType.WARNING, f"{cause} Its files are those of its last checkpoint."))
    settle(tx, task)
    commands.issue(tx, task, CommandKind.MOVED)


def settle(tx: Tx, task: Task) -> None:
    """With no worker, a task has no process to apply a control to, and nothing more to learn of a turn that ended."""
    if owed := task.status.owed:
        set_status(tx, task, lifecycle.confirm(task.status, owed))
    if task.status.turn_open:
        turn = tx.get_one(Turn, (task.id, task.turns - 1))
        if task.status.halt and not turn.outcome:
            # Its prompt may have reached the agent unrecorded, and must not be queued again.
            turn.delivered |= turn.revision > turn.moves
            turn.outcome = Outcome(Ending.HALTED)
        turns.close(tx, task)


def _reopen(task: Task, turn: Turn) -> None:
    turn.revision += 1
    turn.moves += 1
    if not turn.checkpoint:
        # Whatever the agent reported, its work is not saved.
        turn.outcome, task.checks = None, []
