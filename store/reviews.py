"""The lead's review of a project's finished tasks, one at a time."""

from dataclasses import dataclass, replace

from sqlmodel import col, select

from domain import lifecycle, prompts
from domain.chat import ChatKind
from domain.events import Event, EventType, fit_to_show
from domain.lead import MAX_RETURNS, Verdict, answer_in, review_prompt, review_standing
from domain.memory import MemoryKind
from domain.redaction import Redactor
from domain.status import Column, State
from store import access, announcements, chat, consultations, events, landings, leads, memory, sharing, turns
from store.audience import Audience
from store.database import Tx
from store.secrets import Keyring
from store.tables import Agent, Consultation, Note, Project, Task
from store.transitions import set_status

_MAX_NOTE_CHARS = 20_000


@dataclass(frozen=True)
class Candidate:
    task: Task
    redactor: Redactor


def next_candidate(tx: Tx, project_id: str) -> Candidate | None:
    project = tx.get(Project, project_id)
    if not project or not project.settings.lead_review or project.archived or not leads.of(tx, project):
        return None
    unreviewed = select(Task).where(
        Task.project_id == project_id,
        Task.column == Column.IN_REVIEW,
        Task.state == State.COMPLETED,
        Task.id > 0,
        col(Task.deleted_at).is_(None),
        col(Task.reviewed_run).is_distinct_from(Task.run_id),
    )
    task = tx.exec(unreviewed.order_by(col(Task.idle_since)).limit(1)).first()
    return Candidate(task, Keyring(tx, task).redactor) if task else None


def has_work(tx: Tx, project_id: str) -> bool:
    return bool(_under_way(tx, project_id) or next_candidate(tx, project_id))


def begin(tx: Tx, seen: Task, diff: str) -> None:
    """`seen` is the task as it was when its diff was read. If it has changed since, nothing begins."""
    candidate = None if _under_way(tx, seen.project_id) else next_candidate(tx, seen.project_id)
    if not candidate or (candidate.task.id, candidate.task.turns) != (seen.id, seen.turns):
        return
    task = candidate.task
    lead = leads.of(tx, tx.get_one(Project, task.project_id))
    assert lead, "a candidate's project has one"
    audience = Audience(access.person(tx, task.owner_id), sharing.derived(tx, task.project_id, [task]))
    question = review_prompt(
        prompts.instructions(task.title, task.description, task.acceptance_criteria, again=False),
        turns.report(tx, task),
        task.checks,
        diff,
        chat.recent(tx, task.project_id, Audience.of(tx, task), ChatKind.INTERVENTION),
    )
    consultation = Consultation(project_id=task.project_id, reviewed_id=task.id, reviewed_run=task.run_id)
    asking = consultations.ask(tx, consultation, lead, audience, f"Review {task.key}", question)
    asking.carried_secrets = task.carried_secrets


def show_standing(tx: Tx, asking: Task) -> None:
    """The review has no card, so the task that it is about says how it stands."""
    consultation = tx.get(Consultation, -asking.id)
    if task := consultation and _awaiting(tx, consultation):
        cause = review_standing(tx.get_one(Agent, asking.agent_id).name, asking.key, asking.state)
        set_status(tx, task, replace(task.status, cause=cause))


def conclude(tx: Tx, project_id: str) -> bool:
    """Apply the verdict, if there is one by now. Returns whether the lead is free for the next task."""
    consultation = _under_way(tx, project_id)
    if consultation is None:
        return True
    asking = consultations.asking(tx, consultation)
    if task := _awaiting(tx, consultation):
        if not consultations.is_over(asking):
            return False
        _apply(tx, task, tx.get_one(Agent, asking.agent_id).name, consultations.answer(tx, asking), asking)
    consultations.close(tx, consultation)
    return True


def _awaiting(tx: Tx, consultation: Consultation) -> Task | None:
    """The task, while the verdict still counts. Moving a card marks its run as reviewed."""
    task = tx.get(Task, consultation.reviewed_id)
    counts = task and not task.deleted_at and task.run_id == consultation.reviewed_run != task.reviewed_run
    return task if counts else None


def _under_way(tx: Tx, project_id: str) -> Consultation | None:
    query = select(Consultation).where(
        Consultation.project_id == project_id, col(Consultation.reviewed_id).is_not(None)
    )
    return tx.exec(query).first()


def _apply(tx: Tx, task: Task, lead: str, reply: str | None, asking: Task) -> None:
    verdict = answer_in(reply or "", Verdict)
    said = verdict.note if verdict else reply if reply is not None else asking.status.cause or ""
    note = fit_to_show(said, Keyring(tx, task).redactor, _MAX_NOTE_CHARS)
    task.reviewed_run = task.run_id
    events.append(
        tx, task, [Event(EventType.REVIEW, note, {"by": lead, "verdict": verdict.verdict if verdict else "unclear"})]
    )
    if verdict is None:
        set_status(tx, task, replace(task.status, cause=f"{lead} gave no clear verdict, so it is yours to decide."))
        chat.report(tx, task, f"{lead} gave no clear verdict on {task.key}. It stays in review.")
        announcements.of_review(tx, task)
    elif verdict.verdict == "approve":
        task.revision_note = None
        set_status(tx, task, lifecycle.move(task.status, Column.DONE, lead))
        chat.report(tx, task, f"{lead} approved {task.key}. {note}".strip())
        landings.request_if_wanted(tx, task)
    else:
        _send_back(tx, task, lead, note)


def _send_back(tx: Tx, task: Task, lead: str, note: str) -> None:
    task.returns += 1
    task.revision_note = note
    tx.add(Note(task_id=task.id, text=f"{lead} reviewed your work and sent it back: {note}"))
    memory.remember(tx, task, MemoryKind.REVIEW, f"{task.title}: {note}")
    set_status(tx, task, lifecycle.send_back(task.status, lead, held=task.returns >= MAX_RETURNS))
    chat.report(tx, task, f"{lead} sent {task.key} back. {note}".strip())
