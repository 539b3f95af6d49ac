"""Budgets, and the reports of what was used."""

from fastapi import APIRouter, Response

from api.calls import Call, IfMatch, MayAdminister, Paging, SignedIn, tagged
from api.schemas.common import Id, Items
from api.schemas.spending import BudgetEdit, BudgetView, Day, NewBudget, UsageLine
from domain.keys import task_key, task_number
from store import access, budgets, spending, tasks
from store.database import Tx
from store.rows import Page, page_by_offset, page_of_list
from store.spending import LEDGER, Grouping, Line, Ranking
from store.tables import Budget

router = APIRouter(tags=["spending"])


def budget_view(call: Call, tx: Tx, budget: Budget) -> BudgetView:
    task = task_key(budget.task_id) if budget.task_id else None
    spent = budgets.spent_so_far(tx, budget) if budgets.counts_only_seen(tx, call.person, budget) else None
    return BudgetView.of(budget, task=task, spent=spent)


@router.post("/budgets", status_code=201, summary="Set a budget for a project, an agent or a task")
async def create_budget(call: MayAdminister, body: NewBudget) -> BudgetView:
    """It applies at once, also to turns that are running."""

    def create(tx: Tx) -> BudgetView:
        task_id = tasks.named(tx, "task", body.task).id if body.task else None
        return budget_view(call, tx, budgets.create(tx, body.everything("task") | {"task_id": task_id}))

    return await call.write(create)


@router.get("/budgets", summary="List budgets, with what is spent of each")
async def list_budgets(
    call: SignedIn, window: Paging, project_id: Id | None = None, agent_id: Id | None = None, task: Id | None = None
) -> Items[BudgetView]:
    owners = _owners(project_id, agent_id, task)
    page = await call.read(
        lambda tx: page_of_list(budgets.listed(tx, call.person, owners), window).map(
            lambda row: budget_view(call, tx, row)
        )
    )
    return Items[BudgetView].of(page)


@router.get("/budgets/{budget_id}", summary="Read a budget")
async def get_budget(call: SignedIn, budget_id: str, response: Response) -> BudgetView:
    return tagged(response, await call.read(lambda tx: budget_view(call, tx, budgets.get(tx, call.person, budget_id))))


@router.patch("/budgets/{budget_id}", summary="Change a budget's limits")
async def edit_budget(
    call: MayAdminister, budget_id: str, body: BudgetEdit, version: IfMatch, response: Response
) -> BudgetView:
    return tagged(
        response, await call.write(lambda tx: budget_view(call, tx, budgets.edit(tx, budget_id, body.given(), version)))
    )


@router.delete("/budgets/{budget_id}", status_code=204, summary="Remove a budget")
async def remove_budget(call: MayAdminister, budget_id: str) -> None:
    await call.write(lambda tx: budgets.remove(tx, budget_id))


@router.get("/usage", summary="Report tokens, cost and time by task, agent, project, model or day")
async def report_usage(
    call: SignedIn,
    window: Paging,
    by: Grouping = Grouping.DAY,
    order: Ranking = Ranking.GROUP,
    project_id: Id | None = None,
    agent_id: Id | None = None,
    task: Id | None = None,
    since: Day = None,
    until: Day = None,
) -> Items[UsageLine]:
    """Of the tasks that you may see. Deleted ones still count, for those who see all of a project's."""
    conditions = [LEDGER[name] == owner for name, owner in _owners(project_id, agent_id, task).items()]
    conditions += [LEDGER.day >= since] if since else []
    conditions += [LEDGER.day <= until] if until else []

    def read(tx: Tx) -> Page[UsageLine]:
        seen = [*conditions, access.seen_by_task_id(tx, call.person, LEDGER.project_id, LEDGER.task_id)]
        page = page_by_offset(lambda offset, limit: spending.report(tx, by, order, seen, offset, limit), window)
        names = spending.names(tx, by, page.items)
        return page.map(lambda line: _usage_line(line, names.get(line.group)))

    return Items[UsageLine].of(await call.read(read))


def _owners(project_id: str | None, agent_id: str | None, task: str | None) -> dict[str, object]:
    given = {"project_id": project_id, "agent_id": agent_id, "task_id": task and task_number(task)}
    return {name: owner for name, owner in given.items() if owner}


def _usage_line(line: Line, name: str | None) -> UsageLine:
    group = task_key(line.group) if isinstance(line.group, int) else str(line.group)
    return UsageLine.of(
        line, group=group, name=name, known_cost_usd=line.usage.known_cost_usd, seconds=round(line.seconds, 1)
    )
