"""Which agent may take a turn now, and who is woken when that changes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import col, select

from domain.commands import CommandKind, Errand, Wakeup
from domain.status import Column, Pauser, State
from store import commands
from store.database import Tx
from store.placement import HOLDS_A_SLOT, fleet
from store.tables import Agent, Membership, Project, Task, Turn

_IN_LINE = col(Task.in_line_since).is_not(None)
_LINES = select(Task.agent_id, Task.project_id).where(_IN_LINE).distinct()
_HOLDERS = select(col(Turn.agent_id)).where(*HOLDS_A_SLOT)
_MEMBERS = (
    select(Agent).join(Membership).where(Membership.project_id == bindparam("project")).order_by(col(Agent.created_at))
)
_ANY_AUTOPILOT = select(Project.id).where(Project.autopilot).limit(1)


class Slots:
    def __init__(self, tx: Tx, holders: Iterable[str | None], *, of_the_service: int | None = None) -> None:
        self.fleet = fleet(tx)
        self._limit = self.fleet.turns.total() + self.fleet.room if self.fleet else tx.settings.max_turns
        self._taken = Counter(holders)
        self.taken = self._taken.total() if of_the_service is None else of_the_service

    @staticmethod
    def of_open_turns(tx: Tx) -> "Slots":
        return Slots(tx, tx.all(_HOLDERS))

    def free(self, agent: Agent) -> int:
        return max(0, min(agent.max_parallel - self._taken[agent.id], self._limit - self.taken))

    def take(self, agent: Agent) -> None:
        self._taken[agent.id] += 1
        self.taken += 1

    def shortage(self, task: Task, agent: Agent | None) -> str | None:
        if self.fleet and (full := self.fleet.shortage(task)):
            return full
        if agent and self.free(agent):
            return None
        if self.taken >= self._limit:
            return f"The service is at its limit of {self._limit} turns at once (STOKER_MAX_TURNS)."
        if agent:
            return f"{agent.name} is busy, and takes {agent.max_parallel} at once (max_parallel)."
        return "Every agent of the project is busy."


def candidates(tx: Tx, project_id: str, agent_id: str | None) -> Sequence[Agent]:
    """The assignee, or else the project's members in the order in which they are tried."""
    if agent_id:
        return [tx.get_one(Agent, agent_id)]
    project = tx.get_one(Project, project_id)
    return [agent for agent in members(tx, project_id) if takes_tasks(agent, project)]


def members(tx: Tx, project_id: str) -> Sequence[Agent]:
    return tx.all(_MEMBERS, project=project_id)


def takes_tasks(agent: Agent, project: Project) -> bool:
    return not agent.organization_lead and agent.id != project.lead_id


def match(
    tx: Tx,
    lines: Iterable[tuple[str | None, str]],
    waiting: ColumnElement[bool],
    slots: Slots,
    admits: Callable[[Task], bool] = lambda _: True,
    prefers: Callable[[Task, Agent], bool] = lambda _task, _agent: True,
) -> Iterator[tuple[Task, Agent]]:
    """Pair waiting tasks with free slots: assigned tasks first, then by priority, then in board order.

    A line is an assignee, or None, and a project. Only as much of each is read as could be served.
    A task waits for a busy agent that it `prefers`, and takes any other only if it prefers none.
    """
    heads: list[tuple[Task, Sequence[Agent]]] = []
    waiting = waiting & slots.fleet.could_run if slots.fleet else waiting
    for agent_id, project_id in lines:
        agents = candidates(tx, project_id, agent_id)
        if room := sum(map(slots.free, agents)):
            line = select(Task).where(waiting, Task.agent_id == agent_id, Task.project_id == project_id)
            heads += [(task, agents) for task in tx.exec(line.order_by(col(Task.rank), col(Task.position)).limit(room))]
    for task, agents in sorted(heads, key=lambda head: (not head[0].agent_id, head[0].rank, head[0].position)):
        free_first = sorted(agents, key=lambda agent: not slots.free(agent))
        agent = free_first[0]
        if slots.free(agent) and len(agents) > 1:
            agent = next((each for each in free_first if prefers(task, each)), agent)
        if slots.free(agent) and admits(task):
            slots.take(agent)
            yield task, agent


def wake_next(tx: Tx) -> None:
    """Wake as many of the tasks in line as there are free slots for."""
    if lines := tx.exec(_LINES).all():
        for task, _ in match(tx, lines, _IN_LINE, Slots.of_open_turns(tx)):
            wake(tx, task)


def wake_autopilot(tx: Tx) -> None:
    """It does not flush, so a project that has just been edited must have been."""
    if tx.connection().scalar(_ANY_AUTOPILOT):
        tx.notices.append(Wakeup(Errand.AUTOPILOT))


def wake_blocked(tx: Tx) -> None:
    """An agent or an account has changed, so whatever waited for one looks again."""
    for task in tx.exec(select(Task).where(col(Task.state).in_((State.WAITING, State.AWAITING_APPROVAL)))).all():
        wake(tx, task)
    wake_next(tx)
    wake_autopilot(tx)


def paused_by(tx: Tx, pauser: Pauser) -> list[Task]:
    under_way = tx.exec(select(Task).where(Task.column == Column.IN_PROGRESS))
    return [task for task in under_way if pauser in task.status.pausers]


def wake(tx: Tx, task: Task) -> None:
    task.in_line_since = None
    commands.issue(tx, task, CommandKind.WAKE)
