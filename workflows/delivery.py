"""One message to a webhook or a person's channel: it is tried until it arrives, or its retries run out."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.DELIVER.value)
class DeliveryWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, delivery_id: str) -> None:
        while True:
            left = await self.in_sql(ErrandActivities.time_to_deliver, "See when it is due", delivery_id)
            if left == 0:
                await self.on_machine(ErrandActivities.deliver, "Check access, and send it", delivery_id)
            elif left:
                await self.wait_for_change(delivery_id, left, "Wait for the next attempt")
            elif not self.has_changed:
                return
