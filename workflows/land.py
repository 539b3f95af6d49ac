"""One landing of one task."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows import conventions


@workflow.defn(name=Errand.LAND.value)
class LandWorkflow:
    @workflow.run
    async def run(self, landing_id: str) -> None:
        await workflow.execute_activity_method(
            ErrandActivities.land,
            landing_id,
            start_to_close_timeout=conventions.ATTEMPT_TIMEOUT,
            heartbeat_timeout=conventions.HEARTBEAT_TIMEOUT,
            retry_policy=conventions.ALWAYS,
            summary="Check for secrets, commit, and merge or push",
        )

    @workflow.signal
    def changed(self) -> None:
        """It starts the workflow if need be. A landing that is under way has nothing to learn."""
