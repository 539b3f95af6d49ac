"""What is asked of a task's app server. The task's workflow does it."""

from dataclasses import replace

from domain.app_servers import AppControl, AppServer
from domain.commands import CommandKind
from domain.errors import Conflict
from domain.events import Event, EventType
from domain.upkeep import is_resting
from store import commands, entering, events, upkeep
from store.controls import STOKER
from store.database import Tx
from store.tables import Project, Task

NO_COMMAND = "The project has no app server. Give it a command and a port, in its settings."


def of(task: Task) -> AppServer:
    return task.app_server or AppServer()


def why_not(tx: Tx, task: Task, control: AppControl) -> str | None:
    if control is not AppControl.STOP:
        if refusal := entering.why_not(tx, task):
            return refusal
        if not tx.get_one(Project, task.project_id).settings.app_command:
            return NO_COMMAND
    if control is not AppControl.START and not of(task).wanted:
        return f"The app server of {task.key} has not been started."
    return None


def start(tx: Tx, task: Task, actor: str) -> None:
    """One that is running is left alone, and one that has exited is launched again."""
    _ask(tx, task, actor, AppControl.START)


def stop(tx: Tx, task: Task, actor: str) -> None:
    _ask(tx, task, actor, AppControl.STOP)


def restart(tx: Tx, task: Task, actor: str) -> None:
    _ask(tx, task, actor, AppControl.RESTART)


def take_up(tx: Tx, task: Task) -> None:
    """After a turn, the sandbox is made ready again for an app server that is wanted."""
    resting = is_resting(task.status) and not (task.status.owed or task.deleted_at or upkeep.of(task).wish)
    if of(task).wanted and resting and not upkeep.is_started(task):
        if entering.why_not(tx, task) is None:
            upkeep.start(tx, task, STOKER)
        elif not task.status.pausers:
            task.app_server = replace(of(task), wanted=False)


def is_due(tx: Tx, task: Task) -> bool:
    return task.app_server is not None and task.app_server.due and entering.is_ready(tx, task)


def conclude(tx: Tx, task_id: int, revision: int, port: int | None, trouble: str | None) -> None:
    if task := tx.get(Task, task_id):
        task.app_server = replace(of(task), applied=revision, port=port, trouble=trouble)


def _ask(tx: Tx, task: Task, actor: str, control: AppControl) -> None:
    if refusal := why_not(tx, task, control):
        raise Conflict(refusal)
    app = of(task)
    if control is AppControl.STOP:
        events.append(tx, task, [Event(EventType.CONTROL, None, {"control": "stop_app", "by": actor})])
    else:
        entering.enter(tx, task, actor, f"{control}_app")
    run = app.run if control is AppControl.START and app.wanted else app.run + 1
    task.app_server = replace(app, wanted=control is not AppControl.STOP, run=run, revision=app.revision + 1)
    commands.issue(tx, task, CommandKind.WAKE)
