"""The other tasks that a task is tied to. Its children are in the list of tasks, by `parent`."""

from collections.abc import Iterable

from fastapi import APIRouter
from pydantic import Field

from api.calls import MayChange, MayView
from api.routers.controls import control
from api.schemas.common import View
from api.schemas.tasks import TaskView
from domain.status import Column, State
from store import access, dependencies, detaching, tasks
from store.database import Tx
from store.tables import Task

router = APIRouter(prefix="/tasks/{key}", tags=["tasks"])


class Relative(View):
    key: str
    title: str
    column: Column
    state: State


class Relatives(View):
    parent: Relative | None
    prerequisites: list[Relative] = Field(description="The tasks that it waits for.")
    dependants: list[Relative] = Field(description="The tasks that wait for it.")


@router.get("/relatives", summary="Read a task's parent, prerequisites and dependants")
async def get_relatives(call: MayView, key: str) -> Relatives:
    def read(tx: Tx) -> Relatives:
        def seen(ids: Iterable[int]) -> list[Relative]:
            found = (tx.get_one(Task, each) for each in access.among(tx, call.person, [*ids]))
            return [Relative.of(each, state=each.status.state) for each in found if not each.deleted_at]

        task = tasks.get(tx, key)
        return Relatives(
            parent=next(iter(seen([task.parent_id] if task.parent_id else [])), None),
            prerequisites=seen(task.prerequisite_ids),
            dependants=seen(each.id for each in dependencies.dependants(tx, task.id)),
        )

    return await call.read(read)


@router.post("/detach", summary="Make a child task a task of its own")
async def detach_task(call: MayChange, key: str) -> TaskView:
    """It no longer wakes its parent, counts against that one's budgets, or holds up its snooze."""
    return await control(call, key, lambda tx, task, _: detaching.detach(tx, call.person, task))
