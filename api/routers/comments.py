from typing import Annotated

from fastapi import APIRouter, Path

from api.calls import MayView, MayViewPage, Paging
from api.routers.follow_ups import add_to_thread
from api.schemas.common import Items
from api.schemas.events import EventView
from api.schemas.follow_ups import NewNote
from api.schemas.notifications import Mentionable
from store import comments, tasks
from store.rows import page_of_list

router = APIRouter(prefix="/tasks/{key}", tags=["comments"])

Seq = Annotated[int, Path(ge=1, lt=2**31, description="The `seq` of the comment's event.")]


@router.post("/comments", status_code=201, summary="Leave a comment in the thread, for people only")
async def add_comment(call: MayViewPage, key: str, body: NewNote) -> EventView:
    """`@Name` notifies that person, if they can see the task."""
    person = call.person
    return await add_to_thread(call, key, lambda tx, task: comments.add(tx, person.name, person.id, task, body.text))


@router.patch("/comments/{seq}", summary="Edit a comment of your own")
async def edit_comment(call: MayView, key: str, seq: Seq, body: NewNote) -> EventView:
    return await add_to_thread(call, key, lambda tx, task: comments.edit(tx, call.person, task, seq, body.text))


@router.delete("/comments/{seq}", status_code=204, summary="Delete a comment of your own")
async def delete_comment(call: MayView, key: str, seq: Seq) -> None:
    await call.write(lambda tx: comments.remove(tx, call.person, tasks.get(tx, key), seq))


@router.get("/mentionable", summary="List the people who can see a task, and so can be mentioned")
async def list_mentionable(call: MayViewPage, key: str, window: Paging) -> Items[Mentionable]:
    found = await call.read(lambda tx: comments.mentionable(tx, tasks.get(tx, key)))
    listed = [Mentionable(name=user.name, viewer=viewer) for user, viewer in found]
    return Items[Mentionable].of(page_of_list(listed, window))
