"""A scheduled follow-up: it sleeps until its time, which may be edited, and then joins its task's queue."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.FOLLOW_UP.value)
class FollowUpWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, follow_up_id: str) -> None:
        while left := await self.in_sql(ErrandActivities.queue_if_due, "Join the queue, if it is time", follow_up_id):
            await self.wait_for_change(follow_up_id, left, "Wait for its time")
