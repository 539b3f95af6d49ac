"""The lead's review loop: one finished task at a time, for as long as there are any."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.REVIEW.value)
class ReviewWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, project_id: str) -> None:
        while True:
            if not await self.in_sql(
                ErrandActivities.conclude_review, "Apply the verdict, if there is one", project_id
            ):
                await self.wait_for_change(project_id)
                continue
            began = await self.on_machine(ErrandActivities.begin_review, "Give the lead the next task", project_id)
            if not began and not self.has_changed:
                return
