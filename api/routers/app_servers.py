"""The project's app, running in a task's sandbox."""

import asyncio
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from activities.inside.app_process import AppProcess
from activities.inside.app_standing import look_at_app
from api.calls import Call, MayExecute, MayView
from api.inside import passes
from api.inside.presence import machine_of
from api.relay import at_its_sandbox
from api.schemas.common import View
from domain.access import Permission, why_not
from domain.app_servers import AppControl, AppState
from domain.errors import Conflict
from store import access, app_servers, entering, tasks
from store.admission import sandbox_kind
from store.database import Tx
from store.secrets import Keyring
from store.tables import Project, Task

router = APIRouter(prefix="/tasks/{key}/app", tags=["into the sandbox"])


class AppView(View):
    state: AppState
    note: str | None
    exit_status: int | None
    run: int = Field(description="A new number at each start, stop and restart.")
    command: str | None
    port: int = Field(description="Inside the sandbox. The app is told it in $PORT.")
    actions: dict[AppControl, str | None] = Field(description="Null for what the caller can do now, or else why not.")


class AppRun(View):
    run: int


class AppLog(View):
    text: str


class PreviewLink(View):
    url: str = Field(description="It lets one browser in as the caller, within a minute.")


@router.get("", summary="See how a task's app server is doing")
async def get_app_server(call: MayView, key: str) -> AppView:
    def read(tx: Tx) -> tuple[Task, Project, bool, dict[AppControl, str | None]]:
        task = tasks.get(tx, key)
        lacking = why_not(access.permissions_on(tx, call.person, task), Permission.EXECUTE)
        actions = {control: lacking or app_servers.why_not(tx, task, control) for control in AppControl}
        return task, tx.get_one(Project, task.project_id), entering.is_ready(tx, task), actions

    task, project, ready, actions = await call.read(read)
    if task.app_server:
        await at_its_sandbox(call, key)
    standing, app = (
        await look_at_app(machine_of(call.backend.database), task, sandbox_ready=ready),
        app_servers.of(task),
    )
    port = app.port if app.wanted and app.port else project.settings.app_port
    return AppView.of(standing, run=app.run, command=project.settings.app_command, port=port, actions=actions)


@router.post("/start", status_code=202, summary="Start a task's app server, and its sandbox if need be")
async def start_app_server(call: MayExecute, key: str) -> AppRun:
    return await _control(call, key, app_servers.start)


@router.post("/stop", status_code=202, summary="Stop a task's app server")
async def stop_app_server(call: MayExecute, key: str) -> AppRun:
    return await _control(call, key, app_servers.stop)


@router.post("/restart", status_code=202, summary="Restart a task's app server")
async def restart_app_server(call: MayExecute, key: str) -> AppRun:
    return await _control(call, key, app_servers.restart)


@router.get("/logs", summary="Read the end of what a task's app server has printed")
async def get_app_log(call: MayView, key: str, lines: Annotated[int, Query(ge=1, le=100_000)] = 1000) -> AppLog:
    await at_its_sandbox(call, key)
    task, kind, redactor = await call.read(
        lambda tx: (found := tasks.get(tx, key), sandbox_kind(tx, found), Keyring(tx, found).redactor)
    )
    process = AppProcess(machine_of(call.backend.database).sandbox(task.id, kind))

    def read() -> str:
        log = process.log() if task.app_server else b""
        if process.exit_status() is None:
            # The app may be half-way through writing a secret.
            log = log[: redactor.settled(log[: log.rfind(b"\n") + 1])]
        return b"".join(redactor.redact_bytes(log).splitlines(keepends=True)[-lines:]).decode(errors="replace")

    return AppLog(text=await asyncio.to_thread(read))


@router.post("/preview", summary="Get a link to a task's app, for the caller alone")
async def preview_app(call: MayExecute, key: str) -> PreviewLink:
    task = await call.read(lambda tx: tasks.get(tx, key))
    if not app_servers.of(task).wanted:
        raise Conflict(f"The app server of {task.key} has not been started.")
    return PreviewLink(url=passes.link_for(call, task.id))


async def _control(call: Call, key: str, operation: Callable[[Tx, Task, str], None]) -> AppRun:
    def apply(tx: Tx) -> AppRun:
        operation(tx, task := tasks.get(tx, key), call.person.name)
        return AppRun(run=app_servers.of(task).run)

    return await call.write(apply)
