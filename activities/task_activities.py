"""The task workflow's activities. Their names are part of stored histories."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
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
from domain.errors import Elsewhere
from domain.keys import task_key
from domain.steps import ELSEWHERE, News, Step, TaskRef, TurnRef
from store import briefs, steps, tending, title_search
from store.briefs import Brief
from store.database import Tx

T = TypeVar("T")


class Overseer(Protocol):
    """Finds out whether an operator has ended a task's workflow."""

    def suspect(self, task_id: int) -> None: ...

    async def check_replaced(self, task_id: int, run_id: str) -> None: ...


@dataclass(frozen=True)
class _Chore:
    task_id: int
    kind: object


class TaskActivities:
    def __init__(self, machine: Machine, jobs: Jobs, overseer: Overseer) -> None:
        self._machine = machine
        self._overseer = overseer
        self._jobs = jobs

    @activity.defn
    async def advance(self, news: News) -> Step:
        run_id, here = activity.info().workflow_run_id or "", self._machine.home.worker
        if news.task_id < 0 and news.finished_turn is not None:
            await title_search.run_ahead(self._machine.database, news.task_id)
        advanced = await self._machine.database.write(_advance, news, run_id, here, None)
        while isinstance(advanced, str):
            await self._overseer.check_replaced(news.task_id, advanced)
            advanced = await self._machine.database.write(_advance, news, run_id, here, advanced)
        step, brief = advanced
        if brief:
            # A head start of one round trip to Temporal. The activity that the workflow schedules next joins it.
            ref = TurnRef(news.task_id, brief.turn.number)
            self._jobs.begin(ref, lambda: run_turn(self._machine, ref, brief))
        return replace(step, machine=self._machine.queue_of(step.machine))

    @activity.defn
    async def run_turn(self, ref: TurnRef) -> None:
        # Of two workers on one turn, only the one whose attempt Temporal still counts comes back for more.
        while not await self._join(ref, lambda: run_turn(self._machine, ref)):
            pass

    @activity.defn
    async def apply_control(self, ref: TaskRef) -> None:
        await self._join(_Chore(ref.task_id, object()), lambda: self._machine.apply_control(ref.task_id))

    @activity.defn
    async def start_sandbox(self, ref: TaskRef) -> None:
        await self._join(_Chore(ref.task_id, "start"), lambda: start_sandbox(self._machine, ref.task_id))

    @activity.defn
    async def tend_app(self, ref: TaskRef) -> None:
        await self._join(_Chore(ref.task_id, "app"), lambda: tend_app(self._machine, ref.task_id))

    @activity.defn
    async def evict_editors(self, ref: TaskRef) -> None:
        await self._join(_Chore(ref.task_id, "evict"), lambda: evict_editors(self._machine, ref.task_id))

    @activity.defn
    async def save_files(self, ref: TaskRef) -> None:
        await self._join(_Chore(ref.task_id, "save"), lambda: save_files(self._machine, ref.task_id))

    @activity.defn
    async def remove_sandbox(self, ref: TaskRef) -> None:
        await self._join(_Chore(ref.task_id, "remove"), lambda: remove_sandbox(self._machine, ref.task_id))

    @activity.defn
    async def erase_task(self, ref: TaskRef) -> None:
        await self._join(_Chore(ref.task_id, "erase"), lambda: self._machine.erase(ref.task_id))

    async def _join(self, name: TurnRef | _Chore, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        task_id = name.task_id
        try:
            with structlog.contextvars.bound_contextvars(task=task_key(task_id)):
                return await self._jobs.join(name, work)
        except Elsewhere:
            benign = ApplicationErrorCategory.BENIGN
            raise ApplicationError("The task has moved.", type=ELSEWHERE, non_retryable=True, category=benign) from None
        except asyncio.CancelledError:
            if not activity.is_worker_shutdown():
                self._overseer.suspect(task_id)
            raise


def _advance(tx: Tx, news: News, run_id: str, here: str, checked_run: str | None) -> tuple[Step, Brief | None] | str:
    """The next step and the brief of a turn that it has just opened here, or an earlier run to ask Temporal about."""
    if (earlier := tending.replaced_run(tx, news.task_id, run_id)) and earlier != checked_run:
        return earlier
    step = steps.advance(tx, news, run_id, here)
    return step, None if step.turn is None or step.machine != here else briefs.load_if_new(tx, news.task_id, step.turn)
