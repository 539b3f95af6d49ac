"""Tells workflows of the commands that have been stored for them."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from functools import partial

import structlog
from temporalio.client import Client
from temporalio.common import SearchAttributePair, TypedSearchAttributes
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from domain.commands import Notice
from domain.errors import Unavailable
from domain.keys import task_key, task_queue
from domain.steps import TaskInput
from store import commands
from store.database import Database
from store.doorbell import rung
from workflows import conventions
from workflows.task import TaskWorkflow

_CALLS_AT_ONCE = 16
_CALL_TIMEOUT = timedelta(seconds=5)
_RETRY_SECONDS = 0.5

log = structlog.get_logger()


class Outbox:
    """Sending twice is harmless, so the quick path records nothing and the sweep makes up for whatever it missed."""

    def __init__(self, database: Database, client: Client) -> None:
        self._database = database
        self._client = client
        self._failed = asyncio.Event()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._sweep())
            for _ in range(_CALLS_AT_ONCE):
                group.create_task(self._send_as_committed())

    async def _send_as_committed(self) -> None:
        while True:
            await self._send(await self._database.notices.get())

    async def _sweep(self) -> None:
        while True:
            try:
                accepted = []
                for notice in await self._database.read(commands.unheard):
                    if not await self._send(notice):
                        break
                    accepted.append(notice)
                if accepted:
                    await self._database.write(commands.mark_signalled, accepted)
            except Unavailable as error:
                log.warning("the outbox waits", cause=str(error))
            if await rung(self._failed, self._database.settings.sweep_seconds):
                await asyncio.sleep(_RETRY_SECONDS)

    async def _send(self, notice: Notice) -> bool:
        key = task_key(notice.task_id)
        attributes = [
            SearchAttributePair(conventions.PROJECT, notice.project_id),
            SearchAttributePair(conventions.TASK, key),
        ]
        start = partial(
            self._client.start_workflow,
            TaskWorkflow.run,
            TaskInput(notice.task_id, self._database.settings.history_limit),
            id=conventions.task_workflow_id(notice.task_id),
            task_queue=task_queue(self._database.home.installation),
            task_timeout=conventions.WORKFLOW_TASK_TIMEOUT,
            search_attributes=TypedSearchAttributes(attributes),
            static_summary=f"Task {key}",
            rpc_timeout=_CALL_TIMEOUT,
        )
        try:
            if notice.number == 1:
                # An eager start saves a round trip, but cannot carry a signal.
                with suppress(WorkflowAlreadyStartedError):
                    await start(request_eager_start=True)
                    return True
            await start(start_signal=notice.kind.value, start_signal_args=[notice.number])
        except RPCError as error:
            log.warning("Temporal did not take a signal; it will be sent again", task=key, cause=error.message)
            self._failed.set()
            return False
        return True
