"""The machines that run sandboxes."""

from collections.abc import Callable
from datetime import datetime

from fastapi import APIRouter
from pydantic import ConfigDict, Field

from api.calls import Call, MayAdminister, Paging
from api.schemas.common import Body, Items, View
from domain.workers import WorkerState
from store import workers
from store.database import Tx
from store.placement import Fleet
from store.rows import page_of_list
from store.tables import Worker

router = APIRouter(prefix="/workers", tags=["workers"])


class WorkerView(View):
    id: str
    name: str
    state: WorkerState
    draining: bool
    capacity: int = Field(description="How many turns it takes at once.")
    turns: int
    sandboxes: int = Field(description="A drained worker with none may be turned off.")
    url: str | None
    seen_at: datetime = Field(description="Its last check-in. On one machine, a worker checks in only as it starts.")


class Draining(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"now": True}]})

    now: bool = Field(False, description="End the turns that can be taken up elsewhere, instead of waiting for them.")


@router.get("", summary="List the workers")
async def list_workers(call: MayAdminister, window: Paging) -> Items[WorkerView]:
    return Items[WorkerView].of(page_of_list(await call.read(_views), window))


@router.post("/{worker_id}/drain", status_code=202, summary="Move a worker's tasks to the others, and give it no more")
async def drain_worker(call: MayAdminister, worker_id: str, body: Draining | None = None) -> WorkerView:
    return await _change(call, worker_id, lambda tx, worker: workers.drain(tx, worker, now=bool(body and body.now)))


@router.post("/{worker_id}/enable", summary="Let a drained worker take tasks again")
async def enable_worker(call: MayAdminister, worker_id: str) -> WorkerView:
    return await _change(call, worker_id, workers.enable)


@router.post("/{worker_id}/forget", summary="Confirm that a worker's machine is off, and move its tasks")
async def forget_worker(call: MayAdminister, worker_id: str) -> WorkerView:
    """They go on from their last checkpoints. If the machine is only cut off, each then has two live agents."""
    return await _change(call, worker_id, workers.forget)


async def _change(call: Call, worker_id: str, operation: Callable[[Tx, Worker], None]) -> WorkerView:
    def change(tx: Tx) -> WorkerView:
        operation(tx, workers.get(tx, worker_id))
        return next(view for view in _views(tx) if view.id == worker_id)

    return await call.write(change)


def _views(tx: Tx) -> list[WorkerView]:
    fleet, sandboxes = Fleet(tx), workers.sandbox_counts(tx)
    return [
        WorkerView.of(worker, state=worker.state, turns=fleet.turns[worker.id], sandboxes=sandboxes.get(worker.id, 0))
        for worker in fleet.workers
    ]
