"""The least that Temporal can do for a task. Run as a program, it is a worker for the crash floor to kill."""

import asyncio
import sys
import time
from contextlib import suppress
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.worker import Worker

with workflow.unsafe.imports_passed_through():
    from workflows.conventions import ALWAYS, HEARTBEAT_TIMEOUT

QUEUE = "floor"
_TIMEOUT = timedelta(minutes=10)


class Steps:
    def __init__(self) -> None:
        self.turns_begun: asyncio.Queue[float] = asyncio.Queue()

    @activity.defn
    async def decide(self) -> None:
        """Stands for a step in SQL."""

    @activity.defn
    async def turn(self, seconds: int) -> None:
        self.turns_begun.put_nowait(time.perf_counter())
        for _ in range(seconds):
            activity.heartbeat()
            await asyncio.sleep(1)


@workflow.defn
class Bare:
    def __init__(self) -> None:
        self._turns_asked = 1

    @workflow.run
    async def run(self, turns: int, seconds: int) -> None:
        for done in range(turns):
            await workflow.wait_condition(lambda: self._turns_asked > done)  # noqa: B023
            for _ in range(2):
                await workflow.execute_local_activity_method(Steps.decide, start_to_close_timeout=_TIMEOUT)
            await workflow.execute_activity_method(
                Steps.turn,
                seconds,
                start_to_close_timeout=_TIMEOUT,
                heartbeat_timeout=HEARTBEAT_TIMEOUT,
                retry_policy=ALWAYS,
            )

    @workflow.signal
    def again(self) -> None:
        self._turns_asked += 1


def bare_worker(client: Client, steps: Steps) -> Worker:
    return Worker(client, task_queue=QUEUE, workflows=[Bare], activities=[steps.decide, steps.turn])


async def hold_one_turn(address: str) -> None:
    client, steps, seconds = await Client.connect(address), Steps(), int(_TIMEOUT.total_seconds())
    async with asyncio.timeout(60), bare_worker(client, steps):
        with suppress(WorkflowAlreadyStartedError):
            await client.start_workflow("Bare", args=[1, seconds], id="held", task_queue=QUEUE)
        await steps.turns_begun.get()
        print("The turn is running.", flush=True)
        await asyncio.Future()


if __name__ == "__main__":
    # The workflow sandbox imports a workflow's module again, by its name.
    from bench import bare_workflow

    asyncio.run(bare_workflow.hold_one_turn(sys.argv[1]))
