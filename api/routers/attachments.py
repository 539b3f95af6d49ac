import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from api.calls import Call, MayExecute, MayView, Paging, SignedIn
from api.schemas.common import ONE_LINE, Items, rule
from api.schemas.tasks import AttachmentView
from domain.access import Permission
from domain.errors import Invalid
from store import access, attachment_files, attachments, tasks
from store.database import Tx
from store.rows import page_of_list

router = APIRouter(tags=["attachments"])

_RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


def _check_file_name(name: str) -> None:
    if "/" in name or name in (".", "..") or len(name.encode()) > 255:
        raise Invalid("give the file's name alone, with no folder, in at most 255 bytes.")


FileName = Annotated[str, Query(min_length=1, examples=["screenshot.png"]), ONE_LINE, rule(_check_file_name)]


@router.post("/attachments", status_code=201, summary="Upload a file for later use", openapi_extra=_RAW_BODY)
async def upload_attachment(call: SignedIn, name: FileName) -> AttachmentView:
    """Name its id in a new task, a follow-up or a redirect. An upload that is not used within a day is dropped."""
    await call.read(lambda tx: access.require_somewhere(tx, call.person, Permission.CREATE, Permission.EXECUTE))
    return await _upload(call, name, None)


@router.post("/tasks/{key}/attachments", status_code=201, summary="Attach a file to a task", openapi_extra=_RAW_BODY)
async def attach_to_task(call: MayExecute, key: str, name: FileName) -> AttachmentView:
    """The agent is told of it in its next turn."""
    return await _upload(call, name, key)


@router.get("/tasks/{key}/attachments", summary="List a task's attachments")
async def list_attachments(call: MayView, key: str, window: Paging) -> Items[AttachmentView]:
    found = await call.read(lambda tx: attachments.of_task(tx, tasks.get(tx, key).id))
    return Items[AttachmentView].of(page_of_list(found, window).map(AttachmentView.of))


@router.get("/attachments/{attachment_id}", summary="Download an attachment", response_class=FileResponse)
async def download_attachment(call: SignedIn, attachment_id: str) -> FileResponse:
    attachment = await call.read(lambda tx: attachments.get(tx, call.person, attachment_id, Permission.VIEW))
    return FileResponse(
        await asyncio.to_thread(attachment_files.fetch, call.backend.database, attachment.blob),
        filename=attachment.name,
        # Whatever it holds, no browser runs it as a page.
        media_type="application/octet-stream",
    )


@router.delete("/attachments/{attachment_id}", status_code=204, summary="Remove an attachment")
async def remove_attachment(call: SignedIn, attachment_id: str) -> None:
    await call.write(lambda tx: attachments.remove(tx, call.person, attachment_id))


async def _upload(call: Call, name: str, key: str | None) -> AttachmentView:
    home = call.backend.database.home
    async with attachments.receive(call.backend.database, call.request.stream()) as upload:

        def keep(tx: Tx) -> AttachmentView:
            attachment = attachments.create(tx, home, call.person, name, upload)
            if key:
                tx.flush()
                attachments.give(tx, call.person, tasks.get(tx, key), [attachment.id])
            return AttachmentView.of(attachment)

        return await call.write(keep, upload.digest)
