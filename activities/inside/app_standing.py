"""How an app server is doing. What was asked of it is stored, and the rest is looked up in its sandbox."""

from dataclasses import dataclass

from activities.inside import ports
from activities.inside.app_process import AppProcess
from activities.machine import Machine
from domain.app_servers import AppState
from domain.errors import Conflict
from store import app_servers
from store.tables import Task


@dataclass(frozen=True)
class AppStanding:
    state: AppState
    note: str | None = None
    exit_status: int | None = None


async def look_at_app(machine: Machine, task: Task, *, sandbox_ready: bool) -> AppStanding:
    app = app_servers.of(task)
    if not app.wanted:
        return AppStanding(AppState.STOPPING if app.due and sandbox_ready else AppState.STOPPED)
    if task.status.pausers:
        return AppStanding(AppState.PAUSED, "It is frozen with its task.")
    if not sandbox_ready or not task.sandbox:
        return AppStanding(AppState.WAITING, "It starts once the sandbox is ready.")
    if app.due:
        return AppStanding(AppState.STARTING)
    if app.trouble or not app.port:
        return AppStanding(AppState.EXITED, app.trouble)
    process = AppProcess(machine.sandbox(task.id, task.sandbox))
    is_alive = await process.is_alive(app.run)
    if (status := process.exit_status()) is not None:
        return AppStanding(AppState.EXITED, f"It ended with exit status {status}. See its log.", status)
    if not is_alive:
        return AppStanding(AppState.EXITED, "Its process is gone. Start it again.")
    try:
        (await ports.connect(machine.engine, process.sandbox, app.port)).close()
    except Conflict as refusal:
        return AppStanding(AppState.STARTING, str(refusal))
    return AppStanding(AppState.RUNNING)
