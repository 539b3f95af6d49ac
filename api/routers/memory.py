from typing import Annotated

from fastapi import APIRouter, Path, Query

from api.calls import Call, MayCreate, MayView, Paging, SignedIn
from api.schemas.common import Id, Items
from api.schemas.team import MemoryView, NewDecision
from domain.keys import task_key
from domain.memory import DecisionState, MemoryKind, refusals
from store import memory
from store.database import Tx
from store.rows import find, page_by_offset
from store.tables import Memory, Project

router = APIRouter(tags=["memory"])

MemoryId = Annotated[int, Path(ge=1, lt=2**63)]
Words = Annotated[str | None, Query(max_length=2000, description="Any of these words; the best match comes first.")]


def memory_view(call: Call, tx: Tx, entry: Memory) -> MemoryView:
    actions = refusals(entry.kind, entry.state, memory.permissions_on(tx, call.person, entry))
    return MemoryView.of(entry, task=task_key(entry.task_id) if entry.task_id else None, actions=actions)


@router.get("/projects/{project_id}/memory", summary="List or search a project's summaries, review notes and decisions")
async def search_memory(
    call: MayView,
    project_id: str,
    window: Paging,
    q: Words = None,
    kind: MemoryKind | None = None,
    state: DecisionState | None = None,
) -> Items[MemoryView]:
    await call.read(lambda tx: find(tx, Project, project_id))
    return await search_all_memory(call, window, project_id, q, kind, state)


@router.get("/memory", summary="List or search the memory of all your projects")
async def search_all_memory(
    call: SignedIn,
    window: Paging,
    project_id: Id | None = None,
    q: Words = None,
    kind: MemoryKind | None = None,
    state: DecisionState | None = None,
) -> Items[MemoryView]:
    def read(tx: Tx) -> Items[MemoryView]:
        page = page_by_offset(
            lambda offset, limit: memory.search(
                tx, project_id, memory.seen(tx, call.person), q, offset, limit, kind, state
            ),
            window,
        )
        return Items[MemoryView].of(page.map(lambda entry: memory_view(call, tx, entry)))

    return await call.read(read)


@router.post("/projects/{project_id}/memory", status_code=201, summary="Add a decision, for the whole project")
async def add_decision(call: MayCreate, project_id: str, body: NewDecision) -> MemoryView:
    """It is accepted at once if you may accept decisions, and otherwise proposed."""
    return await call.write(
        lambda tx: memory_view(call, tx, memory.add_decision(tx, call.person, find(tx, Project, project_id), body.text))
    )


@router.post("/memory/{memory_id}/accept", summary="Accept a decision, so that later tasks are told of it")
async def accept_decision(call: SignedIn, memory_id: MemoryId) -> MemoryView:
    return await call.write(
        lambda tx: memory_view(call, tx, memory.decide(tx, call.person, memory_id, DecisionState.ACCEPTED))
    )


@router.post("/memory/{memory_id}/reject", summary="Reject a decision")
async def reject_decision(call: SignedIn, memory_id: MemoryId) -> MemoryView:
    return await call.write(
        lambda tx: memory_view(call, tx, memory.decide(tx, call.person, memory_id, DecisionState.REJECTED))
    )


@router.delete("/memory/{memory_id}", status_code=204, summary="Forget an entry")
async def forget_entry(call: SignedIn, memory_id: MemoryId) -> None:
    await call.write(lambda tx: memory.forget(tx, call.person, memory_id))
