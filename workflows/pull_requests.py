"""Follows a task's pull requests until they are merged or closed. It polls, since GitHub cannot call a laptop."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.PULL_REQUESTS.value)
class PullRequestsWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, task: str) -> None:
        while True:
            self.has_changed = False
            left = await self.on_machine(ErrandActivities.look_at_pull_requests, "Read checks and reviews", task)
            if left is None and not self.has_changed:
                return
            await self.wait_for_change(task, left or 0.001, "Wait until the next look")
