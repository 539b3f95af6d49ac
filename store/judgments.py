"""A judge ranks a group's variants. The question is a hidden task, so any provider and account can answer it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlmodel import col, select

from domain import prompts
from domain.access import Permission, Person
from domain.commands import Errand, Wakeup
from domain.errors import Conflict, Invalid, NotFound
from domain.events import Event, EventType, fit_to_show
from domain.projects import TaskKind
from domain.redaction import Redactor
from domain.rewinds import is_at_rest
from domain.snooze import is_working
from domain.variants import Entrant, Evidence, JudgmentState, judging_prompt, ranking_in
from domain.workspace import some_of
from store import access, consultations, controls, events, leads, projects, sharing, slots, turns
from store.audience import Audience
from store.database import Tx
from store.secrets import Keyring, carried_from
from store.tables import Agent, Consultation, Group, Judgment, Project, Task

_MAX_REASON_CHARS = 10_000
_PENDING = select(Judgment).where(col(Judgment.state).in_((JudgmentState.WAITING, JudgmentState.JUDGING)))


@dataclass(frozen=True)
class Contestant:
    task: Task
    redactor: Redactor


def request(
    tx: Tx, person: Person, group: Group, variants: Sequence[Task], agent_id: str | None, criteria: str
) -> Judgment:
    """It ranks the variants that have begun by now, once they have all finished."""
    project = tx.get_one(Project, group.project_id)
    access.require_in(tx, person, Permission.EXECUTE, project.id)
    projects.refuse_if_archived(project)
    begun = [each for each in variants if each.turns or each.status.in_progress]
    if len(begun) < 2:
        raise Conflict("A judge needs two variants that have run or are running. Start another first.")
    able = [*filter(None, [leads.of(tx, project)]), *slots.members(tx, project.id)]
    agent = next((each for each in able if agent_id in (None, each.id)), None)
    if agent is None:
        raise Invalid("agent_id: the judge is the project's lead or one of its members. Name one, or add one.")
    entrants = [Entrant(each.id, None) for each in begun]
    judgment = Judgment(
        group_id=group.id,
        owner_id=person.id,
        agent_id=agent.id,
        criteria=criteria,
        entrants=entrants,
        created_at=tx.now,
    )
    tx.add(judgment)
    _announce(tx, judgment, person.name)
    return judgment


def of_group(tx: Tx, person: Person, group: Group) -> list[Judgment]:
    """The newest first. A judgment speaks of every entrant, so it is for those who see them all."""
    found = tx.exec(select(Judgment).where(Judgment.group_id == group.id).order_by(col(Judgment.created_at).desc()))
    sees_all = access.sees_every_task(tx, person, group.project_id)

    def is_seen(judgment: Judgment) -> bool:
        hidden = access.hidden_among(tx, person, _ids(judgment))
        # Nobody can say any more who might see an erased task, but the judgment's author did.
        return not hidden or (judgment.owner_id == person.id and not any(tx.get(Task, each) for each in hidden))

    return [each for each in found.all() if sees_all or is_seen(each)]


def get(tx: Tx, person: Person, group: Group, judgment_id: str) -> Judgment:
    for judgment in of_group(tx, person, group):
        if judgment.id == judgment_id:
            return judgment
    raise NotFound("The group has no such judgment. It may have been removed.")


def contestants(tx: Tx, judgment_id: str) -> list[Contestant]:
    """Empty unless it is time to put the question."""
    judgment = tx.get(Judgment, judgment_id)
    if judgment is None or judgment.state is not JudgmentState.WAITING or _unfinished(tx, judgment):
        return []
    return [Contestant(task, Keyring(tx, task).redactor) for task in _living(tx, judgment)]


def begin(tx: Tx, judgment_id: str, diffs: Mapping[Entrant, str]) -> None:
    """Each diff is that of an entrant at its checkpoint. If one has moved on since, nothing begins."""
    found = contestants(tx, judgment_id)
    if len(found) < 2 or [Entrant(each.task.id, each.task.checkpoint) for each in found] != [*diffs]:
        return
    judgment, variants = tx.get_one(Judgment, judgment_id), [each.task for each in found]
    evidence = [_evidence(tx, each, diff) for each, diff in zip(found, diffs.values(), strict=True)]
    question, title = judging_prompt(evidence, judgment.criteria), f"Judge {some_of([each.key for each in variants])}"
    consultation, agent = Consultation(project_id=variants[0].project_id), tx.get_one(Agent, judgment.agent_id)
    audience = Audience(access.person(tx, judgment.owner_id), sharing.derived(tx, consultation.project_id, variants))
    judge = consultations.ask(tx, consultation, agent, audience, title, question, TaskKind.JUDGE)
    judge.carried_secrets = carried_from(tx, variants, judge.owner_id)
    judgment.state, judgment.judge_id, judgment.entrants = JudgmentState.JUDGING, judge.id, [*diffs]
    _announce(tx, judgment, agent.name)


def advance(tx: Tx, judgment_id: str) -> str:
    """Take the ranking if it has come. Returns what is next: "ask", "wait" or "close"."""
    judgment = tx.get(Judgment, judgment_id)
    if judgment is None or judgment.ended_at:
        return "close"
    if not _is_due(tx, judgment):
        return "wait"
    if judgment.judge_id:
        _take_answer(tx, judgment, tx.get_one(Task, judgment.judge_id))
    elif len(_living(tx, judgment)) < 2:
        _end(
            tx,
            judgment,
            JudgmentState.FAILED,
            "Fewer than two of its variants are left in the group, and shared with its author.",
        )
    elif access.hidden_among(tx, access.person(tx, judgment.owner_id), [each.id for each in _living(tx, judgment)]):
        _end(tx, judgment, JudgmentState.FAILED, "Whoever asked for it may no longer see every variant.")
    elif tx.get_one(Agent, judgment.agent_id).deleted_at:
        _end(tx, judgment, JudgmentState.FAILED, "Its judge has been removed. Ask another.")
    return "close" if judgment.ended_at else "ask"


def remove(tx: Tx, actor: str, judgment: Judgment) -> None:
    """A judge that is at work is stopped."""
    _dismiss_judge(tx, judgment)
    _announce(tx, judgment, actor)
    tx.delete(judgment)


def remove_all(tx: Tx, group_id: str) -> None:
    for judgment in tx.exec(select(Judgment).where(Judgment.group_id == group_id)).all():
        remove(tx, controls.STOKER, judgment)
    tx.flush()


def waits_for(tx: Tx, judgment: Judgment) -> str | None:
    if judgment.judge_id:
        return tx.get_one(Task, judgment.judge_id).status.reason
    unfinished = [] if judgment.ended_at else _unfinished(tx, judgment)
    return f"It waits for {some_of([each.key for each in unfinished])} to finish." if unfinished else None


def is_outdated(tx: Tx, judgment: Judgment) -> bool:
    """A variant's files have changed since the judge saw them."""
    seen = {each.task_id: each.checkpoint for each in judgment.entrants}
    changed = any(task.checkpoint != seen[task.id] for task in _living(tx, judgment))
    return changed and judgment.state is not JudgmentState.WAITING


def any_under_way(tx: Tx, group_id: str) -> bool:
    """Whether one will end with nobody's help, leaving aside the variants that it waits for."""
    return any(
        _is_due(tx, each) or (each.judge_id and is_working(tx.get_one(Task, each.judge_id).status))
        for each in tx.exec(_PENDING.where(Judgment.group_id == group_id)).all()
    )


def wake(tx: Tx, group_id: str) -> None:
    tx.notices += [_wakeup(each) for each in tx.exec(_PENDING.where(Judgment.group_id == group_id))]


def wake_for(tx: Tx, judge: Task) -> None:
    tx.notices += [
        _wakeup(each) for each in tx.exec(_PENDING.where(Judgment.judge_id == judge.id)).all() if _is_due(tx, each)
    ]


def owed(tx: Tx) -> Iterator[Wakeup]:
    return (_wakeup(each) for each in tx.exec(_PENDING).all() if _is_due(tx, each))


def _ids(judgment: Judgment) -> list[int]:
    return [each.task_id for each in judgment.entrants]


def _living(tx: Tx, judgment: Judgment) -> list[Task]:
    """One that has been made private since is not put before the author's judge."""
    found = (tx.get(Task, each) for each in access.among(tx, access.person(tx, judgment.owner_id), _ids(judgment)))
    return [task for task in found if task and not task.deleted_at and task.group_id == judgment.group_id]


def _unfinished(tx: Tx, judgment: Judgment) -> list[Task]:
    return [task for task in _living(tx, judgment) if not is_at_rest(task.status)]


def _is_due(tx: Tx, judgment: Judgment) -> bool:
    if judgment.judge_id:
        return consultations.is_over(tx.get_one(Task, judgment.judge_id))
    return not _unfinished(tx, judgment)


def _evidence(tx: Tx, contestant: Contestant, diff: str) -> Evidence:
    task = contestant.task
    asked = prompts.instructions(task.title, task.description, task.acceptance_criteria, again=False)
    return Evidence(task.key, contestant.redactor.redact(asked), task.state, turns.report(tx, task), task.checks, diff)


def _take_answer(tx: Tx, judgment: Judgment, judge: Task) -> None:
    name, reply = tx.get_one(Agent, judge.agent_id).name, consultations.answer(tx, judge)
    redactor = Keyring(tx, judge).redactor
    if found := ranking_in(reply or "", _ids(judgment)):
        summary, reasons = found
        by_id = {each.task_id: each for each in judgment.entrants}
        judgment.entrants = [
            replace(by_id[task_id], reason=fit_to_show(reason, redactor, _MAX_REASON_CHARS))
            for task_id, reason in reasons.items()
        ]
    elif not reply:
        summary = f"{name} did not answer. {judge.status.cause or ''}".strip()
    else:
        summary = prompts.paragraphs(f"{name}'s answer did not rank each variant once. It was:", reply)
    state = JudgmentState.DONE if found else JudgmentState.FAILED
    _end(tx, judgment, state, fit_to_show(summary, redactor, _MAX_REASON_CHARS))


def _end(tx: Tx, judgment: Judgment, state: JudgmentState, summary: str) -> None:
    judgment.state, judgment.summary, judgment.ended_at = state, summary, tx.now
    _dismiss_judge(tx, judgment)
    _announce(tx, judgment, tx.get_one(Agent, judgment.agent_id).name)


def _dismiss_judge(tx: Tx, judgment: Judgment) -> None:
    if judgment.judge_id:
        consultations.close(tx, tx.get_one(Consultation, -judgment.judge_id))
        judgment.judge_id = None


def _wakeup(judgment: Judgment) -> Wakeup:
    return Wakeup(Errand.JUDGE, judgment.id)


def _announce(tx: Tx, judgment: Judgment, actor: str) -> None:
    """To the variants' readers, to its workflow, and through that notice to the snoozes that wait for it."""
    living = _living(tx, judgment)
    for task in living:
        events.append(tx, task, [Event(EventType.EDITED, None, {"by": actor, "fields": ["judgments"]})])
    tx.notices.append(Wakeup(Errand.JUDGE, judgment.id, living[0].id if living else None))
