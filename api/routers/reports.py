"""The two files that an agent leaves in its output folder, as its latest turn left them."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from api.calls import MayView
from domain.errors import NotFound
from store import tasks
from store.tables import Result

router = APIRouter(prefix="/tasks/{key}", tags=["changes"])


@router.get(
    "/output/{name}", summary="Read the summary or the commit message as text", response_class=PlainTextResponse
)
async def get_output(call: MayView, key: str, name: Literal["summary.md", "commit-message.txt"]) -> PlainTextResponse:
    result = await call.read(lambda tx: tx.get(Result, tasks.get(tx, key).id))
    text = result and (result.summary if name == "summary.md" else result.commit_message)
    if not text:
        raise NotFound(f"The agent has written no {name}. It is read at the end of each turn.")
    return PlainTextResponse(text)
