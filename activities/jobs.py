"""Work that outlives the activity attempt that began it, so that an outage of Temporal interrupts nothing."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import structlog
from temporalio import activity

from domain.errors import Elsewhere

T = TypeVar("T")

HEARTBEAT_SECONDS = 1.0
_RESULT_SECONDS = 5

log = structlog.get_logger()


class Jobs:
    def __init__(self) -> None:
        self._running: dict[object, asyncio.Task[Any]] = {}

    def begin(self, name: object, work: Callable[[], Coroutine[Any, Any, T]]) -> "asyncio.Task[T]":
        """Does nothing if the work is under way. Its result waits a while for an attempt to collect it."""
        if (job := self._running.get(name)) is None:
            job = self._running[name] = asyncio.create_task(work())
            job.add_done_callback(lambda _: job.get_loop().call_later(_RESULT_SECONDS, self._give_up, name, job))
        return job

    async def join(self, name: object, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Begin the work unless it has been begun, and heartbeat until it ends."""
        job = self.begin(name, work)
        while not (await asyncio.wait((job,), timeout=HEARTBEAT_SECONDS))[0]:
            activity.heartbeat()
        self._forget(name, job)
        return job.result()

    async def cancel(self, task_id: int | None = None) -> None:
        """The work on one task's sandbox, or else all work."""
        names = [name for name in self._running if task_id is None or getattr(name, "task_id", None) == task_id]
        jobs = [self._running.pop(name) for name in names]
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)

    def _give_up(self, name: object, job: "asyncio.Task[Any]") -> None:
        error = None if job.cancelled() else job.exception()
        if error and self._running.get(name) is job and not isinstance(error, Elsewhere):
            log.warning("work failed while no attempt followed it", exc_info=error)
        self._forget(name, job)

    def _forget(self, name: object, job: "asyncio.Task[Any]") -> None:
        if self._running.get(name) is job:
            del self._running[name]
