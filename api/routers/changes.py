"""What a task changed, read from its latest checkpoint."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from activities import patches
from api.calls import MayApprove, MayView, Paging
from api.routers.controls import control
from api.schemas.common import Items
from api.schemas.tasks import LandingRequest, TaskView
from domain.errors import NotFound
from domain.redaction import Redactor
from domain.workspace import Change
from store import landings, tasks
from store.database import Tx
from store.rows import page_of_list
from store.secrets import Keyring
from store.tables import Result, Task

router = APIRouter(prefix="/tasks/{key}", tags=["changes"])


class DiffResponse(StreamingResponse):
    media_type = "text/x-diff"


@router.get("/changes", summary="List the files that a task changed")
async def list_changes(call: MayView, key: str, window: Paging) -> Items[Change]:
    _, changes, redactor = await call.read(lambda tx: _result(tx, key))

    def redacted(change: Change) -> Change:
        old_path = change.old_path and redactor.redact(change.old_path)
        return replace(change, path=redactor.redact(change.path), old_path=old_path)

    return Items[Change].of(page_of_list(changes, window).map(redacted))


@router.get("/diff", summary="Read a task's changes as a patch", response_class=DiffResponse)
async def get_diff(
    call: MayView,
    key: str,
    repository: Annotated[str | None, Query(description="Only this repository.")] = None,
    path: Annotated[str | None, Query(description="Only this file, as the list of changes names it.")] = None,
) -> DiffResponse:
    task, changes, redactor = await call.read(lambda tx: _result(tx, key))
    if path is not None:
        found = next((each for each in changes if each.path == path and repository in (None, each.repository)), None)
        if found is None:
            raise NotFound(f"{task.key} did not change that file. `GET /tasks/{task.key}/changes` lists those it did.")
        repository = found.repository
    elif repository and repository not in (base.repository for base in task.bases or ()):
        raise NotFound(f"{task.key} has no repository of that name.")
    headers = {"X-Content-Type-Options": "nosniff"}
    if not task.checkpoint:
        return DiffResponse((), headers=headers)
    patch = call.backend.workspaces.diff(task.key, task.checkpoint, task.bases or (), repository, path)
    return DiffResponse(patches.redacted(patch, redactor), headers=headers)


@router.post("/land", status_code=202, summary="Commit a task's work to its repositories")
async def land_task(call: MayApprove, key: str, body: LandingRequest | None = None) -> TaskView:
    """A local repository gets the commit on its base branch, and a remote one on the branch `stoker/KEY`.

    The task's `landing.state` ends as `landed`, which makes it Done, or as `refused`.
    """
    message = body.message if body else None
    return await control(call, key, lambda tx, task, actor: landings.request(tx, task, actor, message))


def _result(tx: Tx, key: str) -> tuple[Task, list[Change], Redactor]:
    task = tasks.get(tx, key)
    result = tx.get(Result, task.id)
    return task, result.changes if result else [], Keyring(tx, task).redactor
