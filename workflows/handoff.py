"""A compact fork: waits for its handoff, and falls back on the full history if none comes."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.HANDOFF.value)
class HandoffWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, fork: str) -> None:
        while not await self.in_sql(ErrandActivities.conclude_handoff, "Keep the handoff, if it has come", fork):
            await self.wait_for_change(fork)
