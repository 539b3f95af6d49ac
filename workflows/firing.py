"""One of a recurring task's times, started by its Schedule. The result is the new task's key, or says there is none."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from temporalio.common import SearchAttributeKey

    from activities.errand_activities import ErrandActivities
    from workflows.errand import ErrandWorkflow

_DUE_AT = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")


@workflow.defn(name="firing")
class FiringWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, recurring_id: str) -> str:
        info = workflow.info()
        due_at = info.typed_search_attributes.get(_DUE_AT) or info.start_time
        return await self.in_sql(ErrandActivities.fire, "Make the task, if it is due", recurring_id, due_at)
