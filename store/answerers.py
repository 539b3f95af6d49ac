"""Who answers a side chat or Ask: an agent that its user could give a task to, on an account that serves that user."""

from dataclasses import dataclass

from domain.access import Permission, Person
from domain.errors import Conflict, Invalid
from domain.providers import TRAITS, Provider
from store import access, accounts, leads, projects, slots
from store.database import Tx
from store.tables import Agent, Project, Task


@dataclass(frozen=True)
class Answerer:
    agent: Agent
    project_id: str
    account_id: str | None
    model: str | None


def for_side_chat(tx: Tx, person: Person, task: Task) -> list[Answerer]:
    """The best first: the task's own agent, if it is a model."""
    found = _in_project(tx, person, tx.get_one(Project, task.project_id), task)
    own = task.agent_id
    return sorted(
        found, key=lambda each: (not (each.agent.id == own and _converses(each)), _rank(each), each.agent.id != own)
    )


def for_ask(tx: Tx, person: Person) -> list[Answerer]:
    """The best first, and each agent once."""
    found = [each for project in projects.everything(tx) for each in _in_project(tx, person, project, None)]
    return sorted(
        {each.agent.id: each for each in reversed(found)}.values(),
        key=lambda each: (_rank(each), each.agent.created_at),
    )


def choose(tx: Tx, person: Person, task: Task | None, wanted: str | None, so_far: str | None) -> Answerer:
    """`so_far` answered the question before, and goes on if it still can."""
    if task:
        access.require_in(tx, person, Permission.EXECUTE, task.project_id)
        projects.refuse_if_archived(tx.get_one(Project, task.project_id))
    else:
        access.require_somewhere(tx, person, Permission.EXECUTE)
    able = for_side_chat(tx, person, task) if task else for_ask(tx, person)
    if found := next((each for each in able if each.agent.id == (wanted or so_far)), None):
        return found
    if wanted:
        names = ", ".join(each.agent.name for each in able) or "none"
        raise Invalid(f"agent_id: that agent cannot answer you here. Those that can: {names}.")
    if not able:
        raise Conflict(
            "No agent can answer you. It takes one whose provider you have an account for, your own or the project's: "
            "add an account in Settings, or with `stoker login`."
        )
    return able[0]


def _in_project(tx: Tx, person: Person, project: Project, task: Task | None) -> list[Answerer]:
    held = access.permissions_in(tx, person, project.id)
    if project.archived or Permission.EXECUTE not in held:
        return []
    # It is never stored, and stands for the hidden task to come.
    asker = Task(project_id=project.id, owner_id=person.id, title="", position=0, created_at=tx.now)
    serving = [each for each in accounts.visible_to(tx, person.id) if accounts.serves(each, asker)]
    found = []
    for agent in {each.id: each for each in (leads.of(tx, project), *slots.members(tx, project.id)) if each}.values():
        traits, own = TRAITS[agent.provider], task if task and task.agent_id == agent.id else None
        # An agent whose tools are taken away does nothing that would need approval.
        if agent.require_approval and not traits.separate_tools and Permission.APPROVE not in held:
            continue
        fitting = [each.id for each in serving if each.kind in traits.accounts]
        account_id = next(
            (each for each in (own and own.account_id, agent.account_id, *fitting) if each in fitting), None
        )
        if account_id or not traits.accounts:
            found.append(Answerer(agent, project.id, account_id, own.model if own else None))
    return found


def _converses(answerer: Answerer) -> bool:
    return TRAITS[answerer.agent.provider].converses


def _rank(answerer: Answerer) -> tuple[bool, ...]:
    """A model with no tools, then any model, then the demo's script. A command may do anything, so it comes last."""
    provider = answerer.agent.provider
    return not _converses(answerer), provider is Provider.DEMO, not TRAITS[provider].separate_tools
