"""What the record says of the folders in the home."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlmodel import col, select

from domain.keys import task_key
from domain.upkeep import SandboxLife, SandboxState
from store import upkeep
from store.database import Tx
from store.tables import Objective, Task

_AT_ONCE = 500


@dataclass(frozen=True)
class Tenant:
    task: Task
    life: SandboxLife
    # Why a general clean-up passes it over.
    stays: str | None


def tenants(tx: Tx, task_ids: Collection[int]) -> list[Tenant]:
    ids = sorted(task_ids)
    batches = (ids[first : first + _AT_ONCE] for first in range(0, len(ids), _AT_ONCE))
    found = (task for batch in batches for task in tx.exec(select(Task).where(col(Task.id).in_(batch))).all())
    return [_tenant(tx, task) for task in found if not task.deleted_at]


def owners(tx: Tx) -> set[str]:
    """The names of everything that may have a folder: tasks and objectives."""
    return {*map(task_key, tx.exec(select(Task.id))), *tx.exec(select(Objective.id))}


def remove_idle(tx: Tx, task_ids: Collection[int], actor: str, idle_seconds: float) -> list[str]:
    """Returns the keys of the tasks whose sandboxes are now to be removed."""
    chosen = [
        each.task
        for each in tenants(tx, task_ids)
        if not each.stays and (tx.now - (each.task.idle_since or each.task.created_at)).total_seconds() >= idle_seconds
    ]
    for task in chosen:
        if not upkeep.of(task).wish:
            upkeep.remove(tx, task, actor)
    return [task.key for task in chosen]


def _tenant(tx: Tx, task: Task) -> Tenant:
    life = upkeep.life(tx, task)
    stays = upkeep.why_it_stays(tx, task)
    if not task.is_work:
        stays = "It goes by itself once the lead has answered."
    elif not stays and (upkeep.is_started(task) or life.state is SandboxState.STARTING):
        stays = "Its sandbox was started for someone, and may be in use."
    return Tenant(task, life, stays)
