"""The task workflow's activities. Their names are part of stored histories."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.machine import Machine
from activities.turn import run_turn
from domain.keys import task_key
from domain.steps import News, Step, TaskRef, TurnRef
from store import steps

HEARTBEAT_SECONDS = 1.0


class TaskActivities:
    def __init__(self, machine: Machine, on_abandoned: Callable[[int], None]) -> None:
        self._machine = machine
        self._on_abandoned = on_abandoned
        self._jobs: dict[object, asyncio.Task[None]] = {}

    @activity.defn
    async def advance(self, news: News) -> Step:
        return replace(await self._machine.database.write(steps.advance, news), machine=self._machine.task_queue)

    @activity.defn
    async def run_turn(self, ref: TurnRef) -> None:
        await self._join(ref, ref.task_id, lambda: run_turn(self._machine, ref))

    @activity.defn
    async def apply_control(self, ref: TaskRef) -> None:
        async def apply() -> None:
            await self._machine.apply_control(ref.task_id)

        await self._join(object(), ref.task_id, apply)

    @activity.defn
    async def remove_sandbox(self, ref: TaskRef) -> None:
        await self._join(("remove", ref), ref.task_id, lambda: self._machine.remove_sandbox(ref.task_id))

    @activity.defn
    async def erase_task(self, ref: TaskRef) -> None:
        await self._join(("erase", ref), ref.task_id, lambda: self._machine.erase(ref.task_id))

    async def close(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        await asyncio.gather(*self._jobs.values(), return_exceptions=True)

    async def _join(self, name: object, task_id: int, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """The work outlives the attempt, and the next attempt joins it: Temporal's own outage interrupts nothing."""
        if (job := self._jobs.get(name)) is None:
            with structlog.contextvars.bound_contextvars(task=task_key(task_id)):
                job = self._jobs[name] = asyncio.create_task(work())
            job.add_done_callback(lambda _: self._jobs.pop(name))
        try:
            while not (await asyncio.wait((job,), timeout=HEARTBEAT_SECONDS))[0]:
                activity.heartbeat()
        except asyncio.CancelledError:
            if not activity.is_worker_shutdown():
                self._on_abandoned(task_id)
            # The SDK would log a cancellation that no workflow asked for as a fault, with a traceback.
            raise ApplicationError("The next attempt takes over.", category=ApplicationErrorCategory.BENIGN) from None
        job.result()
