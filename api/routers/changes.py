"""What a task changed, read from its latest checkpoint."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from activities import patches
from activities.workspace.jobs import in_thread
from api.calls import MayApprove, MayExecute, MayView, Paging
from api.routers.controls import control
from api.routers.follow_ups import follow_up_view
from api.schemas.changes import LineComment, LineComments
from api.schemas.common import Items
from api.schemas.follow_ups import FollowUpView
from api.schemas.tasks import LandingRequest, TaskView
from domain.errors import Invalid, NotFound
from domain.landing import QuotedComment, comments_prompt
from domain.limits import cut
from domain.redaction import Redactor
from domain.workspace import Change
from store import follow_ups, landings, tasks
from store.database import Tx
from store.rows import page_of_list
from store.secrets import Keyring
from store.tables import Result, Task

router = APIRouter(prefix="/tasks/{key}", tags=["changes"])

_QUOTE_CHARS = 500


class DiffResponse(StreamingResponse):
    media_type = "text/x-diff"


@router.get("/changes", summary="List the files that a task changed")
async def list_changes(call: MayView, key: str, window: Paging) -> Items[Change]:
    _, changes, redactor = await call.read(lambda tx: _result(tx, key))
    return Items[Change].of(page_of_list(changes, window).map(lambda change: change.redacted(redactor.redact)))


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
            raise NotFound(f"{task.key} did not change that file. `stoker diff {task.key} --stat` lists those it did.")
        repository = found.repository
    elif repository and repository not in (base.repository for base in task.bases or ()):
        raise NotFound(f"{task.key} has no repository of that name.")
    if not task.checkpoint:
        return DiffResponse(())
    if call.backend.database.bucket:
        # Once the patch has begun, it is too late to answer 503.
        await in_thread(call.backend.workspaces.store(task.key).refresh)
    patch = call.backend.workspaces.diff(task.key, task.checkpoint, task.bases or (), repository, path)
    return DiffResponse(patches.redacted(patch, redactor))


@router.post("/land", status_code=202, summary="Commit a task's work to its repositories")
async def land_task(call: MayApprove, key: str, body: LandingRequest | None = None) -> TaskView:
    """The project's `landing` setting says where the commit goes. Prerequisites that are Done land first.

    The task's `landing.state` ends as `landed`, which makes it Done, or as `refused`.
    """
    message = body.message if body else None
    return await control(call, key, lambda tx, task, _: landings.request(tx, task, call.person, message))


@router.post("/landing/resolve", summary="Hand a landing's conflict to the agent")
async def resolve_conflict(call: MayExecute, key: str) -> TaskView:
    """The agent's turn starts on the branch's present tip, with conflict markers in the files. Land again after it."""
    return await control(call, key, lambda tx, task, _: landings.hand_over_conflict(tx, call.person, task))


@router.post("/line-comments", status_code=201, summary="Send comments on lines of the diff as one follow-up")
async def send_line_comments(call: MayExecute, key: str, body: LineComments) -> FollowUpView:
    await call.answer_if_repeated()
    task, changes, redactor = await call.read(lambda tx: _result(tx, key))
    files = [_commented_file(number, comment, changes) for number, comment in enumerate(body.comments)]
    wanted, lines = {(comment.side, comment.line) for comment in body.comments}, {}
    for file in set(files):
        assert task.checkpoint, "changes come from a checkpoint"
        patch = call.backend.workspaces.diff(task.key, task.checkpoint, task.bases or (), file.repository, file.path)
        lines[file] = await patches.lines_at(patches.redacted(patch, redactor), wanted)
    quoted = []
    for number, (comment, file) in enumerate(zip(body.comments, files, strict=True)):
        if (quote := lines[file].get((comment.side, comment.line))) is None:
            raise Invalid(
                f"comments.{number}.line: the diff of {file.path} shows no line {comment.line} on its "
                f"{comment.side} side. Choose a line that `stoker diff {task.key}` shows."
            )
        path = f"{file.repository}/{file.path}" if file.repository and len(task.bases or ()) > 1 else file.path
        quote = cut(quote, _QUOTE_CHARS).replace("\0", " ")
        quoted.append(QuotedComment(path, comment.line, comment.side, quote, comment.text))
    draft = follow_ups.Draft(comments_prompt(quoted, body.text))
    return await call.write(lambda tx: follow_up_view(follow_ups.send(tx, call.person, tasks.get(tx, key), draft), ()))


def _commented_file(number: int, comment: LineComment, changes: list[Change]) -> Change:
    found = [each for each in changes if each.path == comment.path and comment.repository in (None, each.repository)]
    if not found:
        raise Invalid(f"comments.{number}.path: the task did not change that file. Name one from its list of changes.")
    if len(found) > 1:
        raise Invalid(f"comments.{number}.repository: several repositories changed that path. Name the one you mean.")
    return found[0]


def _result(tx: Tx, key: str) -> tuple[Task, list[Change], Redactor]:
    task = tasks.get(tx, key)
    result = tx.get(Result, task.id)
    return task, result.changes if result else [], Keyring(tx, task).redactor
