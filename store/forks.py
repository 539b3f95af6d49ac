"""Makes an independent task of another's files and conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import col, select

from domain.access import Person
from domain.beginnings import Files, PastTurn
from domain.events import Event, EventType
from domain.forks import Context, Forking
from domain.redaction import Redactor
from domain.rewinds import check_at_rest
from store import access, attachments, beginnings, events, handoffs, launches, rewinds, secrets, sharing, tasks
from store.database import Tx
from store.rows import Page, Window, page_by_number, require_work
from store.secrets import Keyring
from store.tables import FollowUp, Note, Task, Turn

_TAKEN = ("number", "prompt", "outcome", "started_at", "ended_at", "delivered", "agent_id", "model")


@dataclass(frozen=True)
class Plan:
    source: Task
    redactor: Redactor
    # The conversation that the fork takes. Each turn's checkpoint comes along, so that it can be rewound too.
    turns: Sequence[PastTurn]
    # It takes the files as they are now, not as that last turn left them.
    at_end: bool


def plan(tx: Tx, person: Person, source: Task, number: int | None, context: Context) -> Plan:
    require_work(source, "Fork")
    # A handoff is written by an agent.
    tasks.require_creating(tx, person, source.project_id, start=context is Context.COMPACT)
    check_at_rest(source.status, "fork", has_run=source.turns > 0)
    if number is not None:
        rewinds.require_files(rewinds.turn_of(tx, source, number), "Fork it at another turn, or at its end.")
    numbers = rewinds.branch(tx, source, source.last_turn if number is None else number)
    query = select(Turn).where(Turn.task_id == source.id, col(Turn.number).in_(numbers)).order_by(col(Turn.number))
    taken = [
        PastTurn(**{name: getattr(turn, name) for name in (*_TAKEN, "checkpoint", "bases")}) for turn in tx.exec(query)
    ]
    redactor = Keyring(tx, source).redactor
    if source.owner_id != person.id:
        # The new owner's agent could repeat what its prompts hold, and they may read them only redacted.
        taken = [replace(turn, prompt=redactor.redact(turn.prompt)) for turn in taken]
    return Plan(source, redactor, taken, at_end=number is None)


def create(
    tx: Tx,
    person: Person,
    planned: Plan,
    task_id: int,
    files: Files | None,
    context: Context,
    choices: Mapping[str, Any],
) -> Task:
    """`choices` are the fields in which it differs from its source."""
    source = tx.get_one(Task, planned.source.id)
    rewinds.require_unchanged(source, planned.source)
    *earlier, last = planned.turns
    agent_id = choices.get("agent_id") or launches.agent_of(tx, source)
    fields = launches.setup_of(source) | launches.model_and_account(tx, person, source, agent_id) | dict(choices)
    fields |= {"id": task_id, "agent_id": agent_id, "sharing": sharing.derived(tx, source.project_id, [source])}
    fields |= {"forked_from": source.id, "forking": Forking(last.number), "bases": files.bases if files else None}
    fields["carried_secrets"] = secrets.carried_from(tx, [source], person.id)
    fork = tasks.create(tx, person, fields, [], start=False)
    if files:
        beginnings.give_files(tx, fork, files)
        # A rewind to the point of the fork gives the files that it began with.
        last = replace(last, checkpoint=files.checkpoint, bases=files.bases)
    beginnings.give_turns(tx, fork, [*earlier, last], "forked")
    numbers = [turn.number for turn in planned.turns]
    beginnings.copy_events(tx, fork, source, numbers)
    _copy_follow_ups_and_attachments(tx, planned, fork, numbers)
    fork.checks = source.checks if planned.at_end else rewinds.checks_of(tx, source, last.number)
    if planned.at_end and (note := rewinds.unsent_note(tx, source)):
        tx.add(Note(task_id=fork.id, text=note, of_rewind=True))
    for task, control in ((source, "fork"), (fork, "forked")):
        data = {"control": control, "by": person.name, "turn": last.number}
        events.append(tx, task, [Event(EventType.CONTROL, None, data)])
    beginnings.stage(tx, fork, None)
    if context is Context.COMPACT:
        handoffs.ask(tx, fork)
    return fork


def of_task(tx: Tx, person: Person, source: Task, window: Window) -> Page[Task]:
    """Its direct forks that the person may see."""
    query = select(Task).where(Task.forked_from == source.id, col(Task.deleted_at).is_(None), access.seen(tx, person))
    return page_by_number(tx, query, Task.id, window)


def _copy_follow_ups_and_attachments(tx: Tx, planned: Plan, fork: Task, turns: Sequence[int]) -> None:
    """Those that went into these turns. What still waits stays the source's."""
    copies: dict[str | None, str | None] = {None: None}
    query = select(FollowUp).where(FollowUp.task_id == planned.source.id, col(FollowUp.turn).in_(turns))
    for sent in tx.exec(query).all():
        kept = sent.model_dump(
            include={"author_id", "from_itself", "quotes_logs", "model", "position", "send_at", "turn", "created_at"}
        )
        tx.add(copy := FollowUp(**kept, task_id=fork.id, text=planned.redactor.redact(sent.text)))
        copies[sent.id] = copy.id
    tx.flush()
    for file in attachments.of_task(tx, planned.source.id):
        if file.follow_up_id in copies and file.turn in (None, *turns):
            tx.add(attachments.copy_of(file, task_id=fork.id, turn=file.turn, follow_up_id=copies[file.follow_up_id]))
