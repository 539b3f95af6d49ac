"""The built-in demo project and its agent."""

from collections.abc import Mapping
from typing import Any

from sqlmodel import col, select

from domain.workspace import Repository
from store import agents, projects
from store.database import Tx
from store.tables import Agent, Project


def ensure(tx: Tx, repository: Repository, agent_fields: Mapping[str, Any]) -> tuple[Project, Agent]:
    """Makes whichever of the two is missing."""
    project = tx.exec(select(Project).where(Project.demo)).first() or projects.create(
        tx, {"name": "demo", "demo": True}, {}
    )
    # The home may have moved.
    project.repositories = [repository]
    agent = tx.exec(select(Agent).where(Agent.demo, col(Agent.deleted_at).is_(None))).first()
    if agent and project.id not in agents.project_ids_of(tx, agent):
        agents.remove(tx, agent.id)
        agent = None
    return project, agent or agents.create(tx, {**agent_fields, "demo": True}, [project.id])
