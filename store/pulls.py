"""Following a task's pull requests, and sending their feedback to its agent."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlmodel import col, select

from domain.access import Permission, Person
from domain.commands import Errand, Wakeup
from domain.errors import Conflict, Forbidden
from domain.events import Event, EventType, fit_to_show
from domain.keys import task_key
from domain.landing import Destination, is_pending
from domain.limits import MAX_NAME_CHARS
from domain.pulls import (
    MAX_FEEDBACK_AT_ONCE,
    MAX_FEEDBACK_CHARS,
    Ci,
    Feedback,
    Mergeability,
    Pull,
    PullState,
    feedback_prompt,
)
from domain.status import Column
from store import access, events, follow_ups, landings
from store.database import Tx
from store.secrets import Keyring
from store.tables import Project, PullWatch, Task
from store.tables.projects import SecretUse

# The wait between looks is this part of the time for which nothing has changed, within these multiples of the setting.
_PART_OF_QUIET, _LONGEST_WAIT = 0.1, 30


@dataclass(frozen=True)
class Watched:
    revision: int
    seconds_left: float
    pulls: Sequence[Pull]
    # The address and token of each repository.
    remotes: dict[str, tuple[str, str]]
    sent: set[str]
    unsent: dict[str, Feedback]


def follow(tx: Tx, task_id: int, destinations: Sequence[Destination]) -> None:
    """A landing has pushed to these."""
    pushed = {
        each.repository: Pull(
            each.repository, int(link.rpartition("/")[2]), link, PullState.OPEN, Ci.NONE, Mergeability.UNKNOWN, None
        )
        for each in destinations
        if (link := each.pull_request)
    }
    if pushed and (task := tx.get(Task, task_id)):
        task.pull_requests = [*({each.repository: each for each in task.pull_requests or ()} | pushed).values()]
        watch = tx.get(PullWatch, task.id) or PullWatch(task_id=task.id, changed_at=tx.now)
        watch.unsent, watch.answering_run = [], None
        tx.add(watch)
        _look_soon(tx, watch)


def refresh(tx: Tx, task: Task) -> None:
    if (watch := tx.get(PullWatch, task.id)) is None:
        raise Conflict(f"{task.key} has no pull request. Set the project's landing to pull_request, and land it.")
    _look_soon(tx, watch)


def load(tx: Tx, task_id: int) -> Watched | None:
    watch, task = tx.get(PullWatch, task_id), tx.get(Task, task_id)
    if not (watch and watch.due_at and task):
        return None
    tokens, project = Keyring(tx, task).values(SecretUse.REPOSITORY), tx.get_one(Project, task.project_id)
    return Watched(
        watch.revision,
        (watch.due_at - tx.now).total_seconds(),
        task.pull_requests or (),
        {each.name: (each.url, tokens[each.url]) for each in project.repositories if each.url in tokens},
        set(watch.sent_ids),
        {each.id: each for each in watch.unsent},
    )


def record(
    tx: Tx, task_id: int, revision: int, seen: list[Pull], feedback: Sequence[Feedback], asked_to_wait: float
) -> float | None:
    """Returns the seconds until the next look, or None if there is none."""
    if (watch := tx.get(PullWatch, task_id)) is None or watch.revision != revision:
        return 0 if watch else None
    task = tx.get_one(Task, task_id)
    redactor = Keyring(tx, task).redactor
    seen = [replace(pull, trouble=pull.trouble and fit_to_show(pull.trouble, redactor)) for pull in seen]
    before = (task.pull_requests, watch.unsent)
    events.record(tx, task, *filter(None, map(_news, task.pull_requests or (), seen)))
    task.pull_requests = seen
    if not any(pull.trouble for pull in seen):
        watch.unsent = [
            Feedback(
                each.id,
                fit_to_show(each.title, redactor, 4 * MAX_NAME_CHARS),
                fit_to_show(each.text, redactor, MAX_FEEDBACK_CHARS),
            )
            for each in feedback
            if each.id not in watch.sent_ids
        ][:MAX_FEEDBACK_AT_ONCE]
    if before != (seen, watch.unsent) or watch.answering_run:
        watch.changed_at = tx.now
    _carry_on(tx, task, watch)
    if task.deleted_at or not any(pull.is_open for pull in seen):
        watch.due_at = None
        return None
    usual = tx.settings.pull_request_poll_seconds
    quiet = (tx.now - watch.changed_at).total_seconds()
    seconds = max(asked_to_wait, usual, min(quiet * _PART_OF_QUIET, usual * _LONGEST_WAIT))
    watch.due_at, watch.limited_until = (tx.now + timedelta(seconds=each) for each in (seconds, asked_to_wait))
    return seconds


def send_feedback(tx: Tx, person: Person, task: Task) -> None:
    """A person's sending also starts the count of rounds afresh."""
    if not (watch := tx.get(PullWatch, task.id)) or not watch.unsent:
        raise Conflict("There is no failed check or review comment that the agent has not been sent.")
    follow_ups.send(tx, person, task, follow_ups.Draft(_take_prompt(watch), quotes_logs=True))
    watch.rounds = 0


def due_by(tx: Tx, soon: datetime) -> Iterator[Wakeup]:
    for task_id in tx.exec(select(PullWatch.task_id).where(col(PullWatch.due_at) <= soon)):
        yield Wakeup(Errand.PULL_REQUESTS, task_key(task_id), task_id)


def _look_soon(tx: Tx, watch: PullWatch) -> None:
    watch.revision += 1
    watch.changed_at, watch.due_at = tx.now, max(tx.now, watch.limited_until or tx.now)
    tx.notices.append(Wakeup(Errand.PULL_REQUESTS, task_key(watch.task_id), watch.task_id))


def _carry_on(tx: Tx, task: Task, watch: PullWatch) -> None:
    """What the project has asked to happen by itself. A task that a person has stopped or taken up is left alone."""
    project = tx.get_one(Project, task.project_id)
    if task.status.in_progress or is_pending(task.landing) or task.deleted_at or project.archived:
        return
    answered = watch.answering_run is not None and watch.answering_run == task.run_id
    watch.answering_run = None
    is_pushed = task.checkpoint == task.landed_checkpoint
    if answered and not is_pushed:
        passed = task.column in (Column.IN_REVIEW, Column.DONE) and all(check.passed for check in task.checks)
        if project.settings.push_fixes and passed and any(pull.is_open for pull in task.pull_requests or ()):
            with suppress(Conflict, Forbidden):
                owner = access.person(tx, task.owner_id, "the pull request's feedback")
                access.require(tx, owner, Permission.APPROVE, task)
                landings.request(tx, task, owner, None)
    elif (
        is_pushed
        and task.column is not Column.TODO
        and watch.unsent
        and watch.rounds < project.settings.feedback_rounds
    ):
        watch.rounds += 1
        follow_ups.send_unattended(tx, task, _take_prompt(watch), "the pull request")
        watch.answering_run = task.run_id


def _take_prompt(watch: PullWatch) -> str:
    feedback, watch.unsent = watch.unsent, []
    watch.sent_ids = [*watch.sent_ids, *(each.id for each in feedback)]
    return feedback_prompt(feedback)


def _news(before: Pull, now: Pull) -> Event | None:
    name = f"Pull request #{now.number} of {now.repository}"
    if before.is_open and not now.is_open:
        return Event(EventType.LANDING, f"{name} was {now.state}.", {"state": now.state})
    if now.ci is Ci.FAILED is not before.ci:
        return Event(EventType.WARNING, f"{name} has a failed check.")
    return None
