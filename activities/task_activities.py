"""The task workflow's activities. Their names are part of stored histories."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.inside.app_process import tend_app
from activities.inside.eviction import evict_editors
from activities.inside.saving import save_files
from activities.jobs import Jobs
from activities.machine import Machine
from activities.removal import remove_sandbox
from activities.staging import start_sandbox
from activities.turn import run_turn
from domain.keys import task_key
from domain.steps import News, Step, TaskRef, TurnRef
from store import briefs, steps, tending
from store.briefs import Brief
from store.database import Tx

T = TypeVar("T")


class Overseer(Protocol):
    """Finds out whether an operator has ended a task's workflow."""

    def suspect(self, task_id: int) -> None: ...

    async def check_replaced(self, task_id: int, run_id: str) -> None: ...


class TaskActivities:
    def __init__(self, machine: Machine, jobs: Jobs, overseer: Overseer) -> None:
        self._machine = machine
        self._overseer = overseer
        self._jobs = jobs

    @activity.defn
    async def advance(self, news: News) -> Step:
        run_id = activity.info().workflow_run_id or ""
        advanced = await self._machine.database.write(_advance, news, run_id, None)
        while isinstance(advanced, str):
            await self._overseer.check_replaced(news.task_id, advanced)
            advanced = await self._machine.database.write(_advance, news, run_id, advanced)
        step, brief = advanced
        if brief:
            # A head start of one round trip to Temporal. The activity that the workflow schedules next joins it.
            ref = TurnRef(news.task_id, brief.turn.number)
            self._jobs.begin(ref, lambda: run_turn(self._machine, ref, brief))
        return replace(step, machine=self._machine.task_queue)

    @activity.defn
    async def run_turn(self, ref: TurnRef) -> None:
        # Of two workers on one turn, only the one whose attempt Temporal still counts comes back for more.
        while not await self._join(ref, ref.task_id, lambda: run_turn(self._machine, ref)):
            pass

    @activity.defn
    async def apply_control(self, ref: TaskRef) -> None:
        await self._join(object(), ref.task_id, lambda: self._machine.apply_control(ref.task_id))

    @activity.defn
    async def start_sandbox(self, ref: TaskRef) -> None:
        await self._join(("start", ref), ref.task_id, lambda: start_sandbox(self._machine, ref.task_id))

    @activity.defn
    async def tend_app(self, ref: TaskRef) -> None:
        await self._join(("app", ref), ref.task_id, lambda: tend_app(self._machine, ref.task_id))

    @activity.defn
    async def evict_editors(self, ref: TaskRef) -> None:
        await self._join(("evict", ref), ref.task_id, lambda: evict_editors(self._machine, ref.task_id))

    @activity.defn
    async def save_files(self, ref: TaskRef) -> None:
        await self._join(("save", ref), ref.task_id, lambda: save_files(self._machine, ref.task_id))

    @activity.defn
    async def remove_sandbox(self, ref: TaskRef) -> None:
        await self._join(("remove", ref), ref.task_id, lambda: remove_sandbox(self._machine, ref.task_id))

    @activity.defn
    async def erase_task(self, ref: TaskRef) -> None:
        await self._join(("erase", ref), ref.task_id, lambda: self._machine.erase(ref.task_id))

    async def _join(self, name: object, task_id: int, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        try:
            with structlog.contextvars.bound_contextvars(task=task_key(task_id)):
                return await self._jobs.join(name, work)
        except asyncio.CancelledError:
            if not activity.is_worker_shutdown():
                self._overseer.suspect(task_id)
            # The SDK would log a cancellation that no workflow asked for as a fault, with a traceback.
            raise ApplicationError("The next attempt takes over.", category=ApplicationErrorCategory.BENIGN) from None


def _advance(tx: Tx, news: News, run_id: str, checked_run: str | None) -> tuple[Step, Brief | None] | str:
    """The next step and the brief of a turn that it has just opened, or else an earlier run to ask Temporal about."""
    if (earlier := tending.replaced_run(tx, news.task_id, run_id)) and earlier != checked_run:
        return earlier
    step = steps.advance(tx, news, run_id)
    return step, None if step.turn is None else briefs.load_if_new(tx, news.task_id, step.turn)
