"""Into a task's sandbox: its files, a terminal, and an editor."""

from collections.abc import Callable
from typing import Annotated, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Response, WebSocket
from pydantic import Field

from activities.inside.browser import Browser
from activities.sandbox.base import holds_workspace
from activities.workspace.jobs import in_thread
from api.calls import Call, MayExecute, MayView, NeedsOnSocket
from api.inside.presence import machine_of
from api.inside.terminal import Size, Terminal
from api.relay import at_its_future_sandbox, at_its_sandbox
from api.routers.controls import control
from api.schemas.common import View
from api.schemas.tasks import TaskView
from domain.access import Permission
from domain.browsing import Found, locate
from domain.editors import container_link, folder_link
from domain.errors import Conflict, StokerError
from domain.projects import SandboxKind
from domain.redaction import Redactor
from store import editors, entering, tasks
from store.admission import sandbox_kind
from store.database import Tx
from store.secrets import Keyring
from store.tables import Task

T = TypeVar("T")

router = APIRouter(prefix="/tasks/{key}", tags=["into the sandbox"])

SandboxPath = Annotated[
    str, Query(max_length=4096, description="In /workspace or /task-output, or from where the agent starts.")
]


class Download(Response):
    media_type = "application/octet-stream"


class EditorLink(View):
    url: str = Field(description="It works once the task's `sandbox_life.state` is `running`.")


@router.get("/files", summary="List a folder of a task's sandbox, or read a file")
async def browse_files(call: MayView, key: str, path: SandboxPath = ".") -> Found:
    return await _browse(call, key, path, Browser.show)


@router.get("/files/content", summary="Download a file of a task's sandbox", response_class=Download)
async def download_sandbox_file(call: MayView, key: str, path: SandboxPath) -> Download:
    name = quote(path.rstrip("/").rpartition("/")[2], safe="")
    content = await _browse(call, key, path, Browser.download)
    return Download(content, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"})


@router.post("/editor", summary="Make a task's sandbox ready, and get a link that attaches VS Code to it")
async def open_editor(call: MayExecute, key: str) -> EditorLink:
    await at_its_future_sandbox(call, key)
    machine = machine_of(call.backend.database)

    def enter(tx: Tx) -> EditorLink:
        task = tasks.get(tx, key)
        entering.enter(tx, task, call.person.name, "open_editor")
        kind, through = sandbox_kind(tx, task), tx.settings.editor_ssh_host
        sandbox = machine.sandbox(task.id, kind)
        directory = str(sandbox.inside.workspace / _only_repository(task))
        if kind is SandboxKind.HOST:
            return EditorLink(url=folder_link(directory, through))
        editors.admit(task, call.person)
        return EditorLink(url=container_link(sandbox.name, directory, through))

    return await call.write(enter)


@router.post("/sandbox/save", status_code=202, summary="Checkpoint what people have changed in an idle sandbox")
async def save_sandbox(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, entering.save)


@router.websocket("/terminal")
async def open_terminal(
    call: Annotated[Call, Depends(NeedsOnSocket(Permission.TERMINAL))],
    socket: WebSocket,
    key: str,
    size: Annotated[Size, Query()],
) -> None:
    terminal = Terminal(socket, call, size)
    try:
        await at_its_future_sandbox(call, key)
    except StokerError as refusal:
        await terminal.serve(key, refusal)
    else:
        await terminal.serve(key)


async def _browse(call: Call, key: str, path: str, look: Callable[[Browser, str], T]) -> T:
    await at_its_sandbox(call, key)
    task, redactor = await call.read(lambda tx: _browsable(tx, key))
    folder = call.backend.database.home.sandboxes / task.key
    place = locate(path, f"/workspace/{_only_repository(task)}", str(folder))

    def read() -> T:
        if not holds_workspace(folder):
            raise Conflict(f"{task.key} has no workspace on disk now. Start its sandbox, which builds one.")
        return look(Browser(folder, call.backend.workspaces.store(task.key).kept_out(), redactor), place)

    return await in_thread(read)


def _browsable(tx: Tx, key: str) -> tuple[Task, Redactor]:
    task = tasks.get(tx, key)
    if refusal := entering.why_closed(tx, task):
        raise Conflict(refusal)
    return task, Keyring(tx, task).redactor


def _only_repository(task: Task) -> str:
    return task.bases[0].repository if task.bases and len(task.bases) == 1 else ""
