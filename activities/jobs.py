"""Work that outlives the activity attempt that began it, so that an outage of Temporal interrupts nothing."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from temporalio import activity

T = TypeVar("T")

HEARTBEAT_SECONDS = 1.0


class Jobs:
    def __init__(self) -> None:
        self._running: dict[object, asyncio.Task[Any]] = {}

    async def join(self, name: object, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Begin the work unless an earlier attempt has, and heartbeat until it ends."""
        if (job := self._running.get(name)) is None:
            job = self._running[name] = asyncio.create_task(work())
            job.add_done_callback(lambda _: self._running.pop(name))
        while not (await asyncio.wait((job,), timeout=HEARTBEAT_SECONDS))[0]:
            activity.heartbeat()
        result: T = job.result()
        return result

    async def close(self) -> None:
        for job in self._running.values():
            job.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)
