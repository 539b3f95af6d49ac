"""The viewer's page. Its preview is the same function, behind the right to see the whole task."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Annotated

import structlog
from fastapi import APIRouter, Query

from activities import patches
from api.calls import Call, MayView, MayViewPage
from api.routers.changes import DiffResponse
from domain.access import Sharing
from domain.errors import NotFound, StokerError, Unavailable
from domain.viewer_page import MAX_DIFF_BYTES, ViewerPage
from store import sharing, tasks, viewer_page
from store.viewer_page import Reading

router = APIRouter(prefix="/tasks/{key}", tags=["sharing"])
log = structlog.get_logger()


@router.get("/viewer-page", summary="Read a task as a viewer: conversation, summary, diffs, checks and comments")
async def get_viewer_page(call: MayViewPage, key: str) -> ViewerPage:
    page, reading = await _page(call, key)
    if page.sharing is not Sharing.PRIVATE and page.title != reading.task.shown_title:
        await call.write(lambda tx: sharing.save_shown_title(tx, tasks.get(tx, key)))
    return page


@router.get("/viewer-preview", summary="Read exactly what a viewer would receive, however the task is shared")
async def preview_viewer_page(call: MayView, key: str) -> ViewerPage:
    return (await _page(call, key))[0]


@router.get(
    "/viewer-page/diff", summary="Read a diff that the viewer's page had no room for", response_class=DiffResponse
)
async def get_viewer_diff(
    call: MayViewPage, key: str, file: Annotated[int, Query(ge=0, description="Its place in `files`, from 0.")] = 0
) -> DiffResponse:
    reading = await _read(call, key)
    if file >= len(reading.changes):
        raise NotFound("The task has not changed that many files. Read its page again.")
    change = reading.changes[file]
    return DiffResponse(_patch(call, reading, change.repository, change.path))


async def _read(call: Call, key: str) -> Reading:
    try:
        return await call.read(lambda tx: viewer_page.read(tx, tasks.get(tx, key)))
    except NotFound:
        raise
    except Exception as error:
        raise _unavailable(key, error) from None


async def _page(call: Call, key: str) -> tuple[ViewerPage, Reading]:
    reading = await _read(call, key)
    diffs: dict[tuple[str, str], str] = {}
    room = MAX_DIFF_BYTES
    try:
        for repository in dict.fromkeys(change.repository for change in reading.changes):
            async with aclosing(_patch(call, reading, repository, None)) as patch:
                found, room = await patches.by_file(patch, room)
            diffs |= {(repository, path): diff for path, diff in found.items()}
    except StokerError as error:
        raise _unavailable(key, error) from None
    files = [replace(each, diff=diffs.get((each.repository, each.path))) for each in reading.page.files]
    return replace(reading.page, files=files), reading


def _patch(call: Call, reading: Reading, repository: str, path: str | None) -> AsyncGenerator[bytes]:
    task = reading.task
    assert task.checkpoint, "changes come from a checkpoint"
    # A binary patch is compressed, so no redactor could read it.
    patch: AsyncIterator[bytes] = call.backend.workspaces.diff(
        task.key, task.checkpoint, task.bases or (), repository, path, binary=False
    )
    return patches.redacted(patch, reading.redactor)


def _unavailable(key: str, error: Exception) -> Unavailable:
    """The cause may quote the task, so only its kind is told, and only to the log."""
    log.error("the viewer's page could not be prepared", task=key, cause=type(error).__name__)
    return Unavailable("The shared view is temporarily unavailable. Try again.")
