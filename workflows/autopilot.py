"""Gives idle agents their next task whenever something changes. It never polls."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.AUTOPILOT.value)
class AutopilotWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, subject: str) -> None:
        while True:
            await self.in_sql(ErrandActivities.start_next_tasks, "Start the next task of each idle agent")
            await self.wait_for_change(subject)
