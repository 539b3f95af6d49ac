"""Tells workflows of the commands that have been stored for them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial

import structlog
from temporalio.client import Client
from temporalio.common import SearchAttributeKey, SearchAttributePair, TypedSearchAttributes
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from domain.commands import Notice, Wakeup
from domain.errors import Unavailable
from domain.keys import task_key, task_queue
from domain.steps import TaskInput
from store import commands, errands, tracing
from store.database import Database, Tx
from store.doorbell import rung
from workflows import conventions
from workflows.task import TaskWorkflow

_CALLS_AT_ONCE, _DELAYED_CALLS_AT_ONCE = 16, 3
_CALL_TIMEOUT = timedelta(seconds=5)
_RETRY_SECONDS = 0.5

log = structlog.get_logger()


class Outbox:
    """Sending twice is harmless, so the quick path records nothing and the sweep makes up for whatever it missed."""

    def __init__(self, database: Database, client: Client) -> None:
        self._database = database
        self._start: Callable[..., Awaitable[object]] = partial(
            client.start_workflow,
            task_queue=task_queue(database.home.installation),
            task_timeout=conventions.WORKFLOW_TASK_TIMEOUT,
            rpc_timeout=_CALL_TIMEOUT,
        )
        self._failed = asyncio.Event()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._sweep())
            for _ in range(_CALLS_AT_ONCE):
                group.create_task(self._send_as_committed(self._database.notices))
            for _ in range(_DELAYED_CALLS_AT_ONCE):
                group.create_task(self._send_as_committed(self._database.delayed_notices))

    async def _send_as_committed(self, notices: asyncio.Queue[Notice | Wakeup]) -> None:
        while True:
            await self._send(await notices.get())

    async def _sweep(self) -> None:
        while True:
            try:
                accepted = []
                for notice in await self._database.read(_owed):
                    if not await self._send(notice):
                        break
                    if isinstance(notice, Notice):
                        accepted.append(notice)
                if accepted:
                    await self._database.write(commands.mark_signalled, accepted)
            except Unavailable as error:
                log.warning("the outbox waits", cause=str(error))
            if await rung(self._failed, self._database.settings.sweep_seconds):
                await asyncio.sleep(_RETRY_SECONDS)

    async def _send(self, notice: Notice | Wakeup) -> bool:
        try:
            with tracing.under(notice.trace):
                await (self._signal_task(notice) if isinstance(notice, Notice) else self._wake_errand(notice))
        except RPCError as error:
            task = task_key(notice.task_id) if notice.task_id else None
            log.warning("Temporal did not take a signal; it will be sent again", task=task, cause=error.message)
            self._failed.set()
            return False
        return True

    async def _signal_task(self, notice: Notice) -> None:
        key = task_key(notice.task_id)
        start = partial(
            self._start,
            TaskWorkflow.run,
            TaskInput(notice.task_id, self._database.settings.history_limit),
            id=conventions.task_workflow_id(notice.task_id),
            search_attributes=_attributes({conventions.PROJECT: notice.project_id, conventions.TASK: key}),
            static_summary=f"Task {key}",
        )
        if notice.number == 1:
            # An eager start saves a round trip, but cannot carry a signal.
            with suppress(WorkflowAlreadyStartedError):
                await start(request_eager_start=True)
                return
        await start(start_signal=notice.kind.value, start_signal_args=[notice.number])

    async def _wake_errand(self, wakeup: Wakeup) -> None:
        start = partial(
            self._start,
            wakeup.errand.value,
            wakeup.subject,
            id=f"{wakeup.errand}/{wakeup.subject}".removesuffix("/"),
            search_attributes=_attributes({conventions.TASK: task_key(wakeup.task_id)} if wakeup.task_id else {}),
        )
        if wakeup.delay:
            # No worker hears of it until the delay ends, or a signal-with-start cuts that short.
            with suppress(WorkflowAlreadyStartedError):
                await start(start_delay=wakeup.delay)
        else:
            await start(start_signal="changed")


def _owed(tx: Tx) -> list[Notice | Wakeup]:
    return [*commands.unheard(tx), *errands.unfinished(tx)]


def _attributes(values: Mapping[SearchAttributeKey[str], str]) -> TypedSearchAttributes:
    return TypedSearchAttributes([SearchAttributePair(key, value) for key, value in values.items()])
