"""A workflow's id does not name its installation, so a namespace of an external Temporal serves only one."""

from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client, ScheduleActionStartWorkflow
from temporalio.service import RPCError, RPCStatusCode

from domain.errors import Conflict
from domain.keys import task_queue

_CALL_TIMEOUT = timedelta(seconds=5)
_OPEN = f"ExecutionStatus = 'Running' AND TaskQueue STARTS_WITH '{task_queue('')}'"


async def require_unshared(client: Client, installation: str) -> None:
    """Signals for this installation's tasks would go to the other's workflows, and never arrive."""
    # A start waits for Temporal elsewhere, and needs no right to list workflows.
    with suppress(RPCError):
        if other := await _workflow_off(client, task_queue(installation)):
            raise _taken(client, other)


async def require_vacant(client: Client, leaving: str | None) -> None:
    """Before a restore. What belongs to the installation `leaving` is about to be cleared."""
    its_queue = task_queue(leaving) if leaving else ""
    schedules = (name for name, queue in await _schedules(client) if queue != its_queue)
    if other := await _workflow_off(client, its_queue) or next(schedules, None):
        hint = "" if leaving else ", or give --retire-original if that is the backup's, and is off for good"
        raise _taken(client, other, hint)


async def clear(client: Client, installation: str) -> None:
    """Ends the workflows and Schedules of an installation that is off for good."""
    queue = task_queue(installation)
    for name, its_queue in await _schedules(client):
        if its_queue == queue:
            await client.get_schedule_handle(name).delete()
    for name in [each.id async for each in client.list_workflows(f"{_OPEN} AND TaskQueue = '{queue}'")]:
        try:
            await client.get_workflow_handle(name).terminate(reason="Its installation was replaced from a backup.")
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise


async def _schedules(client: Client) -> list[tuple[str, str]]:
    """Stoker's, each with its task queue."""
    found = []
    async for listed in await client.list_schedules():
        # The list lags behind a deletion.
        with suppress(RPCError):
            if listed.id.startswith("recurring/"):
                action = (await client.get_schedule_handle(listed.id).describe()).schedule.action
                found += [(listed.id, action.task_queue)] if isinstance(action, ScheduleActionStartWorkflow) else []
    return found


async def _workflow_off(client: Client, queue: str) -> str | None:
    others = client.list_workflows(f"{_OPEN} AND TaskQueue != '{queue}'", limit=1, rpc_timeout=_CALL_TIMEOUT)
    return next(iter([each.id async for each in others]), None)


def _taken(client: Client, other: str, hint: str = "") -> Conflict:
    return Conflict(
        f"The Temporal namespace {client.namespace} serves another installation: it has {other}. "
        f"Name a namespace of its own in STOKER_TEMPORAL_NAMESPACE{hint}."
    )
