"""One user's snooze of a task: it waits for a time, or until the task's whole family is done."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.SNOOZE.value)
class SnoozeWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, snooze_id: str) -> None:
        while left := await self.in_sql(ErrandActivities.end_snooze, "Return the task, if it is time", snooze_id):
            await self.wait_for_change(snooze_id, left, "Wait for its time, or for the work to change")
