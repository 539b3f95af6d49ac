from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from api.calls import MayExecute, Paging
from api.routers.accounts import account_view
from api.schemas.accounts import AccountView
from api.schemas.common import Id, Items
from domain.providers import TRAITS
from store import accounts, agents, tasks
from store.database import Tx
from store.rows import page_of_list

router = APIRouter(prefix="/tasks/{key}", tags=["tasks"])


class TaskAccount(AccountView):
    current: bool = Field(description="The task's next turn would use it.")


@router.get("/accounts", summary="List the accounts that a task can be switched to")
async def list_task_accounts(
    call: MayExecute,
    key: str,
    window: Paging,
    agent_id: Annotated[Id | None, Query(description="With this agent, in place of the task's own.")] = None,
) -> Items[TaskAccount]:
    def read(tx: Tx) -> list[TaskAccount]:
        task = tasks.get(tx, key)
        if not (wanted := agent_id or task.agent_id):
            return []
        agent = agents.get(tx, call.person, wanted)
        current = accounts.for_task(tx, task, agent)
        return [
            TaskAccount(**dict(account_view(account)), current=account is current)
            for account in accounts.listed_for(tx, call.person)
            if account.kind in TRAITS[agent.provider].accounts and accounts.serves(account, task)
        ]

    return Items[TaskAccount].of(page_of_list(await call.read(read), window))
