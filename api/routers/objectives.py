"""Objectives. They have no sharing: everyone who can work in the project sees them."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Response

from activities.beginnings import stocked
from api.calls import Call, IfMatch, MayCreate, Paging, SignedIn, tagged
from api.routers.objective_pins import mark_view
from api.routers.reshaping import cards_of, launch_request, launched
from api.routers.tasks import verify_branches
from api.schemas.common import Id, Items
from api.schemas.objectives import NewObjective, ObjectiveEdit, ObjectiveFields, ObjectiveView
from api.schemas.reshaping import Launch, Launched
from api.schemas.tasks import AttachmentView, Card, as_columns
from domain.access import Permission, in_order, why_not
from domain.errors import BucketUnavailable
from store import launches, objective_pins, objectives, tasks
from store.board import View
from store.database import Tx
from store.rows import Page
from store.tables import Objective

router = APIRouter(tags=["objectives"])


def objective_view(call: Call, tx: Tx, objective: Objective) -> ObjectiveView:
    held = objectives.permissions_on(tx, call.person, objective)
    return ObjectiveView.of(
        objective,
        agent_ids=launches.agents_of(tx, objective),
        metadata=objective.details,
        attachments=[*map(AttachmentView.of, objectives.files_of(tx, objective))],
        starting_files=len(objective.files.changes) if objective.files else 0,
        launches=objectives.count_tasks(tx, call.person, objective),
        mark=mark_view(tx, objective_pins.of(tx, call.person, objective)),
        allowed=in_order(held),
        refusal=why_not(held, Permission.CHANGE),
    )


@router.post("/projects/{project_id}/objectives", status_code=201, summary="Write an objective")
async def create_objective(call: MayCreate, project_id: str, body: NewObjective) -> ObjectiveView:
    await verify_branches(call, project_id, body.base_branches)
    fields = as_columns(body.given("attachment_ids")) | {"project_id": project_id}
    return await call.write(
        lambda tx: objective_view(call, tx, objectives.create(tx, call.person, fields, body.attachment_ids or ()))
    )


@router.post("/tasks/{key}/objective", status_code=201, summary="Save a task's set-up as an objective")
async def save_as_objective(call: MayCreate, key: str, body: ObjectiveFields | None = None) -> ObjectiveView:
    """What is left out is taken from the task. Everyone who can work in the project will see it."""
    changes = as_columns(body.given()) if body else {}
    if body and body.base_branches:
        await verify_branches(call, await call.read(lambda tx: tasks.get(tx, key).project_id), body.base_branches)
    return await call.write(
        lambda tx: objective_view(call, tx, objectives.save(tx, call.person, tasks.get(tx, key), changes))
    )


@router.get("/objectives", summary="List or search objectives")
async def list_objectives(
    call: SignedIn,
    window: Paging,
    project_id: Id | None = None,
    view: View = View.AWAKE,
    q: Annotated[str | None, Query(max_length=500, description="Part of a title.")] = None,
) -> Items[ObjectiveView]:
    """A new one comes first, until it is moved. `view` goes by your own pins and snoozes, as it does for tasks."""

    def read(tx: Tx) -> Page[ObjectiveView]:
        found = objectives.page(tx, call.person, project_id, view, q, window)
        return found.map(lambda each: objective_view(call, tx, each))

    return Items[ObjectiveView].of(await call.read(read))


@router.get("/objectives/{objective_id}", summary="Read an objective")
async def get_objective(call: SignedIn, objective_id: str, response: Response) -> ObjectiveView:
    view = await call.read(lambda tx: objective_view(call, tx, objectives.get(tx, call.person, objective_id)))
    return tagged(response, view)


@router.patch("/objectives/{objective_id}", summary="Edit or move an objective")
async def edit_objective(
    call: SignedIn, objective_id: str, body: ObjectiveEdit, version: IfMatch, response: Response
) -> ObjectiveView:
    """The tasks that it has launched stay as they are."""

    def find(tx: Tx) -> Objective:
        return objectives.get(tx, call.person, objective_id, Permission.CHANGE)

    def edit(tx: Tx) -> ObjectiveView:
        objectives.edit(tx, call.person, objective := find(tx), as_columns(body.given()), version)
        return objective_view(call, tx, objective)

    if body.base_branches:
        await verify_branches(call, (await call.read(find)).project_id, body.base_branches)
    return tagged(response, await call.write(edit))


@router.delete("/objectives/{objective_id}", status_code=204, summary="Delete an objective, and keep its tasks")
async def delete_objective(call: SignedIn, objective_id: str, version: IfMatch) -> None:
    await call.write(
        lambda tx: objectives.delete(tx, objectives.get(tx, call.person, objective_id, Permission.DELETE), version)
    )
    # It is deleted all the same, and `stoker gc` takes what stays in the bucket.
    with suppress(BucketUnavailable):
        await call.backend.workspaces.remove(objective_id)


@router.post("/objectives/{objective_id}/launch", status_code=201, summary="Start a task for each of its agents")
async def launch_objective(call: SignedIn, objective_id: str, body: Launch | None = None) -> Launched:
    request, backend = launch_request(body or Launch()), call.backend

    def find(tx: Tx) -> tuple[Objective, int]:
        objective = objectives.get(tx, call.person, objective_id, Permission.CREATE)
        return objective, len(request.agent_ids or launches.agents_of(tx, objective)) or 1

    await call.answer_if_repeated()
    objective, count = await call.read(find)
    async with stocked(backend.database, backend.workspaces, objective, call.person.id, count) as stock:
        return await call.write(
            lambda tx: launched(call, tx, launches.launch(tx, call.person, find(tx)[0], request, stock))
        )


@router.get("/objectives/{objective_id}/tasks", summary="List the tasks that an objective launched, the newest first")
async def list_launched_tasks(call: SignedIn, objective_id: str, window: Paging) -> Items[Card]:
    def read(tx: Tx) -> Page[Card]:
        page = objectives.tasks_of(tx, call.person, objectives.get(tx, call.person, objective_id), window)
        return Page(cards_of(tx, call, page.items), page.next)

    return Items[Card].of(await call.read(read))
