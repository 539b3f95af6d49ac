"""Opening a turn, recording its progress, and closing it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlmodel import col, or_, select

from domain import headway, lifecycle
from domain.accounts import AccountNews
from domain.checks import CheckResult, request_to_mend
from domain.events import UPDATES, Event, EventType, fit_to_store
from domain.forks import handed_over
from domain.limits import MAX_UPDATE_CHARS, cut
from domain.outcomes import Ending, Outcome, Usage
from domain.projects import SandboxKind
from domain.prompts import with_attachments
from domain.providers import TRAITS
from domain.redaction import Redactor
from domain.status import Halt, State, Status
from domain.workspace import Base, Change
from store import accounts, budgets, dependencies, events, follow_ups, lapses, queue, secrets, spending, trouble, upkeep
from store.database import Tx
from store.doorbell import ACTIVITY
from store.tables import Account, Agent, FollowUp, Message, Project, Result, Run, Task, Turn
from store.transitions import set_status


class Superseded(Exception):
    """Another worker has moved this turn on."""


@dataclass
class Progress:
    """What a turn has done since its last commit. All of it is stored, or none."""

    events: list[Event] = field(default_factory=list)
    messages: dict[int, str] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    bookmark: dict[str, Any] | None = None
    delivered: bool = False
    recoveries: int = 0
    active_seconds: float = 0
    phase: tuple[State, str | None] | None = None
    outcome: Outcome | None = None
    sandbox: SandboxKind | None = None
    set_up_in: str | None = None
    bases: list[Base] | None = None
    checkpoint: str | None = None
    checkpoint_failed: bool | None = None
    result: Result | None = None
    # All of this turn's results so far.
    checks: list[CheckResult] | None = None
    account: AccountNews | None = None
    # A sign-in that the CLI has refreshed, which makes the stored one useless.
    renewed_secret: str | None = None


def latest(tx: Tx, task: Task) -> Turn | None:
    return tx.get(Turn, (task.id, task.turns - 1)) if task.turns else None


def head(tx: Tx, task: Task) -> Turn | None:
    """The turn that the conversation goes on from."""
    return tx.get(Turn, (task.id, task.last_turn)) if task.turns else None


def begin(tx: Tx, task: Task, agent: Agent, account: Account | None, taken: Sequence[FollowUp], status: Status) -> None:
    previous, followed = latest(tx, task), head(tx, task)
    briefing, continuing = task.needs_briefing, task.needs_continuing
    prompt = queue.take(tx, task, taken, lapses.notes(tx, task), task.turns)
    run = tx.get_one(Run, task.run_id)
    run.agent_id = agent.id
    takes_up = continuing and not taken and previous and previous.agent_id == agent.id
    chosen = [follow_up.model for follow_up in reversed(queue.latest_request(tx, task) if takes_up else taken)] + [
        task.model,
        agent.model,
    ]
    turn = Turn(
        task_id=task.id,
        number=task.turns,
        run_id=run.id,
        agent_id=agent.id,
        account_id=account.id if account else None,
        account_version=account.version if account else None,
        model=next(filter(None, chosen), None),
        prompt=prompt,
        briefing=briefing,
        continuing=continuing,
        inherits_processes=task.status.occupied,
        follows=followed.number if followed else -1,
        retelling=task.needs_retelling,
        last_delivered=(followed.number if followed.delivered else followed.last_delivered) if followed else -1,
        bookmark=previous.bookmark if previous else {},
        leased=tx.settings.many_machines and tx.get_one(Project, task.project_id).settings.takeover,
        started_at=tx.now,
    )
    tx.add_known(turn, (task.id, turn.number))
    if task.prerequisite_ids and not task.checkpoint:
        task.carried_secrets = secrets.carried_from(tx, [task, *dependencies.sources(tx, task)], task.owner_id)
    task.turns += 1
    task.head, task.needs_retelling = None, False
    task.checks, task.headway = [], headway.Headway(tx.now, 0, None)
    set_status(tx, task, status)
    events.record(tx, task, Event(EventType.PROMPT, prompt, {"run_id": run.id, "agent": agent.name}))


def commit(tx: Tx, task_id: int, number: int, revision: int, progress: Progress, redactor: Redactor) -> Status:
    turn = tx.get(Turn, (task_id, number))
    if turn is None or turn.revision != revision or turn.ended_at:
        raise Superseded
    task = tx.get_one(Task, task_id)
    if progress.usage.unpriced_calls > 0 and not turn.usage.unpriced_calls:
        budgets.warn_of_unknown_price(tx, task, turn)
    spent = spending.record(tx, task, turn, progress.usage, progress.active_seconds)
    if turn.account_id and (progress.account or progress.renewed_secret):
        accounts.learn(tx, turn, progress.account, progress.renewed_secret)
    if progress.result:
        _keep_result(tx, task, turn, progress.result)
    tx.topics.add(ACTIVITY)
    turn.revision += 1
    turn.delivered |= progress.delivered
    if progress.delivered:
        upkeep.tell_app_server(tx, task)
    turn.recoveries += progress.recoveries
    _set_given(turn, progress, "bookmark", "outcome", "checkpoint", "checkpoint_failed")
    _set_given(task, progress, "sandbox", "set_up_in", "bases", "checkpoint", "checks")
    for position, body in progress.messages.items():
        tx.add(Message(task_id=task_id, number=position, turn=number, sealed=tx.vault.seal(body)))
    _record_output(tx, task, list(fit_to_store(progress.events, redactor)))
    if progress.phase:
        set_status(tx, task, lifecycle.report(task.status, *progress.phase))
    if spent and not (turn.outcome and turn.outcome.ending is Ending.COMPLETED):
        budgets.enforce(tx, task, turn)
    return task.status


def is_at_work(tx: Tx, task_id: int, number: int, moves: int) -> bool:
    """Its agent has the prompt and has not answered, on the machine that it had after so many moves."""
    turn = tx.get(Turn, (task_id, number))
    return turn is not None and turn.delivered and not turn.outcome and turn.moves == moves


def keep_interim(tx: Tx, number: int, moves: int, checkpoint: str, result: Result) -> None:
    """The turn's own checkpoint stays unset: that one says that all its work is saved."""
    if is_at_work(tx, result.task_id, number, moves):
        task = tx.get_one(Task, result.task_id)
        task.checkpoint = checkpoint
        _keep_result(tx, task, tx.get_one(Turn, (task.id, number)), result)


def _keep_result(tx: Tx, task: Task, turn: Turn, result: Result) -> None:
    if result.summary != getattr(tx.get(Result, task.id), "summary", None):
        task.summarised_in = turn.run_id
    tx.merge(result)
    measure_changes(task, result.changes)


def changes(tx: Tx, task: Task) -> Sequence[Change]:
    result = tx.get(Result, task.id)
    return result.changes if result else ()


def measure_changes(task: Task, changes: Sequence[Change]) -> None:
    task.changed_files = len(changes)
    task.additions = sum(change.additions or 0 for change in changes)
    task.deletions = sum(change.deletions or 0 for change in changes)


def close(tx: Tx, task: Task) -> None:
    turn = tx.get_one(Turn, (task.id, task.turns - 1))
    if turn.outcome is None:
        return
    warm = stays_warm(tx.get_one(Agent, turn.agent_id), turn.outcome)
    outcome, status = trouble.absorb(tx, task, turn, turn.outcome)
    if outcome.ending is Ending.COMPLETED:
        task.needs_continuing = False
        if not status.halt and not status.asking:
            _send_back_failed_checks(tx, task)
    goes_on = task.needs_continuing
    if not turn.delivered:
        sent_on = status.halt is Halt.INTERRUPT and not status.queue_held
        queue.give_back(tx, task, turn, at_once=goes_on or sent_on)
    more = goes_on or bool(lapses.due(tx, task))
    status = lifecycle.settle(replace(status, queue_held=task.status.queue_held), outcome, more=more, warm=warm)
    if status.state is State.COMPLETED:
        events.append(tx, task, [Event(EventType.REPORT, report(tx, task))])
    elif turn.outcome.ending is not Ending.COMPLETED and not task.status.halt:
        events.append(tx, task, [Event(EventType.ERROR, turn.outcome.text, {"kind": turn.outcome.ending})])
    if not turn.checkpoint_failed:
        turn.checkpoint, turn.bases = task.checkpoint, task.bases
    turn.ended_at = task.idle_since = tx.now
    task.headway = None
    set_status(tx, task, status)


def report(tx: Tx, task: Task) -> str:
    """The summary that the agent wrote in this run, or else its last reply."""
    result, last = tx.get(Result, task.id) if task.summarised_in == task.run_id else None, head(tx, task)
    return (result and result.summary) or (last.outcome.text if last and last.outcome else "")


def stays_warm(agent: Agent, outcome: Outcome) -> bool:
    return outcome.ending is Ending.COMPLETED and TRAITS[agent.provider].converses


def exchanges(
    tx: Tx, task_id: int, before: int, files: Mapping[int, Sequence[str]] | None = None
) -> list[tuple[str, str]]:
    """What was asked and answered in the conversation's earlier turns. `files` are the paths attached to each."""
    query = select(Turn.number, Turn.prompt, col(Turn.outcome), col(Turn.handoff))
    query = query.where(Turn.task_id == task_id, Turn.number < before, ~col(Turn.rewound))
    found: list[tuple[str, str]] = []
    paths: list[str] = []
    for number, prompt, outcome, handoff in tx.exec(
        query.where(or_(col(Turn.delivered), col(Turn.handoff).is_not(None))).order_by(col(Turn.number))
    ):
        attached = (files or {}).get(number, ())
        paths += attached
        if handoff:
            found = [handed_over(with_attachments(handoff, paths))]
        else:
            said = outcome.text if outcome and outcome.ending is Ending.COMPLETED else "[This turn was cut short.]"
            found.append((with_attachments(prompt, attached), said))
    return found


def messages(tx: Tx, task_id: int, first: int) -> list[str]:
    query = select(Message.sealed).where(Message.task_id == task_id, Message.number >= first)
    return [tx.vault.unseal(sealed) for sealed in tx.exec(query.order_by(col(Message.number)))]


def _send_back_failed_checks(tx: Tx, task: Task) -> None:
    request = request_to_mend(task.checks)
    if request is None or task.check_retries >= tx.get_one(Project, task.project_id).settings.check_retries:
        task.check_retries = 0
        return
    task.check_retries += 1
    follow_ups.send_unattended(tx, task, request, "the checks").immediate = True


def _set_given(row: Task | Turn, progress: Progress, *names: str) -> None:
    for name in names:
        if (given := getattr(progress, name)) is not None:
            setattr(row, name, given)


def _record_output(tx: Tx, task: Task, output: Sequence[Event]) -> None:
    if not output:
        return
    events.append(tx, task, output)
    task.last_activity_at = tx.now
    task.headway = task.headway and headway.advance(task.headway, output)
    if update := next((event.text for event in reversed(output) if event.type in UPDATES and event.text), None):
        task.latest_update = cut(update, MAX_UPDATE_CHARS)
