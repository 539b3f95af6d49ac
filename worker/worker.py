"""The Temporal worker, with the reconciler and the keeper of Schedules beside it."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from functools import partial
from importlib.metadata import version

from temporalio.client import Client
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from activities.errand_activities import ErrandActivities
from activities.head_start import take_head_starts
from activities.jobs import HEARTBEAT_SECONDS, Jobs
from activities.machine import Machine
from activities.task_activities import TaskActivities
from store.database import Database
from worker.attendance import Attendance
from worker.outages import QuietRetries
from worker.reconciler import Reconciler
from worker.schedules import Schedules
from workflows.autopilot import AutopilotWorkflow
from workflows.delivery import DeliveryWorkflow
from workflows.firing import FiringWorkflow
from workflows.follow_up import FollowUpWorkflow
from workflows.handoff import HandoffWorkflow
from workflows.judge import JudgeWorkflow
from workflows.land import LandWorkflow
from workflows.plan import PlanWorkflow
from workflows.pull_requests import PullRequestsWorkflow
from workflows.review import ReviewWorkflow
from workflows.snooze import SnoozeWorkflow
from workflows.task import TaskWorkflow

WORKFLOWS = (
    TaskWorkflow,
    FollowUpWorkflow,
    LandWorkflow,
    PullRequestsWorkflow,
    AutopilotWorkflow,
    PlanWorkflow,
    ReviewWorkflow,
    SnoozeWorkflow,
    FiringWorkflow,
    HandoffWorkflow,
    JudgeWorkflow,
    DeliveryWorkflow,
)
# Slots in SQL limit the turns. With this many of Temporal's own, a stop never waits behind them.
_ACTIVITY_SLOTS = 100_000


async def run_worker(database: Database, client: Client, started: asyncio.Event) -> None:
    """Runs until cancelled. Agents are left as they are, for the next worker to find."""
    machine = Machine(database)
    reconciler = Reconciler(database, client)
    jobs = Jobs()
    tasks = TaskActivities(machine, jobs, reconciler)
    attendance = Attendance(machine, jobs)
    await attendance.begin()
    make_worker = partial(
        Worker,
        client,
        # Without one, the SDK makes it by reading and hashing every module that is loaded.
        build_id=version("stoker"),
        interceptors=[QuietRetries()],
        max_concurrent_activities=_ACTIVITY_SLOTS,
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
    )
    shared_queue, own_queue = machine.queue_of(None), machine.queue_of(database.home.worker)
    worker = make_worker(
        task_queue=shared_queue,
        workflows=WORKFLOWS,
        activities=_activities_of(tasks, ErrandActivities(machine, jobs)),
        # No workflow keeps state in its module, so none is imported afresh for each run.
        workflow_runner=SandboxedWorkflowRunner(SandboxRestrictions.default.with_passthrough_modules("workflows")),
        # After a crash, this is how long a workflow waits for the dead worker that had it cached.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
    )
    own = (
        nullcontext()
        if own_queue == shared_queue
        else make_worker(task_queue=own_queue, activities=_activities_of(tasks))
    )
    try:
        async with worker, own, asyncio.TaskGroup() as group:
            group.create_task(attendance.keep())
            group.create_task(take_head_starts(machine, jobs))
            group.create_task(Schedules(database, client).run())
            started.set()
            await reconciler.run()
    finally:
        await jobs.cancel()
        machine.notifications.close()


def _activities_of(*groups: object) -> list[Callable[..., object]]:
    """Every public method of a group is an activity."""
    return [getattr(group, name) for group in groups for name in vars(type(group)) if not name.startswith("_")]
