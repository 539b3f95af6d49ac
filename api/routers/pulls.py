"""A task's work on its way to the base branch: trying it, keeping it up to date, and its pull requests."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import Field

from activities.landing import files_with_secrets
from activities.large_changes import holds_secret
from activities.workspace import lfs
from activities.workspace.bundles import bundle
from activities.workspace.jobs import in_thread
from api.calls import MayExecute, MayView
from api.routers.controls import control
from api.schemas.common import View
from api.schemas.tasks import TaskView
from domain.errors import Conflict, NotFound
from domain.pulls import Feedback, Pull
from domain.workspace import some_of
from store import landings, pulls, tasks
from store.database import Tx
from store.secrets import Keyring
from store.tables import Project, PullWatch

router = APIRouter(prefix="/tasks/{key}", tags=["pull requests"])


class PullsView(View):
    pull_requests: list[Pull]
    unsent: list[Feedback] = Field(description="Failed checks and review comments that the agent has not been sent.")
    rounds_left: int = Field(description="How many more times feedback will go to the agent by itself.")


class LargeFileResponse(FileResponse):
    media_type = "application/octet-stream"


class BundleResponse(StreamingResponse):
    media_type = "application/octet-stream"


@router.get("/pull-requests", summary="Read a task's pull requests, and the feedback on them")
async def get_pull_requests(call: MayView, key: str) -> PullsView:
    def read(tx: Tx) -> PullsView:
        task = tasks.get(tx, key)
        watch, most = tx.get(PullWatch, task.id), tx.get_one(Project, task.project_id).settings.feedback_rounds
        return PullsView(
            pull_requests=task.pull_requests or [],
            unsent=watch.unsent if watch else [],
            rounds_left=max(0, most - (watch.rounds if watch else 0)),
        )

    return await call.read(read)


@router.post("/pull-requests/refresh", status_code=202, summary="Look at the open pull requests now")
async def refresh_pull_requests(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, lambda tx, task, _: pulls.refresh(tx, task))


@router.post("/pull-requests/feedback", summary="Send failed checks and review comments to the agent")
async def send_feedback(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, lambda tx, task, _: pulls.send_feedback(tx, call.person, task))


@router.post("/update", summary="Move a task's work onto the newest commit of its base branch")
async def update_task(call: MayExecute, key: str) -> TaskView:
    """This takes a turn, in which the agent resolves any conflict and the checks run. Land again after it."""
    return await control(call, key, lambda tx, task, _: landings.bring_up_to_date(tx, call.person, task))


@router.get("/bundle", summary="Download one repository's checkpoint as a git bundle", response_class=BundleResponse)
async def get_bundle(
    call: MayView,
    key: str,
    repository: Annotated[str | None, Query(description="By default, the first.")] = None,
    history: Annotated[bool, Query(description="For a repository that lacks the task's base.")] = False,
) -> BundleResponse:
    """Its branch `main` is one commit on the task's base."""
    task, redactor = await call.read(lambda tx: (found := tasks.get(tx, key), Keyring(tx, found).redactor))
    if not task.checkpoint:
        raise Conflict(f"{task.key} has no checkpoint yet. It gets one when its first turn ends.")
    base = next((each for each in task.bases or () if repository in (None, each.repository)), None)
    if base is None:
        raise NotFound(f"{task.key} has no such repository.")
    store = call.backend.workspaces.store(task.key)
    if names := await files_with_secrets(store, task.checkpoint, base, base.layers, redactor):
        raise Conflict(f"A secret is written in {some_of(names)}. Have the agent take it out first.")
    return BundleResponse(bundle(store, task.checkpoint, base, with_history=history))


@router.get("/large-files/{oid}", summary="Download the content of a Git LFS file", response_class=LargeFileResponse)
async def get_large_file(
    call: MayView, key: str, oid: Annotated[str, Path(pattern="^[0-9a-f]{64}$", description="As in its pointer.")]
) -> LargeFileResponse:
    """A bundle or a diff has only the pointer."""
    task, redactor = await call.read(lambda tx: (found := tasks.get(tx, key), Keyring(tx, found).redactor))
    store = call.backend.workspaces.store(task.key)
    await in_thread(store.refresh)
    if not (file := lfs.object_in(store.lfs, oid)).exists():
        raise NotFound(f"{task.key} has no such Git LFS file.")
    if await in_thread(lambda: holds_secret(file, redactor)):
        raise Conflict("A secret is written in that file. Have the agent take it out first.")
    return LargeFileResponse(file, media_type=LargeFileResponse.media_type, filename=oid)
