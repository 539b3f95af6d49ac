"""One landing of one task."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.LAND.value)
class LandWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, landing_id: str) -> None:
        await self.on_machine(ErrandActivities.land, "Check for secrets, commit, and merge or push", landing_id)
