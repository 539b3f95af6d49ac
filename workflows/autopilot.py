"""Gives idle agents their next task whenever something changes. It never polls."""

from datetime import timedelta

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows import conventions

_OPEN_WHILE_IDLE = timedelta(hours=1)


@workflow.defn(name=Errand.AUTOPILOT.value)
class AutopilotWorkflow:
    def __init__(self) -> None:
        self._changed = False

    @workflow.run
    async def run(self, subject: str) -> None:
        while not workflow.info().is_continue_as_new_suggested():
            self._changed = False
            await workflow.execute_local_activity_method(
                ErrandActivities.start_next_tasks,
                start_to_close_timeout=conventions.SQL_TIMEOUT,
                retry_policy=conventions.ALWAYS,
                summary="Start the next task of each idle agent",
            )
            try:
                await workflow.wait_condition(
                    lambda: self._changed, timeout=_OPEN_WHILE_IDLE, timeout_summary="Wait for a change"
                )
            except TimeoutError:
                if not self._changed:
                    return
        workflow.continue_as_new(subject)

    @workflow.signal
    def changed(self) -> None:
        self._changed = True
