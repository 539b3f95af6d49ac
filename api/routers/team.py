from fastapi import APIRouter

from api.calls import Call, MayView, Paging, SignedIn
from api.schemas.common import Id, Items
from api.schemas.team import LeadView, TeammateView
from store import access, agents, leads, team
from store.database import Tx
from store.rows import find, page_of_list
from store.tables import Agent, Project

router = APIRouter(tags=["agents"])


def teammate_view(call: Call, tx: Tx, agent: Agent) -> TeammateView:
    standing, tasks, last = team.survey(tx, call.person, agent)
    keys, last_key = [task.key for task in tasks], last.key if last else None
    return TeammateView.of(standing, agent_id=agent.id, name=agent.name, tasks=keys, last_task=last_key)


@router.get("/team", summary="List what each agent is doing")
async def list_team(call: SignedIn, window: Paging, project_id: Id | None = None) -> Items[TeammateView]:
    """With `project_id`, its lead and its members. An agent's state covers all its projects."""

    def read(tx: Tx) -> Items[TeammateView]:
        found = agents.seen_by(tx, call.person, project_id)
        if project_id and access.is_member(tx, call.person, project_id):
            lead = leads.of(tx, find(tx, Project, project_id))
            found = [lead, *(agent for agent in found if agent is not lead)] if lead else found
        return Items[TeammateView].of(page_of_list(found, window).map(lambda agent: teammate_view(call, tx, agent)))

    return await call.read(read)


@router.get("/projects/{project_id}/lead", summary="Read who leads a project, and what it has yet to answer")
async def get_lead(call: MayView, project_id: str) -> LeadView:
    def read(tx: Tx) -> LeadView:
        lead = leads.of(tx, find(tx, Project, project_id))
        planning = [task.key for task in team.being_planned(tx, call.person, project_id)]
        return LeadView(agent_id=lead.id if lead else None, name=lead.name if lead else None, planning=planning)

    return await call.read(read)
