from fastapi import APIRouter, Response

from api.calls import MayCreate, MayView, Paging
from api.schemas.common import Items
from api.schemas.tasks import AttachmentView
from api.schemas.team import MessageView, MessageWithFiles, NewMessage
from api.streams import STREAM, LastEventId, Source, page_or_stream
from domain.chat import ChatKind
from domain.keys import task_key
from store import attachments, chat, planning
from store.database import Tx
from store.rows import find
from store.tables import ChatMessage, Project

router = APIRouter(prefix="/projects/{project_id}/chat", tags=["chat"])


def message_view(message: ChatMessage) -> MessageView:
    return MessageView.of(message, tasks=[*map(task_key, message.task_ids)])


@router.post("", status_code=201, summary="Describe work in the project's chat, for its lead to split into tasks")
async def post_message(call: MayCreate, project_id: str, body: NewMessage) -> MessageView:
    return await call.write(
        lambda tx: message_view(
            planning.post(tx, call.person, find(tx, Project, project_id), body.text, body.attachment_ids)
        )
    )


@router.get(
    "",
    summary="Read or follow the project's chat",
    responses={200: {"model": Items[MessageView], "content": {STREAM: {}}}},
)
async def read_chat(call: MayView, project_id: str, window: Paging, last_event_id: LastEventId = None) -> Response:
    await call.read(lambda tx: find(tx, Project, project_id))
    source = Source(
        chat.topic(project_id),
        lambda tx, after, limit: chat.after(tx, call.person, project_id, after, limit),
        "id",
        message_view,
        end=lambda tx: chat.last(tx, project_id),
    )
    return await page_or_stream(call, source, window, last_event_id)


@router.get("/latest", summary="Read the project's chat from its end, the newest message first")
async def read_latest(call: MayView, project_id: str, window: Paging) -> Items[MessageWithFiles]:
    def view(tx: Tx, message: ChatMessage) -> MessageWithFiles:
        files = attachments.of_message(tx, message.id) if message.kind is ChatKind.PERSON else ()
        return MessageWithFiles.of(message_view(message), attachments=[*map(AttachmentView.of, files)])

    def read(tx: Tx) -> Items[MessageWithFiles]:
        find(tx, Project, project_id)
        page = chat.latest(tx, call.person, project_id, window)
        return Items[MessageWithFiles].of(page.map(lambda message: view(tx, message)))

    return await call.read(read)
