"""The built-in demo projects and their agents."""

from collections.abc import Mapping
from typing import Any

from sqlmodel import col, select

from domain.checks import Check
from domain.errors import Conflict
from domain.projects import ProjectSettings
from domain.workspace import Repository
from store import agents, placement, projects
from store.database import Tx
from store.tables import Agent, Membership, Project

TEAM_MESSAGE = """\
Get the till ready for tomorrow's sale:
- Fix the bug in `total.sh`, which ignores each `quantity`
- Add the script `discount.sh`, for 10% off 100 or more, and test it in `test.sh`
- Document `discount.sh` in `README.md`"""

_LEAD = {"name": "Demo Lead", "role": "lead"}
_MEMBERS = (
    {"name": "Demo Developer", "role": "developer", "expertise": "shell scripts, bugs and tests"},
    {"name": "Demo Writer", "role": "technical writer", "expertise": "documentation and the README"},
)


def require_one_machine(tx: Tx, here: str) -> None:
    if tx.settings.many_machines and [each.id for each in placement.all_workers(tx) if not each.forgotten] != [here]:
        raise Conflict(
            "The demo's repository is a folder in one home, which this installation's workers do not share. "
            "`stoker demo` runs it in a home of its own."
        )


def ensure(tx: Tx, repository: Repository, agent_fields: Mapping[str, Any]) -> tuple[Project, Agent]:
    """Makes whichever of the two is missing."""
    project = tx.exec(select(Project).where(Project.demo, Project.name == "demo")).first() or projects.create(
        tx, {"name": "demo", "demo": True}, {}
    )
    # The home may have moved.
    project.repositories = [repository]
    return project, _member(tx, project, agent_fields)


def make_team(tx: Tx, name: str, repository: Repository, agent_fields: Mapping[str, Any]) -> Project:
    fields = {
        "name": name,
        "demo": True,
        "repositories": [repository],
        "lead_id": _agent(tx, {**agent_fields, **_LEAD}).id,
        "checks": [Check("tests", "sh test.sh")],
        "settings": ProjectSettings(autopilot=True, lead_review=True),
    }
    project = projects.create(tx, fields, {})
    for member in _MEMBERS:
        _member(tx, project, {**agent_fields, **member})
    return project


def _member(tx: Tx, project: Project, fields: Mapping[str, Any]) -> Agent:
    agent = _agent(tx, fields)
    if project.id not in agents.project_ids_of(tx, agent):
        tx.add(Membership(project_id=project.id, agent_id=agent.id))
    return agent


def _agent(tx: Tx, fields: Mapping[str, Any]) -> Agent:
    query = select(Agent).where(Agent.demo, Agent.name == fields["name"], col(Agent.deleted_at).is_(None))
    return tx.exec(query).first() or agents.create(tx, {**fields, "demo": True}, [])
