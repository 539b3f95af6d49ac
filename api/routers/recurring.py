from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from fastapi import APIRouter, Response

from api.calls import Call, IfMatch, Paging, SignedIn, tagged
from api.routers.tasks import task_view, verify_branches
from api.schemas.common import Id, Items
from api.schemas.personal import TimeZone
from api.schemas.recurring import (
    Expression,
    FiringView,
    NewRecurring,
    RecurringEdit,
    RecurringView,
    ScheduleView,
    Template,
)
from api.schemas.tasks import TaskView
from domain.access import Permission, in_order
from domain.cron import Cron
from domain.keys import task_key
from store import access, recurring, tasks
from store.database import Tx
from store.rows import page_by_offset
from store.tables import Firing, Recurring

router = APIRouter(prefix="/recurring-tasks", tags=["recurring tasks"])

_NEXT_TIMES = 5


def firing_view(call: Call, tx: Tx, firing: Firing) -> FiringView:
    seen = access.among(tx, call.person, [firing.task_id] if firing.task_id else [])
    skipped = firing.skipped and access.veiled(tx, call.person, firing.skipped)
    return FiringView.of(firing, task=next(map(task_key, seen), None), skipped=skipped)


def recurring_view(call: Call, tx: Tx, row: Recurring) -> RecurringView:
    allowed = recurring.permissions_on(tx, call.person, row)
    return RecurringView(
        **row.model_dump(exclude={"template", "timed_since"}),
        **row.template,
        in_words=recurring.cron_of(row).in_words(tx.now),
        allowed=in_order(allowed),
        editable=Permission.EXECUTE in allowed and recurring.is_author(call.person, row),
        next_times=[] if row.paused else [*islice(recurring.cron_of(row).after(tx.now), _NEXT_TIMES)],
        last_firing=next((firing_view(call, tx, each) for each in recurring.firings(tx, row, 0, 1)), None),
    )


@router.post("", status_code=201, summary="Have a task made and started at the times of a cron expression")
async def create_recurring_task(call: SignedIn, body: NewRecurring) -> RecurringView:
    fields = body.everything("project_id")
    await call.read(lambda tx: tasks.require_creating(tx, call.person, body.project_id, start=True))
    await verify_branches(call, body.project_id, body.base_branches)
    await _rehearse(call, body.project_id, fields)
    return await call.write(
        lambda tx: recurring_view(call, tx, recurring.create(tx, call.person, body.project_id, fields))
    )


@router.get("", summary="List recurring tasks, with their next times")
async def list_recurring_tasks(call: SignedIn, window: Paging, project_id: Id | None = None) -> Items[RecurringView]:
    page = await call.read(
        lambda tx: recurring.listed(tx, call.person, project_id, window).map(lambda row: recurring_view(call, tx, row))
    )
    return Items[RecurringView].of(page)


@router.get("/schedule", summary="Read a cron expression in words, with its next times")
async def preview_schedule(call: SignedIn, cron: Expression, time_zone: TimeZone) -> ScheduleView:
    def read(tx: Tx) -> ScheduleView:
        schedule = Cron(cron, time_zone)
        schedule.check(tx.now)
        return ScheduleView(
            in_words=schedule.in_words(tx.now), next_times=[*islice(schedule.after(tx.now), _NEXT_TIMES)]
        )

    return await call.read(read)


@router.get("/{recurring_id}", summary="Read a recurring task")
async def get_recurring_task(call: SignedIn, recurring_id: str, response: Response) -> RecurringView:
    return tagged(
        response,
        await call.read(
            lambda tx: recurring_view(call, tx, recurring.get(tx, call.person, recurring_id, Permission.VIEW))
        ),
    )


@router.patch("/{recurring_id}", summary="Edit, pause or resume a recurring task")
async def edit_recurring_task(
    call: SignedIn, recurring_id: str, body: RecurringEdit, version: IfMatch, response: Response
) -> RecurringView:
    if body.model_fields_set & Template.model_fields.keys():
        present = await call.read(lambda tx: recurring.get(tx, call.person, recurring_id, Permission.EXECUTE))
        await verify_branches(call, str(present.project_id), body.base_branches or {})
        await _rehearse(call, present.project_id, present.template | body.given())

    def edit(tx: Tx) -> RecurringView:
        row = recurring.get(tx, call.person, recurring_id, Permission.EXECUTE)
        recurring.edit(tx, call.person, row, body.given(), version)
        return recurring_view(call, tx, row)

    return tagged(response, await call.write(edit))


@router.delete("/{recurring_id}", status_code=204, summary="Delete a recurring task, but not the tasks that it made")
async def delete_recurring_task(call: SignedIn, recurring_id: str, version: IfMatch) -> None:
    await call.write(
        lambda tx: recurring.remove(tx, recurring.get(tx, call.person, recurring_id, Permission.DELETE), version)
    )


@router.post("/{recurring_id}/run", status_code=201, summary="Make and start its task now")
async def run_recurring_task(call: SignedIn, recurring_id: str) -> TaskView:
    return await call.write(
        lambda tx: task_view(
            call,
            tx,
            recurring.run_now(tx, call.person, recurring.get(tx, call.person, recurring_id, Permission.EXECUTE)),
        )
    )


@router.get("/{recurring_id}/firings", summary="List the tasks that it made and the times it skipped, the latest first")
async def list_firings(call: SignedIn, recurring_id: str, window: Paging) -> Items[FiringView]:
    def read(tx: Tx) -> Items[FiringView]:
        row = recurring.get(tx, call.person, recurring_id, Permission.VIEW)
        page = page_by_offset(lambda offset, limit: recurring.firings(tx, row, offset, limit), window)
        return Items[FiringView].of(page.map(lambda firing: firing_view(call, tx, firing)))

    return await call.read(read)


async def _rehearse(call: Call, project_id: str | None, fields: Mapping[str, Any]) -> None:
    """A template is refused for whatever a task would be, and not only when its time comes."""
    with suppress(recurring.Rehearsed):
        await call.backend.database.write(recurring.rehearse, call.person, project_id, fields)
