"""Sandboxes between turns, and the disk that they take."""

import asyncio
import shutil
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from activities import storage as disk
from activities.readiness import caches
from activities.storage import DiskUse
from api.calls import MayAdminister, MayDelete, MayExecute
from api.canvass import Unasked, ask_other_workers, is_canvassed
from api.routers.controls import control
from api.schemas.common import Body, View
from api.schemas.tasks import TaskView
from domain.upkeep import SandboxLife
from store import storage, upkeep
from store.database import Tx

router = APIRouter(tags=["sandboxes and storage"])

_UNASKED = "The workers that could not be asked, and are left out."


class SandboxUse(View):
    task: str
    title: str
    project_id: str
    bytes: int
    idle_since: datetime | None
    life: SandboxLife
    stays: str | None = Field(description="Why a general clean-up passes it over.")


class MachineUse(View):
    worker: str | None = Field(description="Null for an API's own home, and on one machine.")
    total_bytes: int
    disk_free_bytes: int


class StorageView(View):
    """The sizes are sums over the machines."""

    use: DiskUse
    total_bytes: int
    freeable_bytes: int = Field(description="The most that a clean-up would free.")
    disk_free_bytes: int = Field(description="On the fullest machine.")
    sandboxes: list[SandboxUse] = Field(description="The largest first.")
    machines: list[MachineUse]
    unasked: list[Unasked] = Field(description=_UNASKED)


class CleanUp(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"idle_seconds": 86400}]})

    idle_seconds: float = Field(0, ge=0, description="Only sandboxes that have been idle for this long.")


class CleanUpView(View):
    removing: list[str] = Field(description="The keys of the tasks whose sandboxes are being removed.")
    leftover_bytes: int = Field(description="What has been freed beside them.")
    unasked: list[Unasked] = Field(description=_UNASKED)


class FreedView(View):
    bytes: int
    unasked: list[Unasked] = Field(description=_UNASKED)


@router.post("/tasks/{key}/sandbox/start", status_code=202, summary="Make a task's sandbox ready, with no agent")
async def start_sandbox(call: MayExecute, key: str) -> TaskView:
    """One that was removed is rebuilt from the checkpoint. Asked of one that is ready, it restarts the idle time."""
    return await control(call, key, upkeep.start)


@router.post("/tasks/{key}/sandbox/stop", status_code=202, summary="End every process in an idle sandbox")
async def stop_sandbox(call: MayExecute, key: str) -> TaskView:
    return await control(call, key, upkeep.stop)


@router.delete("/tasks/{key}/sandbox", status_code=202, summary="Checkpoint a task's sandbox, and remove it")
async def remove_sandbox(
    call: MayDelete,
    key: str,
    force: Annotated[bool, Query(description="Delete also what no checkpoint can hold.")] = False,
) -> TaskView:
    """The task's `sandbox_life.state` ends as `removed`, or as `kept` with a note of what could not be saved."""
    return await control(call, key, lambda tx, task, actor: upkeep.remove(tx, task, actor, force=force))


@router.get("/storage", summary="Measure what the service keeps on disk")
async def get_storage(call: MayAdminister) -> StorageView:
    database, others = call.backend.database, await ask_other_workers(call, StorageView)
    use, sizes = await disk.survey(database, call.backend.workspaces)
    tenants = await call.read(lambda tx: storage.tenants(tx, sizes))
    sandboxes = [
        SandboxUse.of(each.task, task=each.task.key, bytes=sizes[each.task.id], life=each.life, stays=each.stays)
        for each in tenants
    ]
    free = shutil.disk_usage(database.home.root).free
    machines = [MachineUse(worker=others.own, total_bytes=sum(vars(use).values()), disk_free_bytes=free)]
    for theirs in others.answers:
        use += theirs.use
        sandboxes += theirs.sandboxes
        machines += theirs.machines
    idle = sum(each.bytes for each in sandboxes if not each.stays)
    return StorageView(
        use=use,
        total_bytes=sum(vars(use).values()),
        freeable_bytes=use.leftovers + use.setups + use.images + idle,
        disk_free_bytes=min(each.disk_free_bytes for each in machines),
        sandboxes=sorted(sandboxes, key=lambda each: -each.bytes),
        machines=machines,
        unasked=others.unasked,
    )


@router.post("/storage/gc", status_code=202, summary="Remove idle sandboxes, caches, and whatever belongs to nothing")
async def collect_garbage(call: MayAdminister, body: CleanUp | None = None) -> CleanUpView:
    database, idle_seconds = call.backend.database, (body or CleanUp()).idle_seconds
    others = await ask_other_workers(call, CleanUpView)
    freed = await disk.sweep(database, call.backend.workspaces, bucket_too=not is_canvassed(call))
    freed += await caches.free(database, idle_seconds) + sum(each.leftover_bytes for each in others.answers)
    elsewhere = [key for each in others.answers for key in each.removing]
    folders = await asyncio.to_thread(disk.sandbox_folders, database.home)

    def remove(tx: Tx) -> CleanUpView:
        here = storage.remove_idle(tx, folders, call.person.name, idle_seconds)
        return CleanUpView(removing=[*dict.fromkeys(here + elsewhere)], leftover_bytes=freed, unasked=others.unasked)

    return await call.write(remove)


@router.delete("/storage/caches", summary="Free the kept results of set-up, and built images that no sandbox uses")
async def free_caches(call: MayAdminister, idle_seconds: Annotated[float, Query(ge=0)] = 0) -> FreedView:
    others = await ask_other_workers(call, FreedView)
    freed = await caches.free(call.backend.database, idle_seconds)
    return FreedView(bytes=freed + sum(each.bytes for each in others.answers), unasked=others.unasked)
