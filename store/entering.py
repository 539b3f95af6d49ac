"""When a person may work in a task's sandbox, and how what they change there reaches a checkpoint."""

from datetime import datetime, timedelta

from domain.commands import CommandKind
from domain.errors import Conflict
from domain.events import Event, EventType
from domain.upkeep import Wish, is_resting
from store import commands, events, staging, turns, upkeep
from store.briefs import Brief
from store.controls import STOKER
from store.database import Tx
from store.tables import Project, Task

# How often a sandbox that is in use has its idle time started again.
NOTICE_USE_EVERY = timedelta(minutes=1)


def why_closed(tx: Tx, task: Task) -> str | None:
    """What keeps people out even of its files."""
    if tx.get_one(Project, task.project_id).demo:
        return "The demo project runs with no isolation, so its sandboxes are closed. Make a project of your own."
    if not task.is_work:
        return f"{task.key} is a single question, and has no sandbox to work in."
    if task.bases is None and not task.status.turn_open:
        return f"{task.key} has no workspace yet. Start the task."
    return None


def why_not(tx: Tx, task: Task) -> str | None:
    """What keeps a person from running anything there, which waiting a moment would not mend."""
    status = task.status
    if refusal := why_closed(tx, task) or upkeep.why_not_start(tx, task):
        return refusal
    if status.pausers:
        return f"{task.key} is paused, and so is everything in its sandbox. Resume it."
    if not (status.turn_open or is_resting(status) or is_ready(tx, task)):
        return f"{task.key} is {task.state.replace('_', ' ')}, and its sandbox starts with its next turn."
    return None


def is_alive(task: Task) -> bool:
    """Whether what a person began there may still be running, if only frozen."""
    return task.sandbox is not None and task.status.occupied and not task.deleted_at


def is_ready(tx: Tx, task: Task) -> bool:
    status = task.status
    if not is_alive(task) or status.owed or status.pausers or status.halt:
        return False
    if not status.turn_open:
        return upkeep.of(task).wish is None
    # Its set-up is over once the agent has the prompt.
    turn = turns.latest(tx, task)
    return turn is not None and turn.delivered and turn.outcome is None


def enter(tx: Tx, task: Task, actor: str, control: str) -> None:
    """Puts the visit on record, and has an idle sandbox made ready. It may not be ready yet."""
    if refusal := why_not(tx, task):
        raise Conflict(refusal)
    events.append(tx, task, [Event(EventType.CONTROL, None, {"control": control, "by": actor})])
    if is_resting(task.status):
        upkeep.start(tx, task, actor)


def brief_if_ready(tx: Tx, task_id: int) -> Brief | None:
    task = tx.get(Task, task_id)
    if task is None or not is_ready(tx, task):
        return None
    last = turns.latest(tx, task)
    return staging.stand_in(tx, task, upkeep.of(task).bookmark or (last.bookmark if last else {}))


def await_entry(tx: Tx, task_id: int) -> Brief | None:
    """None while the sandbox is on its way. Raises once it is not."""
    task = tx.get(Task, task_id)
    if task is None or task.deleted_at:
        raise Conflict("The task has been deleted.")
    if brief := brief_if_ready(tx, task_id):
        return brief
    if refusal := why_not(tx, task):
        raise Conflict(refusal)
    if not task.status.turn_open and upkeep.of(task).wish is not Wish.START:
        raise Conflict(upkeep.of(task).trouble or "The sandbox has stopped.")
    return None


def notice_use(tx: Tx, task_id: int) -> None:
    task = tx.get(Task, task_id)
    if task and is_resting(task.status) and upkeep.is_started(task) and is_ready(tx, task):
        upkeep.start(tx, task, STOKER)


def notice_edits(tx: Tx, task_id: int) -> None:
    """A person may have changed its files. An open turn ends with a checkpoint anyway."""
    if (task := tx.get(Task, task_id)) and task.sandbox and not task.status.turn_open and not task.deleted_at:
        task.edited_at = tx.now
        commands.issue(tx, task, CommandKind.WAKE)


def save(tx: Tx, task: Task, actor: str) -> None:
    if task.status.turn_open:
        raise Conflict(f"{task.key} is in a turn, which ends with a checkpoint.")
    if refusal := why_closed(tx, task):
        raise Conflict(refusal)
    notice_edits(tx, task.id)


def conclude_saving(tx: Tx, task_id: int, edited_at: datetime | None, warnings: list[str]) -> None:
    task = tx.get_one(Task, task_id)
    if task.edited_at == edited_at:
        task.edited_at = None
    events.record(tx, task, *(Event(EventType.WARNING, warning) for warning in warnings))
