"""What a worker reads about a task and its turn, and what it reports from outside the turn's own commits."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from domain import lifecycle
from domain.budgets import Amounts, allowance
from domain.outcomes import Usage
from domain.permissions import Permissions
from domain.projects import ASIDES, SandboxKind
from domain.providers import TRAITS
from domain.status import Hold, State, Status
from domain.workspace import Prerequisite
from store import attachments, budgets, controls, dependencies, landings, spending, turns
from store.admission import sandbox_kind
from store.database import Tx
from store.secrets import Keyring
from store.tables import Account, Agent, Attachment, FollowUp, Project, Task, Turn
from store.transitions import set_status

_OPEN_TURNS = select(Turn.task_id).where(col(Turn.ended_at).is_(None))
_NO_TOOLS = Permissions(read=False, write=False, shell=False, network=False)


@dataclass(frozen=True)
class Brief:
    task: Task
    turn: Turn
    project: Project
    agent: Agent
    account: Account | None
    keyring: Keyring
    attachments: Sequence[Attachment]
    sandbox: SandboxKind
    # What the budgets leave, as this attempt begins.
    allowance: Amounts
    # Whose work goes into a workspace that is made now.
    prerequisites: Sequence[Prerequisite]
    # The follow-up for which the work is first moved onto newer work: a landing's conflict, or an update.
    catching_up_for: str | None


@dataclass(frozen=True)
class Standing:
    """What applying a control needs to know."""

    status: Status
    sandbox: SandboxKind | None
    turn: int
    # The last turn's outcome is stored, so nothing more will be read from its journals.
    all_stored: bool


def load(tx: Tx, task_id: int, number: int) -> Brief | None:
    """None once the turn is closed."""
    turn = tx.get(Turn, (task_id, number))
    if turn is None or turn.ended_at:
        return None
    return compose(tx, tx.get_one(Task, task_id), turn, tx.get_one(Agent, turn.agent_id))


def compose(tx: Tx, task: Task, turn: Turn, agent: Agent) -> Brief:
    if task.kind in ASIDES and TRAITS[agent.provider].separate_tools:
        # It reads anybody's text beside its user's private tasks. This copy is never stored.
        agent = Agent(**dict(agent))
        agent.permissions = _NO_TOOLS
    project = tx.get_one(Project, task.project_id)
    files = attachments.of_task(tx, task.id)
    account = tx.get(Account, turn.account_id) if turn.account_id else None
    left = allowance(budgets.balances(tx, task, agent.id))
    keyring, sandbox = Keyring(tx, task), sandbox_kind(tx, task)
    prerequisites = [] if task.checkpoint and task.bases is not None else _prerequisites(tx, task)
    return Brief(
        task,
        turn,
        project,
        agent,
        account,
        keyring,
        files,
        sandbox,
        left,
        prerequisites,
        _catching_up_for(tx, task, turn.number),
    )


def _prerequisites(tx: Tx, task: Task) -> list[Prerequisite]:
    return [
        Prerequisite(each.key, each.turns, each.checkpoint or "", landings.proposed_message(tx, each), each.bases or [])
        for each in dependencies.sources(tx, task)
    ]


def _catching_up_for(tx: Tx, task: Task, number: int) -> str | None:
    for follow_up_id in filter(None, (task.updating_follow_up, task.landing and task.landing.follow_up_id)):
        if (follow_up := tx.get(FollowUp, follow_up_id)) and follow_up.turn == number:
            return follow_up.id
    return None


def load_if_new(tx: Tx, task_id: int, number: int) -> Brief | None:
    """Only for a turn that this very transaction has opened."""
    return load(tx, task_id, number) if tx.get_one(Turn, (task_id, number)).started_at == tx.now else None


def task_of(tx: Tx, task_id: int) -> Task | None:
    return tx.get(Task, task_id)


def standing(tx: Tx, task_id: int) -> Standing | None:
    task = tx.get(Task, task_id)
    if task is None:
        return None
    last = turns.latest(tx, task)
    return Standing(task.status, task.sandbox, task.turns - 1, all_stored=not last or last.outcome is not None)


def is_open(tx: Tx, task_id: int, number: int) -> bool:
    turn = tx.get(Turn, (task_id, number))
    return turn is not None and turn.ended_at is None


def hold_turn(tx: Tx, task_id: int, number: int, why: Hold, cause: str) -> None:
    """A turn has met a limit. If it has ended meanwhile, the next one is not to blame."""
    task = tx.get(Task, task_id)
    if task and task.status.turn_open and task.turns - 1 == number and not task.status.halt:
        controls.hold(tx, task, why, cause)


def clock_in(tx: Tx, task_id: int, number: int, active_seconds: float) -> float | None:
    """Count a turn's time against its budgets. Returns how long it can surely go on, if any budget limits that."""
    turn = tx.get(Turn, (task_id, number))
    if turn is None or turn.outcome:
        return None
    task = tx.get_one(Task, task_id)
    spending.record(tx, task, turn, Usage(), active_seconds)
    seconds = budgets.enforce(tx, task, turn).seconds
    # Every open turn may be drawing on the same budget.
    return None if seconds is None else seconds / len(tx.all(_OPEN_TURNS))


def report_trouble(tx: Tx, task_id: int, cause: str) -> None:
    """The open turn cannot go on for now."""
    task = tx.get(Task, task_id)
    if task and task.status.turn_open:
        set_status(tx, task, lifecycle.report(task.status, State.WAITING, cause))
