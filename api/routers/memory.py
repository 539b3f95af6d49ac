from typing import Annotated

from fastapi import APIRouter, Path, Query

from api.calls import MayView, Paging, SignedIn
from api.schemas.common import Items
from api.schemas.team import MemoryView
from domain.keys import task_key
from domain.memory import DecisionState, MemoryKind
from store import memory
from store.database import Tx
from store.rows import find, page_by_offset
from store.tables import Memory, Project

router = APIRouter(tags=["memory"])

MemoryId = Annotated[int, Path(ge=1, lt=2**63)]


def memory_view(entry: Memory) -> MemoryView:
    return MemoryView.of(entry, task=task_key(entry.task_id) if entry.task_id else None)


@router.get("/projects/{project_id}/memory", summary="List or search a project's summaries, review notes and decisions")
async def search_memory(
    call: MayView,
    project_id: str,
    window: Paging,
    q: Annotated[
        str | None, Query(max_length=2000, description="Any of these words; the best match comes first.")
    ] = None,
    kind: MemoryKind | None = None,
    state: DecisionState | None = None,
) -> Items[MemoryView]:
    def read(tx: Tx) -> Items[MemoryView]:
        find(tx, Project, project_id)
        page = page_by_offset(
            lambda offset, limit: memory.search(
                tx, project_id, memory.seen(tx, call.person), q, offset, limit, kind, state
            ),
            window,
        )
        return Items[MemoryView].of(page.map(memory_view))

    return await call.read(read)


@router.post("/memory/{memory_id}/accept", summary="Accept a decision, so that later tasks are told of it")
async def accept_decision(call: SignedIn, memory_id: MemoryId) -> MemoryView:
    return await call.write(lambda tx: memory_view(memory.decide(tx, call.person, memory_id, DecisionState.ACCEPTED)))


@router.post("/memory/{memory_id}/reject", summary="Reject a decision")
async def reject_decision(call: SignedIn, memory_id: MemoryId) -> MemoryView:
    return await call.write(lambda tx: memory_view(memory.decide(tx, call.person, memory_id, DecisionState.REJECTED)))


@router.delete("/memory/{memory_id}", status_code=204, summary="Forget an entry")
async def forget_entry(call: SignedIn, memory_id: MemoryId) -> None:
    await call.write(lambda tx: memory.forget(tx, call.person, memory_id))
