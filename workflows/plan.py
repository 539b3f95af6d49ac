"""One chat message: waits for the lead's answer, and makes the tasks."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.PLAN.value)
class PlanWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, consultation_id: str) -> None:
        while not await self.in_sql(
            ErrandActivities.conclude_plan, "Make the tasks, if the lead has answered", int(consultation_id)
        ):
            await self.wait_for_change(consultation_id)
