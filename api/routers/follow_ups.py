from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from api.calls import Call, IfMatch, MayExecute, MayView, Paging, tagged
from api.routers.controls import control
from api.schemas.common import Items
from api.schemas.events import EventView, event_view
from api.schemas.follow_ups import FollowUpEdit, FollowUpView, ListedFollowUp, NewFollowUp, NewNote, SchedulePreset
from api.schemas.personal import TimeZone
from api.schemas.tasks import TaskView
from domain.access import Permission
from domain.errors import Invalid
from domain.scheduling import Preset, time_of, zone_named
from store import access, attachments, controls, events, follow_ups, tasks
from store.database import Tx
from store.follow_ups import Draft
from store.rows import page_by_offset, page_of_list
from store.tables import Attachment, FollowUp, Task, Turn, User

router = APIRouter(prefix="/tasks/{key}", tags=["follow-ups"])


def follow_up_view(follow_up: FollowUp, files: Sequence[Attachment]) -> FollowUpView:
    state = "sent" if follow_up.turn is not None else "scheduled" if follow_up.due_at else "queued"
    attached = [file.id for file in files if file.follow_up_id == follow_up.id]
    return FollowUpView.of(follow_up, state=state, attachment_ids=attached)


@router.post("/follow-ups", status_code=201, summary="Send a follow-up, now or later")
async def send_follow_up(call: MayExecute, key: str, body: NewFollowUp) -> FollowUpView:
    """It waits in the queue while a turn runs. Sent to a task that is not in progress, it starts a new run."""

    def send(tx: Tx) -> FollowUpView:
        task = tasks.get(tx, key)
        if body.approve:
            access.require(tx, call.person, Permission.APPROVE, task)
        follow_ups.check_run(task, body.run_id)
        draft = Draft(body.text, body.attachment_ids, body.model, body.approve, body.time(tx.now))
        follow_up = follow_ups.send(tx, call.person, task, draft)
        return follow_up_view(follow_up, attachments.of_task(tx, task.id) if body.attachment_ids else ())

    return await call.write(send)


@router.get("/follow-ups", summary="List the queue in the order of delivery, and then what is scheduled")
async def list_follow_ups(
    call: MayView,
    key: str,
    window: Paging,
    sent: Annotated[bool, Query(description="Those that were sent instead, the earliest first.")] = False,
) -> Items[ListedFollowUp]:
    def read(tx: Tx) -> Items[ListedFollowUp]:
        task = tasks.get(tx, key)
        files = attachments.of_task(tx, task.id)

        def listed(follow_up: FollowUp) -> ListedFollowUp:
            turn = None if follow_up.turn is None else tx.get(Turn, (task.id, follow_up.turn))
            return ListedFollowUp(
                **dict(follow_up_view(follow_up, files)),
                author=follow_up.author_id and tx.get_one(User, follow_up.author_id).name,
                editable=not sent and follow_ups.may_edit(call.person, follow_up),
                rewound=bool(turn and turn.rewound),
            )

        fetch = follow_ups.sent if sent else follow_ups.unsent
        return Items[ListedFollowUp].of(page_by_offset(partial(fetch, tx, task), window).map(listed))

    return await call.read(read)


@router.get("/schedule-presets", summary="List when each preset that is still ahead would send a follow-up")
async def list_schedule_presets(_: MayView, key: str, window: Paging, time_zone: TimeZone) -> Items[SchedulePreset]:
    zone, now, presets = zone_named(time_zone), datetime.now(UTC), []
    for preset in Preset:
        with suppress(Invalid):
            presets.append(SchedulePreset(preset=preset, send_at=time_of(preset, zone, now)))
    return Items[SchedulePreset].of(page_of_list(presets, window))


@router.get("/follow-ups/{follow_up_id}", summary="Read a follow-up")
async def get_follow_up(call: MayView, key: str, follow_up_id: str, response: Response) -> FollowUpView:
    def read(tx: Tx) -> FollowUpView:
        task = tasks.get(tx, key)
        return follow_up_view(follow_ups.get(tx, task, follow_up_id), attachments.of_task(tx, task.id))

    return tagged(response, await call.read(read))


@router.patch("/follow-ups/{follow_up_id}", summary="Edit, reschedule or move a follow-up")
async def edit_follow_up(
    call: MayExecute, key: str, follow_up_id: str, body: FollowUpEdit, version: IfMatch, response: Response
) -> FollowUpView:
    """An edit that races with delivery either wins whole or gets 409."""

    def edit(tx: Tx, task: Task, follow_up: FollowUp) -> None:
        changes = body.given("send_at", "preset", "time_zone")
        if when := body.time(tx.now):
            changes["send_at"] = when
        follow_ups.edit(tx, call.person, task, follow_up, changes, version)

    return tagged(response, await _change(call, key, follow_up_id, edit))


@router.delete("/follow-ups/{follow_up_id}", status_code=204, summary="Remove a follow-up that has not been sent")
async def remove_follow_up(call: MayExecute, key: str, follow_up_id: str, version: IfMatch) -> None:
    await _change(call, key, follow_up_id, lambda tx, task, row: follow_ups.remove(tx, call.person, task, row, version))


@router.post("/follow-ups/{follow_up_id}/send", summary="Send a scheduled follow-up now")
async def send_now(call: MayExecute, key: str, follow_up_id: str) -> FollowUpView:
    return await _change(call, key, follow_up_id, lambda tx, task, row: follow_ups.send_now(tx, call.person, task, row))


@router.post("/queue/hold", summary="Keep the queued follow-ups back")
async def hold_queue(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.hold_queue)


@router.post("/queue/send", summary="Send on a queue that is on hold")
async def send_queue(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, controls.send_queue)


@router.post("/notes", status_code=201, summary="Leave a note in the thread, for the agent's next turn")
async def add_note(call: MayExecute, key: str, body: NewNote) -> EventView:
    return await add_to_thread(call, key, lambda tx, task: follow_ups.add_note(tx, call.person, task, body.text))


async def add_to_thread(call: Call, key: str, operation: Callable[[Tx, Task], int]) -> EventView:
    def add(tx: Tx) -> EventView:
        task = tasks.get(tx, key)
        found, _ = events.of_task(tx, task.id, operation(tx, task) - 1, 1, ())
        return event_view(found[0])

    return await call.write(add)


async def _change(
    call: Call, key: str, follow_up_id: str, operation: Callable[[Tx, Task, FollowUp], None]
) -> FollowUpView:
    def change(tx: Tx) -> FollowUpView:
        task = tasks.get(tx, key)
        follow_up = follow_ups.get(tx, task, follow_up_id)
        operation(tx, task, follow_up)
        return follow_up_view(follow_up, attachments.of_task(tx, task.id))

    return await call.write(change)
