from fastapi import APIRouter, Response

from api.calls import IfMatch, MayAdminister, MayView, Paging, tagged
from api.schemas.agents import AgentEdit, AgentView, NewAgent
from api.schemas.common import Id, Items
from domain.keys import task_key
from store import agents
from store.database import Tx
from store.rows import find, page_of_list
from store.tables import Agent

router = APIRouter(prefix="/agents", tags=["agents"])


def agent_view(tx: Tx, agent: Agent) -> AgentView:
    working_on = [task_key(task_id) for task_id in agents.tasks_in_hand(tx, agent)]
    return AgentView.of(agent, project_ids=agents.project_ids_of(tx, agent), working_on=working_on)


@router.post("", status_code=201, summary="Create an agent")
async def create_agent(call: MayAdminister, body: NewAgent) -> AgentView:
    return await call.write(
        lambda tx: agent_view(tx, agents.create(tx, body.everything("project_ids"), body.project_ids))
    )


@router.get("", summary="List agents")
async def list_agents(call: MayView, window: Paging, project_id: Id | None = None) -> Items[AgentView]:
    page = await call.read(
        lambda tx: page_of_list(agents.everyone(tx, project_id), window).map(lambda agent: agent_view(tx, agent))
    )
    return Items[AgentView].of(page)


@router.get("/{agent_id}", summary="Read an agent")
async def get_agent(call: MayView, agent_id: str, response: Response) -> AgentView:
    return tagged(response, await call.read(lambda tx: agent_view(tx, find(tx, Agent, agent_id))))


@router.patch("/{agent_id}", summary="Edit an agent")
async def edit_agent(
    call: MayAdminister, agent_id: str, body: AgentEdit, version: IfMatch, response: Response
) -> AgentView:
    """A change applies from the agent's next turn."""
    changes = body.given("project_ids")
    return tagged(
        response,
        await call.write(lambda tx: agent_view(tx, agents.edit(tx, agent_id, changes, body.project_ids, version))),
    )


@router.delete("/{agent_id}", status_code=204, summary="Delete an agent that has no task in progress")
async def delete_agent(call: MayAdminister, agent_id: str) -> None:
    await call.write(lambda tx: agents.remove(tx, agent_id))
