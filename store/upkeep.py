"""What is asked of a sandbox between turns, and when it stops and goes by itself. The task's workflow does it."""

from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import bindparam
from sqlmodel import col, select

from domain import lifecycle
from domain.commands import CommandKind
from domain.errors import Conflict
from domain.events import Event, EventType
from domain.projects import SandboxKind
from domain.upkeep import SCHEDULED, SandboxLife, SandboxState, Upkeep, Wish, is_resting, state_of
from store import commands, events, placement
from store.database import Tx
from store.tables import FollowUp, Mark, Project, Task
from store.transitions import control_topic, set_status

_SCHEDULED = (
    select(FollowUp.id)
    .where(FollowUp.task_id == bindparam("task"), col(FollowUp.turn).is_(None), col(FollowUp.due_at).is_not(None))
    .limit(1)
)


def of(task: Task) -> Upkeep:
    return task.upkeep or Upkeep()


def life(tx: Tx, task: Task) -> SandboxLife:
    upkeep = of(task)
    state = state_of(task.status, upkeep, exists=task.sandbox is not None, has_workspace=task.bases is not None)
    plain = SandboxLife(state, note=upkeep.trouble)
    match state if is_resting(task.status) else None:
        case SandboxState.STARTING:
            return replace(plain, actions=("stop",))
        case SandboxState.RUNNING if is_started(task):
            return replace(plain, stops_at=stops_at(tx, task), actions=("stop", "remove"))
        case SandboxState.RUNNING:
            return replace(plain, stops_at=stops_at(tx, task), actions=("start", "stop", "remove"))
        case SandboxState.STOPPED if has_scheduled(tx, task):
            return replace(plain, note=upkeep.trouble or SCHEDULED, actions=("start",))
        case SandboxState.STOPPED:
            when = None if task.status.in_progress else removes_at(tx, task)
            return replace(plain, removes_at=when, actions=("start", "remove"))
        case SandboxState.KEPT:
            return replace(plain, actions=("start", "remove"))
        case SandboxState.REMOVED:
            return replace(plain, actions=("start",))
    return plain


def is_started(task: Task) -> bool:
    """For a person, as opposed to for a turn."""
    return task.status.occupied and of(task).started_after == task.turns


def stops_at(tx: Tx, task: Task) -> datetime:
    seconds = tx.settings.warm_seconds
    if is_started(task):
        mark = tx.get(Mark, (task.id, task.owner_id))
        seconds = tx.settings.sandbox_pinned_idle_seconds if mark and mark.pinned else tx.settings.sandbox_idle_seconds
    return (task.idle_since or tx.now) + timedelta(seconds=seconds)


def removes_at(tx: Tx, task: Task) -> datetime:
    return (task.idle_since or tx.now) + timedelta(seconds=tx.settings.sandbox_retention_seconds)


def has_scheduled(tx: Tx, task: Task) -> bool:
    return bool(tx.all(_SCHEDULED, task=task.id))


def why_not_on_host(tx: Tx, task: Task) -> str | None:
    unasked = task.sandbox is SandboxKind.HOST and tx.settings.sandbox is not SandboxKind.HOST
    if unasked and not tx.get_one(Project, task.project_id).demo:
        return "Its sandbox is on the host, with no isolation. Start Stoker with `--sandbox host` to allow that."
    return None


def why_not_start(tx: Tx, task: Task) -> str | None:
    if refusal := why_not_on_host(tx, task):
        return refusal
    if of(task).wish in (Wish.REMOVE, Wish.DISCARD):
        return f"The sandbox of {task.key} is being removed. Start it once that has ended."
    return None


def start(tx: Tx, task: Task, actor: str) -> None:
    """Make the sandbox ready with no agent in it. Asked of one that is ready, it starts the idle time again."""
    _require_rest(task, "started")
    if task.bases is None:
        raise Conflict(f"{task.key} has no workspace yet. Start the task.")
    if refusal := why_not_start(tx, task):
        raise Conflict(refusal)
    task.idle_since = tx.now
    if not is_started(task) or task.status.owed:
        _ask(tx, task, Upkeep(Wish.START, started_after=task.turns), "start_sandbox", actor)


def stop(tx: Tx, task: Task, actor: str) -> None:
    _require_rest(task, "stopped")
    if not task.status.occupied and of(task).wish is not Wish.START:
        raise Conflict(f"The sandbox of {task.key} is not running.")
    if is_started(task):
        task.edited_at = tx.now
    _ask(tx, task, None, "stop_sandbox", actor)
    set_status(tx, task, lifecycle.cool(task.status))


def why_it_stays(tx: Tx, task: Task) -> str | None:
    if not is_resting(task.status):
        return f"{task.key} is {task.state.replace('_', ' ')}, so its sandbox stays. Stop the task first."
    return SCHEDULED if has_scheduled(tx, task) else None


def remove(tx: Tx, task: Task, actor: str, *, force: bool = False) -> None:
    if refusal := why_it_stays(tx, task):
        raise Conflict(refusal)
    _ask(tx, task, Upkeep(Wish.DISCARD if force else Wish.REMOVE), "remove_sandbox", actor)
    if task.status.occupied:
        set_status(tx, task, lifecycle.cool(task.status))


def reconsider(tx: Tx, task: Task) -> None:
    """Something that kept its sandbox has gone."""
    if task.sandbox:
        commands.issue(tx, task, CommandKind.WAKE)


def take_up(tx: Tx, task: Task) -> Wish | None:
    """What the workflow is to do for the sandbox now. A turn makes every wish moot."""
    if task.upkeep and (task.status.turn_open or task.deleted_at):
        task.upkeep = None
    wish = of(task).wish
    if wish is Wish.START and not task.status.owed:
        set_status(tx, task, replace(task.status, occupied=True))
    return wish


def conclude_start(tx: Tx, task_id: int, trouble: str | None) -> None:
    task = tx.get_one(Task, task_id)
    if of(task).wish is not Wish.START:
        return
    task.upkeep, task.idle_since = replace(of(task), wish=None, started_after=task.turns, trouble=trouble), tx.now
    if trouble:
        set_status(tx, task, lifecycle.cool(task.status))
    tell_app_server(tx, task)
    said = Event(EventType.WARNING, trouble) if trouble else Event(EventType.LOG, "The sandbox is ready.")
    events.record(tx, task, said)


def tell_app_server(tx: Tx, task: Task) -> None:
    """The sandbox has been made ready, perhaps after it was emptied."""
    if (app := task.app_server) and app.wanted:
        task.app_server = replace(app, revision=app.revision + 1)
        commands.issue(tx, task, CommandKind.WAKE)


def conclude_removal(tx: Tx, task_id: int, kept_because: str | None) -> None:
    task = tx.get_one(Task, task_id)
    leaving = placement.is_leaving(tx, task)
    if not kept_because:
        task.worker_id = None
    elif leaving:
        placement.leave_behind(tx, task)
    task.sandbox = task.set_up_in = None
    if of(task).wish is not Wish.START:
        task.upkeep = Upkeep(trouble=kept_because) if kept_because and not leaving else None
    gone = Event(EventType.LOG, "The sandbox was removed. It is rebuilt from the checkpoint when it is next needed.")
    events.record(tx, task, Event(EventType.WARNING, kept_because) if kept_because else gone)


def _ask(tx: Tx, task: Task, upkeep: Upkeep | None, control: str, actor: str) -> None:
    task.upkeep = upkeep
    events.append(tx, task, [Event(EventType.CONTROL, None, {"control": control, "by": actor})])
    tx.topics.add(control_topic(task.id))
    commands.issue(tx, task, CommandKind.WAKE)


def _require_rest(task: Task, done: str) -> None:
    if not is_resting(task.status):
        raise Conflict(f"{task.key} is {task.state.replace('_', ' ')}, so its sandbox is {done} with its turns.")
