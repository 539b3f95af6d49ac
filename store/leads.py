"""Who leads a project."""

from sqlmodel import col, select

from store.database import Tx
from store.tables import Agent, Project

_ORGANIZATION_LEAD = select(Agent).where(col(Agent.organization_lead))


def of(tx: Tx, project: Project) -> Agent | None:
    """Its own lead, or else the organization's. The demo project takes no agent but its own."""
    if project.lead_id:
        return tx.get_one(Agent, project.lead_id)
    return None if project.demo else of_the_organization(tx)


def of_the_organization(tx: Tx) -> Agent | None:
    return tx.exec(_ORGANIZATION_LEAD).first()
