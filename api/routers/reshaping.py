"""Forks, rewinds and resubmissions of a task."""

from collections.abc import Callable, Sequence

from fastapi import APIRouter

from activities import forking, rewinding
from activities.beginnings import reserved, stocked
from api.calls import Call, MayCreate, MayExecute, MayView, Paging
from api.cards import listed_cards
from api.relay import at_its_sandbox
from api.routers.tasks import task_view
from api.schemas.common import Items
from api.schemas.reshaping import (
    HandoffView,
    Launch,
    Launched,
    NewFork,
    NewRewind,
    Resubmission,
    RewindView,
    TurnView,
    Undo,
)
from api.schemas.tasks import Card, TaskView
from domain.errors import NotFound
from domain.events import fit_to_show
from domain.limits import MAX_UPDATE_CHARS, cut
from domain.redaction import Redactor
from store import forks, handoffs, launches, rewinds, tasks
from store.board import CardRow
from store.database import Tx
from store.rows import Page
from store.secrets import Keyring
from store.tables import Objective, Rewind, Task, Turn

router = APIRouter(prefix="/tasks/{key}", tags=["forks, rewinds and resubmissions"])


@router.post("/fork", status_code=201, summary="Make an independent task of a finished one's files and conversation")
async def fork_task(call: MayCreate, key: str, body: NewFork | None = None) -> TaskView:
    """The fork is `staged`, and goes on with a follow-up. Its `fork` says whether a compact handoff could be had."""
    asked, database, workspaces = body or NewFork(), call.backend.database, call.backend.workspaces
    await call.answer_if_repeated()
    await at_its_sandbox(call, key, if_reachable=True)
    plan = await call.read(lambda tx: forks.plan(tx, call.person, tasks.get(tx, key), asked.turn, asked.context))
    choices = asked.given("turn", "context")
    async with reserved(database, workspaces, plan.source.project_id, call.person.id) as task_id:
        files = await forking.copy_files(database, workspaces, plan, task_id, asked.context)
        return await call.write(
            lambda tx: task_view(call, tx, forks.create(tx, call.person, plan, task_id, files, asked.context, choices))
        )


@router.get("/forks", summary="List the tasks that were forked from a task")
async def list_forks(call: MayView, key: str, window: Paging) -> Items[Card]:
    def read(tx: Tx) -> Page[Card]:
        page = forks.of_task(tx, call.person, tasks.get(tx, key), window)
        return Page(cards_of(tx, call, page.items), page.next)

    return Items[Card].of(await call.read(read))


@router.get("/handoff", summary="Read the handoff that a compact fork's agent is given")
async def get_handoff(call: MayView, key: str) -> HandoffView:
    if (text := await call.read(lambda tx: handoffs.text_of(tx, tasks.get(tx, key)))) is None:
        raise NotFound("The task has no handoff. Only a compact fork has one, once it is written.")
    return HandoffView(text=text)


@router.get("/turns", summary="List a task's turns, which are the points to rewind to or fork at")
async def list_turns(call: MayView, key: str, window: Paging) -> Items[TurnView]:
    def read(tx: Tx) -> Page[TurnView]:
        task = tasks.get(tx, key)
        redactor = Keyring(tx, task).redactor
        return rewinds.all_turns(tx, task, window).map(lambda turn: _turn_view(task, turn, redactor))

    return Items[TurnView].of(await call.read(read))


@router.post("/rewind", summary="Take the conversation, and perhaps the files, back to the end of a turn")
async def rewind_task(call: MayExecute, key: str, body: NewRewind) -> TaskView:
    """Later turns stay on record, and one of them can be rewound to as well."""
    return await _rewind(
        call, lambda tx: rewinds.plan(tx, tasks.get(tx, key), body.turn, files=body.files, reason=body.reason or None)
    )


@router.post("/rewind/undo", summary="Put a task back as it stood just before a rewind")
async def undo_rewind(call: MayExecute, key: str, body: Undo | None = None) -> TaskView:
    return await _rewind(call, lambda tx: rewinds.plan_undo(tx, tasks.get(tx, key), body.rewind if body else None))


@router.get("/rewinds", summary="List a task's rewinds")
async def list_rewinds(call: MayView, key: str, window: Paging) -> Items[RewindView]:
    page = await call.read(lambda tx: rewinds.history(tx, tasks.get(tx, key), window))
    return Items[RewindView].of(page.map(_rewind_view))


@router.post("/resubmit", status_code=201, summary="Start fresh attempts with a task's set-up, one for each agent")
async def resubmit_task(call: MayCreate, key: str, body: Resubmission | None = None) -> Launched:
    asked, backend = body or Resubmission(), call.backend
    await call.answer_if_repeated()
    objective = await call.read(lambda tx: tx.get(Objective, tasks.get(tx, key).objective_id))
    async with stocked(
        backend.database, backend.workspaces, objective, call.person.id, len(asked.agent_ids) or 1
    ) as stock:

        def resubmit(tx: Tx) -> Launched:
            source, request = tasks.get(tx, key), launch_request(asked)
            made = launches.resubmit(tx, call.person, source, request, stock, as_variant=asked.as_variant)
            return launched(call, tx, made)

        return await call.write(resubmit)


def launch_request(body: Launch) -> launches.Request:
    changes = body.given("agent_ids", "attachment_ids", "start", "as_variant")
    return launches.Request(body.agent_ids, changes, body.attachment_ids, body.start)


def launched(call: Call, tx: Tx, made: Sequence[Task]) -> Launched:
    return Launched(tasks=[task_view(call, tx, task) for task in made], group_id=made[0].group_id)


def cards_of(tx: Tx, call: Call, found: Sequence[Task]) -> list[Card]:
    rows = [CardRow._make(getattr(task, name, None) for name in CardRow._fields) for task in found]
    return [Card(**card) for card in listed_cards(tx, call.person, rows)]


async def _rewind(call: Call, planning: Callable[[Tx], rewinds.Plan]) -> TaskView:
    await call.answer_if_repeated()
    plan, workspaces = await call.read(planning), call.backend.workspaces
    if plan.target.bases is not None:
        await at_its_sandbox(call, plan.task.key)
    folder = call.backend.database.home.sandboxes / plan.task.key
    swap = await rewinding.prepare_swap(workspaces, folder, plan)
    view = await call.write(lambda tx: task_view(call, tx, rewinds.carry_out(tx, call.person.name, plan, swap)))
    if swap:
        await rewinding.finish_swap(workspaces, folder, plan.task.key, swap)
    return view


def _turn_view(task: Task, turn: Turn, redactor: Redactor) -> TurnView:
    return TurnView.of(
        turn,
        follows=turn.follows if turn.follows >= 0 else None,
        inherited=task.forking is not None and turn.number <= task.forking.turn,
        prompt=fit_to_show(turn.prompt, redactor, MAX_UPDATE_CHARS),
        reply=cut(turn.outcome.text, MAX_UPDATE_CHARS) if turn.outcome else None,
        ending=turn.outcome.ending if turn.outcome else None,
        has_files=turn.bases is not None,
    )


def _rewind_view(rewind: Rewind) -> RewindView:
    return RewindView.of(rewind, by=rewind.actor, from_turn=rewind.before.turn)
