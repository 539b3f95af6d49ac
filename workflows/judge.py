"""One judgment: waits for the variants to finish, puts them before the judge, and takes the ranking."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.errand_activities import ErrandActivities
    from domain.commands import Errand
    from workflows.errand import ErrandWorkflow


@workflow.defn(name=Errand.JUDGE.value)
class JudgeWorkflow(ErrandWorkflow):
    @workflow.run
    async def run(self, judgment_id: str) -> None:
        while True:
            match await self.in_sql(ErrandActivities.advance_judgment, "Take the ranking, if it has come", judgment_id):
                case "ask":
                    await self.on_machine(ErrandActivities.begin_judging, "Give the judge the diffs", judgment_id)
                case "wait":
                    await self.wait_for_change(judgment_id)
                case _:
                    return
