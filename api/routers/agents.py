from fastapi import APIRouter, Response

from api.calls import Call, IfMatch, MayAdminister, Paging, SignedIn, tagged
from api.routers.tasks import task_view
from api.schemas.agents import AgentEdit, AgentView, NewAgent, ProviderView, TemplateView
from api.schemas.common import Id, Items
from api.schemas.follow_ups import GivenTask
from api.schemas.tasks import TaskView
from domain.keys import task_key
from domain.providers import TRAITS
from domain.templates import TEMPLATES
from store import access, agents, slots, tasks
from store.database import Tx
from store.rows import page_of_list
from store.tables import Agent, Project

router = APIRouter(tags=["agents"])


def agent_view(call: Call, tx: Tx, agent: Agent) -> AgentView:
    working_on = [*map(task_key, access.among(tx, call.person, agents.tasks_in_hand(tx, agent)))]
    project_ids = agents.projects_shared_with(tx, call.person, agent)
    assignable_in = [each for each in project_ids if slots.takes_tasks(agent, tx.get_one(Project, each))]
    return AgentView.of(agent, project_ids=project_ids, assignable_in=assignable_in, working_on=working_on)


@router.post("/agents", status_code=201, summary="Create an agent")
async def create_agent(call: MayAdminister, body: NewAgent) -> AgentView:
    return await call.write(lambda tx: agent_view(call, tx, agents.create(tx, body.columns(), body.project_ids)))


@router.get("/agents", summary="List agents")
async def list_agents(call: SignedIn, window: Paging, project_id: Id | None = None) -> Items[AgentView]:
    page = await call.read(
        lambda tx: page_of_list(agents.seen_by(tx, call.person, project_id), window).map(
            lambda agent: agent_view(call, tx, agent)
        )
    )
    return Items[AgentView].of(page)


@router.get("/agents/{agent_id}", summary="Read an agent")
async def get_agent(call: SignedIn, agent_id: str, response: Response) -> AgentView:
    return tagged(response, await call.read(lambda tx: agent_view(call, tx, agents.get(tx, call.person, agent_id))))


@router.patch("/agents/{agent_id}", summary="Edit an agent")
async def edit_agent(
    call: MayAdminister, agent_id: str, body: AgentEdit, version: IfMatch, response: Response
) -> AgentView:
    """A change applies from the agent's next turn."""
    changes = body.given("project_ids") | {"permissions": body.permissions.given() if body.permissions else {}}
    return tagged(
        response,
        await call.write(
            lambda tx: agent_view(call, tx, agents.edit(tx, agent_id, changes, body.project_ids, version))
        ),
    )


@router.delete("/agents/{agent_id}", status_code=204, summary="Delete an agent that has no task in progress")
async def delete_agent(call: MayAdminister, agent_id: str) -> None:
    await call.write(lambda tx: agents.remove(tx, agent_id))


@router.post("/agents/{agent_id}/tasks", status_code=201, summary="Give an agent a task, and start it")
async def give_task(call: SignedIn, agent_id: str, body: GivenTask) -> TaskView:
    """The first line becomes the title."""
    return await call.write(
        lambda tx: task_view(
            call, tx, tasks.give(tx, call.person, agent_id, body.project_id, body.text, body.attachment_ids)
        )
    )


@router.get("/agent-templates", summary="List the templates for a new agent")
async def list_templates(call: SignedIn, window: Paging) -> Items[TemplateView]:
    views = [TemplateView.of(template, name=name) for name, template in TEMPLATES.items()]
    return Items[TemplateView].of(page_of_list(views, window))


@router.get("/providers", summary="List the providers, with how each is signed in and redirected")
async def list_providers(call: SignedIn, window: Paging) -> Items[ProviderView]:
    views = [ProviderView.of(traits, name=name) for name, traits in TRAITS.items()]
    return Items[ProviderView].of(page_of_list(views, window))
