"""A scheduled follow-up: it sleeps until its time, which may be edited, and then joins its task's queue."""

from contextlib import suppress

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows import conventions


@workflow.defn(name=Errand.FOLLOW_UP.value)
class FollowUpWorkflow:
    def __init__(self) -> None:
        self._changed = False

    @workflow.run
    async def run(self, follow_up_id: str) -> None:
        while not workflow.info().is_continue_as_new_suggested():
            self._changed = False
            seconds_left = await workflow.execute_local_activity_method(
                ErrandActivities.queue_if_due,
                follow_up_id,
                start_to_close_timeout=conventions.SQL_TIMEOUT,
                retry_policy=conventions.ALWAYS,
                summary="Join the queue, if it is time",
            )
            if seconds_left is not None:
                with suppress(TimeoutError):
                    await workflow.wait_condition(
                        lambda: self._changed, timeout=seconds_left, timeout_summary="Wait for its time"
                    )
            elif not self._changed:
                return
        workflow.continue_as_new(follow_up_id)

    @workflow.signal
    def changed(self) -> None:
        self._changed = True
