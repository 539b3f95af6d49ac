from fastapi import APIRouter

from api.calls import MayExecute, MayView, Paging
from api.schemas.common import Items
from api.schemas.events import EventView, event_view
from api.schemas.follow_ups import FollowUpView, NewFollowUp, NewNote
from store import events, follow_ups, queue, tasks
from store.database import Tx
from store.rows import page_of_list

router = APIRouter(prefix="/tasks/{key}", tags=["follow-ups"])


@router.post("/follow-ups", status_code=201, summary="Send a follow-up")
async def send_follow_up(call: MayExecute, key: str, body: NewFollowUp) -> FollowUpView:
    """It waits in the queue while a turn runs. Sent to a task that is not in progress, it starts a new run."""
    return await call.write(
        lambda tx: FollowUpView.of(
            follow_ups.send(tx, call.person, tasks.get(tx, key), body.text, body.model, body.attachment_ids)
        )
    )


@router.get("/follow-ups", summary="List the follow-ups that wait, in the order of delivery")
async def list_follow_ups(call: MayView, key: str, window: Paging) -> Items[FollowUpView]:
    waiting = await call.read(lambda tx: queue.waiting(tx, tasks.get(tx, key).id))
    return Items[FollowUpView].of(page_of_list(waiting, window).map(FollowUpView.of))


@router.post("/notes", status_code=201, summary="Leave a note in the thread, for the agent's next turn")
async def add_note(call: MayExecute, key: str, body: NewNote) -> EventView:
    def add(tx: Tx) -> EventView:
        task = tasks.get(tx, key)
        seq = follow_ups.add_note(tx, call.person, task, body.text)
        found, _ = events.of_task(tx, task.id, seq - 1, 1, ())
        return event_view(found[0])

    return await call.write(add)
