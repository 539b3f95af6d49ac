"""Asks Temporal about each unfinished task.

Terminated means stop and hold, absent means rebuild, and unreachable means wait.
"""

import asyncio
import time
from collections.abc import Iterable
from datetime import timedelta

import structlog
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from activities import storage
from activities.readiness import caches
from domain.errors import Unavailable
from domain.keys import task_key
from store import attachments, deliveries, receipts, tending
from store.database import Database
from store.doorbell import rung
from workflows.conventions import task_workflow_id

_THOROUGH_SECONDS = 3600
_RETRY_SECONDS = 1
_CALL_TIMEOUT = timedelta(seconds=5)
_ALIVE = (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)
_BY_OPERATOR = {WorkflowExecutionStatus.TERMINATED: "terminated", WorkflowExecutionStatus.CANCELED: "cancelled"}

log = structlog.get_logger()


class Reconciler:
    def __init__(self, database: Database, client: Client) -> None:
        self._database = database
        self._client = client
        self._bell = asyncio.Event()
        self._suspects: set[int] = set()

    def suspect(self, task_id: int) -> None:
        """One of the task's activities was cancelled, perhaps because its workflow is gone."""
        self._suspects.add(task_id)
        self._bell.set()

    async def check_replaced(self, task_id: int, run_id: str) -> None:
        """A signal starts a new run in place of one that was terminated, which would hide that from the sweep."""
        await self._check_one(task_id, run_id)

    async def run(self) -> None:
        sweep_at = thorough_at = time.monotonic()
        while True:
            try:
                await self._check_suspects()
                if time.monotonic() >= sweep_at:
                    await self._check(await self._database.read(tending.unfinished))
                    sweep_at = time.monotonic() + self._database.settings.sweep_seconds
                if time.monotonic() >= thorough_at:
                    await self._tidy()
                    thorough_at = time.monotonic() + _THOROUGH_SECONDS
            except (RPCError, Unavailable, OSError) as error:
                log.warning("the reconciler waits", cause=str(error))
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                await rung(self._bell, sweep_at - time.monotonic())

    async def _tidy(self) -> None:
        await self._check(await self._database.read(tending.tended))
        await self._database.write(receipts.forget_old)
        await self._database.write(deliveries.forget_old)
        await self._database.write(attachments.collect_garbage, self._database.home)
        await storage.clear_debris(self._database.home)
        await caches.forget_deleted_projects(self._database)

    async def _check(self, task_ids: Iterable[int]) -> None:
        for task_id in task_ids:
            await self._check_suspects()
            await self._check_one(task_id)

    async def _check_suspects(self) -> None:
        while self._suspects:
            task_id = self._suspects.pop()
            try:
                await self._check_one(task_id)
            except Exception:
                self._suspects.add(task_id)
                raise

    async def _check_one(self, task_id: int, run_id: str | None = None) -> None:
        try:
            found = await self._client.get_workflow_handle(task_workflow_id(task_id), run_id=run_id).describe(
                rpc_timeout=_CALL_TIMEOUT
            )
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            found = None
        if found and found.status in _ALIVE:
            return
        if found and found.close_time and found.status in _BY_OPERATOR:
            log.warning("an operator ended the workflow", task=task_key(task_id))
            await self._database.write(tending.abandon, task_id, _BY_OPERATOR[found.status], found.close_time)
        elif run_id is None:
            await self._database.write(tending.rebuild, task_id)
