"""A compact fork's handoff. Its own agent writes it, as a hidden task, so any provider and account will do."""

from collections.abc import Iterator
from dataclasses import replace

from sqlmodel import col, select

from domain.commands import Errand, Wakeup
from domain.events import Event, EventType, fit_to_show
from domain.forks import Context, handoff_in, handoff_question
from domain.keys import task_key
from domain.limits import MAX_HISTORY_CHARS
from domain.projects import TaskKind
from domain.providers import TRAITS
from domain.status import Pauser
from domain.workspace import some_of
from store import accounts, consultations, events, slots, turns
from store.audience import Audience
from store.database import Tx
from store.secrets import Keyring
from store.tables import Agent, Consultation, Task, Turn

_MAX_HANDOFF_CHARS = MAX_HISTORY_CHARS // 10
_PATHS_NAMED = 200


def ask(tx: Tx, fork: Task) -> None:
    assert fork.forking
    agent = next(iter(slots.candidates(tx, fork.project_id, fork.agent_id)), None)
    exchanges = turns.exchanges(tx, fork.id, fork.turns)
    if agent is None or not exchanges:
        _fall_back(tx, fork, "The project has no agent." if exchanges else "No prompt had reached an agent yet.")
    elif obstacle := accounts.obstacle(tx, fork, agent, accounts.for_task(tx, fork, agent)):
        _fall_back(tx, fork, obstacle.cause)
    else:
        paths = [change.path for change in turns.changes(tx, fork)]
        question = handoff_question(exchanges, some_of(paths, _PATHS_NAMED))
        consultation = Consultation(project_id=fork.project_id, fork_id=fork.id)
        title = f"Write the handoff for {fork.key}"
        writer = consultations.ask(tx, consultation, agent, Audience.of(tx, fork), title, question, TaskKind.HANDOFF)
        writer.account_id, writer.model, writer.carried_secrets = fork.account_id, fork.model, fork.carried_secrets
        fork.forking = replace(fork.forking, context=Context.COMPACT, writer_id=writer.id)
        tx.notices.append(wakeup(fork.id))


def conclude(tx: Tx, fork_id: int) -> bool:
    """Keep the handoff, or fall back on the full history. Returns whether nothing is left to wait for."""
    consultation = tx.exec(select(Consultation).where(Consultation.fork_id == fork_id)).first()
    if consultation is None:
        return True
    if not _is_due(tx, consultation):
        return False
    if fork := _fork(tx, consultation):
        _take_answer(tx, fork, consultations.asking(tx, consultation))
        if fork.status.wants_turn:
            slots.wake(tx, fork)
    consultations.close(tx, consultation)
    return True


def text_of(tx: Tx, fork: Task) -> str | None:
    return tx.get_one(Turn, (fork.id, fork.forking.turn)).handoff if fork.forking else None


def wakeup(fork_id: int) -> Wakeup:
    return Wakeup(Errand.HANDOFF, task_key(fork_id), fork_id)


def wake_for(tx: Tx, writer: Task) -> None:
    consultation = tx.get(Consultation, -writer.id)
    if consultation and consultation.fork_id and _is_due(tx, consultation):
        tx.notices.append(wakeup(consultation.fork_id))


def owed(tx: Tx) -> Iterator[Wakeup]:
    for consultation in tx.exec(select(Consultation).where(col(Consultation.fork_id).is_not(None))).all():
        if consultation.fork_id and _is_due(tx, consultation):
            yield wakeup(consultation.fork_id)


def _fork(tx: Tx, consultation: Consultation) -> Task | None:
    fork = tx.get(Task, consultation.fork_id)
    return fork if fork and not fork.deleted_at else None


def _is_due(tx: Tx, consultation: Consultation) -> bool:
    writer = consultations.asking(tx, consultation)
    # The fork would wait for as long as the provider turns its writer away, even once it had another account.
    turned_away = not writer.status.turn_open and (
        writer.status.backoffs > 1 or Pauser.ACCOUNT in writer.status.pausers
    )
    return not _fork(tx, consultation) or consultations.is_over(writer) or turned_away


def _take_answer(tx: Tx, fork: Task, writer: Task) -> None:
    assert fork.forking
    agent, reply = tx.get_one(Agent, writer.agent_id), consultations.answer(tx, writer)
    if handoff := handoff_in(reply or "", from_a_model=TRAITS[agent.provider].converses):
        shown = fit_to_show(handoff, Keyring(tx, fork).redactor, _MAX_HANDOFF_CHARS)
        tx.get_one(Turn, (fork.id, fork.forking.turn)).handoff = shown
        fork.forking = replace(fork.forking, writer_id=None)
        events.append(tx, fork, [Event(EventType.CONTROL, None, {"control": "handoff", "by": agent.name})])
    elif reply is None:
        _fall_back(tx, fork, f"{agent.name} did not answer. {writer.status.cause or ''}".strip())
    else:
        _fall_back(tx, fork, f"{agent.name}'s answer held no handoff.")


def _fall_back(tx: Tx, fork: Task, why: str) -> None:
    assert fork.forking
    fork.forking = replace(fork.forking, context=Context.FULL, writer_id=None, fallback=why)
    text = f"No compact handoff could be written, so the fork has the full history. {why}"
    events.append(tx, fork, [Event(EventType.WARNING, text)])
