"""The activities of the workflows other than a task's own. Their names are part of stored histories."""

from datetime import datetime

from temporalio import activity

from activities.delivery.courier import Courier
from activities.github import watching
from activities.jobs import Jobs
from activities.judging import begin_judging
from activities.landing import land_task
from activities.machine import Machine
from activities.review import begin_review
from domain.errors import Conflict, Forbidden, Invalid, TooLarge
from domain.keys import task_number
from store import autopilot, deliveries, follow_ups, handoffs, judgments, marks, planning, recurring, reviews


class ErrandActivities:
    def __init__(self, machine: Machine, jobs: Jobs) -> None:
        self._machine = machine
        self._jobs = jobs
        self._courier = Courier(machine.database)

    @activity.defn
    async def land(self, landing_id: str) -> None:
        await self._jobs.join(landing_id, lambda: land_task(self._machine, landing_id))

    @activity.defn
    async def look_at_pull_requests(self, task: str) -> float | None:
        database = self._machine.database
        return await self._jobs.join(("pull requests", task), lambda: watching.look(database, task_number(task)))

    @activity.defn
    async def queue_if_due(self, follow_up_id: str) -> float | None:
        return await self._machine.database.write(follow_ups.queue_if_due, follow_up_id)

    @activity.defn
    async def time_to_deliver(self, delivery_id: str) -> float | None:
        return await self._machine.database.read(deliveries.seconds_left, delivery_id)

    @activity.defn
    async def deliver(self, delivery_id: str) -> None:
        await self._jobs.join(delivery_id, lambda: self._courier.attempt(delivery_id))

    @activity.defn
    async def end_snooze(self, snooze_id: str) -> float | None:
        return await self._machine.database.write(marks.return_if_due, snooze_id)

    @activity.defn
    async def fire(self, recurring_id: str, due_at: datetime) -> str:
        try:
            return await self._machine.database.write(recurring.fire, recurring_id, due_at)
        except (Conflict, Forbidden, Invalid, TooLarge) as refusal:
            return await self._machine.database.write(recurring.skip, recurring_id, due_at, str(refusal))

    @activity.defn
    async def conclude_plan(self, consultation_id: int) -> bool:
        return await self._machine.database.write(planning.conclude, consultation_id)

    @activity.defn
    async def begin_review(self, project_id: str) -> bool:
        return await self._jobs.join(("review", project_id), lambda: begin_review(self._machine, project_id))

    @activity.defn
    async def conclude_review(self, project_id: str) -> bool:
        return await self._machine.database.write(reviews.conclude, project_id)

    @activity.defn
    async def conclude_handoff(self, fork: str) -> bool:
        return await self._machine.database.write(handoffs.conclude, task_number(fork))

    @activity.defn
    async def advance_judgment(self, judgment_id: str) -> str:
        return await self._machine.database.write(judgments.advance, judgment_id)

    @activity.defn
    async def begin_judging(self, judgment_id: str) -> None:
        await self._jobs.join(judgment_id, lambda: begin_judging(self._machine, judgment_id))

    @activity.defn
    async def start_next_tasks(self) -> list[str]:
        return await self._machine.database.write(autopilot.start_next)
