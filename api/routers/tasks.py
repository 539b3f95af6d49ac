from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from activities.sandbox.base import holds_workspace
from activities.workspace.unsaved import fresh_checkpoint
from api.calls import Call, IfMatch, MayChange, MayDelete, MayView, Paging, SignedIn, SignedInReader, plain_page, tagged
from api.cards import listed_cards, veil
from api.relay import at_its_sandbox
from api.schemas.common import Id, Items
from api.schemas.lineage import lineage_fields
from api.schemas.personal import ListedCard
from api.schemas.tasks import NewTask, RunView, TaskEdit, TaskView, as_columns, card_fields
from domain import actions
from domain.access import Permission, Person, in_order
from domain.errors import Conflict, Invalid
from domain.keys import task_key, task_number
from domain.landing import LandingStatus
from domain.projects import Priority
from domain.providers import TRAITS
from domain.sharing import movable_to
from domain.status import Column, State
from domain.workspace import Base
from store import access, board, inbox, landings, placement, projects, runs, tasks, upkeep
from store.database import Tx
from store.rows import Page, find
from store.tables import Agent, Project, Result, Task, User
from workflows.conventions import task_workflow_id

router = APIRouter(prefix="/tasks", tags=["tasks"])


def task_view(call: Call, tx: Tx, task: Task) -> TaskView:
    result = tx.get(Result, task.id) if task.checkpoint else None
    agent = tx.get(Agent, task.agent_id) if task.agent_id else None
    ui = call.backend.temporal_ui
    workflow = f"{ui}/namespaces/{tx.settings.temporal_namespace}/workflows/{quote(task_workflow_id(task.id), safe='')}"
    held = access.permissions_on(tx, call.person, task)
    refusals = actions.refusals(
        task.status, task.landing, changed=landings.has_work(task, result), has_run=task.turns > 0
    )
    parent = access.among(tx, call.person, [task.parent_id] if task.parent_id else [])
    return TaskView.of(
        task,
        **veil(tx, call.person, [card_fields(task)])[0],
        **lineage_fields(tx, call.person, task),
        owner=call.person.name if task.owner_id == call.person.id else tx.get_one(User, task.owner_id).name,
        allowed=in_order(held),
        movable_to=movable_to(held, task.column),
        actions=actions.for_caller(refusals, held),
        parent=next(map(task_key, parent), None),
        landing=_landing(call, tx, task),
        bases=_bases(call, tx, task),
        permissions=agent.permissions if agent else None,
        redirect=TRAITS[agent.provider].redirect if agent else None,
        depends_on=[*map(task_key, access.among(tx, call.person, task.prerequisite_ids))],
        question=task.question if task.status.asking else None,
        ready_to_land=inbox.is_ready_to_land(tx, task),
        worker=worker.name if (worker := placement.worker_of(tx, task)) else None,
        sandbox_life=upkeep.life(tx, task),
        last_seq=task.events,
        queue_held=task.status.queue_held,
        metadata=task.details,
        summary=result.summary if result else None,
        commit_message=result.commit_message if result else None,
        workflow_url=workflow if ui and task.commands and call.person.administrator else None,
    )


def _landing(call: Call, tx: Tx, task: Task) -> LandingStatus | None:
    landing = task.landing
    return (
        replace(landing, reason=access.veiled(tx, call.person, landing.reason))
        if landing and landing.reason
        else landing
    )


def _bases(call: Call, tx: Tx, task: Task) -> list[Base] | None:
    """Without the layers of prerequisites that the caller may not see."""
    beneath = {task_number(layer.task) for base in task.bases or () for layer in base.layers}
    if not (hidden := {*map(task_key, access.hidden_among(tx, call.person, beneath))}):
        return task.bases
    return [
        replace(base, layers=tuple(each for each in base.layers if each.task not in hidden))
        for base in task.bases or ()
    ]


@router.post("", status_code=201, summary="Create a task, and perhaps start it")
async def create_task(call: SignedIn, body: NewTask) -> TaskView:
    await verify_branches(call, body.project_id, body.base_branches)
    fields = as_columns(body.everything("start", "attachment_ids"))
    return await call.write(
        lambda tx: task_view(call, tx, tasks.create(tx, call.person, fields, body.attachment_ids, start=body.start))
    )


@router.get("", summary="List, filter and search tasks", response_model=Items[ListedCard])
async def list_tasks(
    reader: SignedInReader,
    window: Paging,
    project_id: Id | None = None,
    agent_id: Id | None = None,
    column: Column | None = None,
    state: State | None = None,
    priority: Priority | None = None,
    parent: Id | None = None,
    q: Annotated[str | None, Query(max_length=500, description="Part of a title, or a key.")] = None,
    order: board.Order = board.Order.BOARD,
    view: Annotated[board.View, Query(description="`awake` leaves out what you have snoozed.")] = board.View.AWAKE,
) -> Response:
    wanted = board.Filter(project_id, agent_id, column, state, priority, task_number(parent) if parent else None)

    def read(tx: Tx, person: Person) -> Page[dict[str, Any]]:
        if wanted.parent_id and access.hidden_among(tx, person, [wanted.parent_id]):
            return Page([], None)
        page = board.cards(tx, person, wanted, q, order, window, view)
        return Page(listed_cards(tx, person, page.items), page.next)

    return plain_page(await reader.read(read))


@router.get("/{key}", summary="Read a task")
async def get_task(call: MayView, key: str, response: Response) -> TaskView:
    return tagged(response, await call.read(lambda tx: task_view(call, tx, tasks.get(tx, key))))


@router.patch("/{key}", summary="Edit a task or move its card")
async def edit_task(call: MayChange, key: str, body: TaskEdit, version: IfMatch, response: Response) -> TaskView:
    """Moving a card into In progress starts the task, and moving it out stops it."""
    if body.base_branches:
        await verify_branches(call, await call.read(lambda tx: tasks.get(tx, key).project_id), body.base_branches)

    def edit(tx: Tx) -> TaskView:
        task = tasks.get(tx, key)
        tasks.edit(tx, call.person, task, as_columns(body.given()), version)
        return task_view(call, tx, task)

    return tagged(response, await call.write(edit))


@router.delete("/{key}", status_code=204, summary="Stop a task's agent and delete the task")
async def delete_task(
    call: MayDelete,
    key: str,
    version: IfMatch,
    force: Annotated[bool, Query(description="Delete it although it has work that is not landed.")] = False,
) -> None:
    unsaved = 0 if force else await changed_on_disk(call, await call.read(lambda tx: tasks.get(tx, key)))
    await call.write(lambda tx: tasks.delete(tx, call.person, tasks.get(tx, key), version, unsaved, force=force))


@router.get("/{key}/runs", summary="List a task's runs, with their tokens and cost")
async def list_runs(call: MayView, key: str, window: Paging) -> Items[RunView]:
    def read(tx: Tx) -> Page[RunView]:
        seconds = runs.seconds_in_turns(tx, task := tasks.get(tx, key))
        return runs.page(tx, task, window).map(lambda run: RunView.of(run, seconds=round(seconds[run.id], 1)))

    return Items[RunView].of(await call.read(read))


async def verify_branches(call: Call, project_id: str, branches: Mapping[str, str]) -> None:
    if branches:
        await call.read(lambda tx: access.require_in(tx, call.person, Permission.VIEW, project_id))
        await call.answer_if_repeated()
        project = await call.read(lambda tx: find(tx, Project, project_id, Invalid))
        for repository in projects.repositories_for(project, branches):
            await call.backend.workspaces.verify(repository)


async def changed_on_disk(call: Call, task: Task) -> int:
    """While an agent or a person works there, the stored changes are behind, so the workspace itself is asked."""
    folder = call.backend.database.home.sandboxes / task.key
    in_use = task.status.turn_open or upkeep.is_started(task) or task.edited_at
    if not in_use or task.bases is None:
        return 0
    await at_its_sandbox(call, task.key, if_reachable=True)
    database = call.backend.database
    if database.settings.many_machines and task.worker_id not in (None, database.home.worker):
        raise Conflict(
            f"The sandbox of {task.key} is in use on another machine, and could not be checked for work that is not "
            "landed. Stop it first, or delete with force=true."
        )
    if not holds_workspace(folder):
        return 0
    so_far = await fresh_checkpoint(call.backend.workspaces, task.key, folder, task.bases, task.checkpoint)
    return 0 if so_far.id == task.landed_checkpoint else len(so_far.changes)
