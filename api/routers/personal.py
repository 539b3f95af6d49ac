from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query

from api.calls import Call, MayViewPage, Paging, SignedIn
from api.schemas.common import Id, Items
from api.schemas.personal import InboxItem, MarkDetail, MarkView, PresetView, Snooze, Snoozed, TimeZone
from domain.inbox import Kind, actions
from domain.keys import task_key
from domain.scheduling import zone_named
from domain.snooze import SnoozePreset, preset_time
from store import inbox, marks, tasks
from store.database import Tx
from store.rows import page_of_list
from store.tables import Mark

router = APIRouter(tags=["pins, snooze and the inbox"])


def inbox_item(item: inbox.Item) -> InboxItem:
    key = task_key(item.task_id) if item.task_id else None
    return InboxItem.of(item, task=key, actions=actions(item.kind, str(item.decision_id or key), item.permitted))


@router.get("/inbox", summary="List everything that waits for you, with its reason and what settles it")
async def list_inbox(
    call: SignedIn,
    window: Paging,
    project_id: Id | None = None,
    kind: Kind | None = None,
    everyone: Annotated[bool, Query(description="Other people's tasks too.")] = False,
) -> Items[InboxItem]:
    scope = inbox.Scope(call.person, project_id, kind, everyone)
    return Items[InboxItem].of((await call.read(lambda tx: inbox.page(tx, scope, window))).map(inbox_item))


@router.get("/snooze-presets", summary="List when each preset would bring a task back")
async def list_snooze_presets(_: SignedIn, window: Paging, time_zone: TimeZone) -> Items[PresetView]:
    zone, now = zone_named(time_zone), datetime.now(UTC)
    presets = [PresetView(preset=preset, until=preset_time(preset, zone, now)) for preset in SnoozePreset]
    return Items[PresetView].of(page_of_list(presets, window))


@router.get("/tasks/{key}/mark", summary="Read your pin, read state and snooze of a task")
async def get_mark(call: MayViewPage, key: str) -> MarkDetail:
    def read(tx: Tx) -> MarkDetail:
        mark = marks.of(tx, call.person, tasks.get(tx, key))
        return MarkDetail.of(mark, until_done_refusal=marks.until_done_refusal(tx, mark))

    return await call.read(read)


@router.post("/tasks/{key}/pin", summary="Pin a task for yourself")
async def pin_task(call: MayViewPage, key: str) -> MarkView:
    return await _change(call, key, lambda tx, mark: marks.set_pinned(tx, mark, True))


@router.post("/tasks/{key}/unpin", summary="Unpin a task, which also ends its snooze")
async def unpin_task(call: MayViewPage, key: str) -> MarkView:
    return await _change(call, key, lambda tx, mark: marks.set_pinned(tx, mark, False))


@router.post("/tasks/{key}/read", summary="Mark a task as read")
async def mark_read(call: MayViewPage, key: str) -> MarkView:
    return await _change(call, key, lambda tx, mark: marks.set_unread(tx, mark, False))


@router.post("/tasks/{key}/unread", summary="Mark a task as unread")
async def mark_unread(call: MayViewPage, key: str) -> MarkView:
    return await _change(call, key, lambda tx, mark: marks.set_unread(tx, mark, True))


@router.post("/tasks/{key}/snooze", summary="Pin a task, and hide it from your lists until a time or until it is done")
async def snooze_task(call: MayViewPage, key: str, body: Snooze) -> Snoozed:
    def snooze(tx: Tx) -> Snoozed:
        mark = marks.of(tx, call.person, tasks.get(tx, key))
        others = [*map(task_key, marks.unpinned_variants(tx, mark))]
        return Snoozed.of(marks.snooze(tx, mark, body.time(tx.now), until_done=body.until_done), also_pinned=others)

    return await call.write(snooze)


@router.post("/tasks/{key}/unsnooze", summary="Bring a snoozed task back now")
async def unsnooze_task(call: MayViewPage, key: str) -> MarkView:
    return await _change(call, key, marks.unsnooze)


async def _change(call: Call, key: str, change: Callable[[Tx, Mark], Mark]) -> MarkView:
    return await call.write(lambda tx: MarkView.of(change(tx, marks.of(tx, call.person, tasks.get(tx, key)))))
