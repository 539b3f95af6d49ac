"""Begins a run in a sandbox that is here as soon as the store rings, without the round trip to Temporal.

The command that asked for the run is signalled as ever, and the workflow then finds the turn open and joins it. So
nothing depends on a ring, or on this.
"""

import asyncio
from contextlib import suppress

import structlog

from activities.jobs import Jobs
from activities.machine import Machine
from activities.turn import run_turn
from domain.errors import Unavailable
from domain.steps import TurnRef
from store import briefs, steps, tracing
from store.briefs import Brief
from store.database import Tx
from store.transitions import new_runs_topic

log = structlog.get_logger()


async def take_head_starts(machine: Machine, jobs: Jobs) -> None:
    with machine.database.doorbell.collect(new_runs_topic(machine.home.worker)) as subjects:
        async with asyncio.TaskGroup() as group:
            while True:
                group.create_task(_take(machine, jobs, await subjects.get()))


async def _take(machine: Machine, jobs: Jobs, subject: str) -> None:
    number, _, trace = subject.partition("/")
    try:
        tracing.acting_task.set(task_id := int(number))
        with tracing.under(trace or None), suppress(Unavailable):
            if brief := await machine.database.write(_open_turn, task_id, machine.home.worker):
                ref = TurnRef(task_id, brief.turn.number)
                jobs.begin(ref, lambda: run_turn(machine, ref, brief))
    except Exception:
        log.exception("no head start")


def _open_turn(tx: Tx, task_id: int, here: str) -> Brief | None:
    number = steps.open_turn_early(tx, task_id, here)
    return None if number is None else briefs.load(tx, task_id, number)
