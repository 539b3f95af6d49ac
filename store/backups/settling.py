"""Makes restored rows safe to start on. What was under way or due in them may have gone on since, in the original."""

from dataclasses import dataclass, replace

from sqlalchemy import String, cast
from sqlmodel import SQLModel, col, delete, or_, select, update

from domain import lifecycle
from domain.events import Event, EventType
from domain.outcomes import Ending, Outcome
from domain.prompts import paragraphs
from domain.status import Column, Effect, Hold, State
from store import audit, controls, deliveries, dependencies, events, landings, objectives, tasks, turns
from store.backups.records import Deleted, Manifest
from store.engines import bulk
from store.reactions import react
from store.tables import (
    Attachment,
    Command,
    Delivery,
    FollowUp,
    Landing,
    Note,
    Objective,
    PauseAll,
    Project,
    PullWatch,
    Recurring,
    Remnant,
    Task,
    TemporalClaim,
    Worker,
)
from store.transaction import Tx
from store.transitions import set_status

# The original may have given these keys to tasks since, and pushed branches that are named after them.
KEYS_SKIPPED = 1000
_ACTOR = "a restore"
_TO_THE_AGENT = (
    "Your last turn was cut short, and your files were restored from a backup of an earlier moment. Anything that you "
    "were doing outside the workspace may or may not have been done: check before you repeat it."
)


@dataclass(frozen=True)
class Settled:
    held: list[str]
    # The tasks with a scheduled follow-up whose time has passed.
    overdue: list[str]
    landings: list[str]


def settle(tx: Tx, manifest: Manifest, deleted: Deleted) -> Settled:
    restored = f"Restored from a backup of {manifest.taken_at:%Y-%m-%d %H:%M} UTC."
    audit.record(tx, "service", "restored", "Stoker", {"from": manifest.installation, "taken": str(manifest.taken_at)})
    _forget_sandboxes(tx)
    tx.exec(delete(TemporalClaim))
    held = _hold_work(tx, f"{restored} The original may have gone on with it since: check that first.")
    settled = Settled(held, _hold_overdue(tx, restored), _refuse_landings(tx, restored))
    _stop_what_starts_itself(tx, restored)
    _delete(tx, deleted)
    # A parent is not woken, and nobody is notified, by a hold that is no news of the work itself.
    tx.moves[:] = [move for move in tx.moves if not move[0].is_work]
    react(tx)
    table = SQLModel.metadata.tables["task"]
    bulk.count_on_from(tx.connection(), table, (bulk.last_id(tx.connection(), table) or 0) + KEYS_SKIPPED)
    return settled


def _forget_sandboxes(tx: Tx) -> None:
    """Each is rebuilt from its checkpoint when it is next needed."""
    gone = dict.fromkeys(("sandbox", "set_up_in", "upkeep", "edited_at", "editors", "worker_id", "workflow_run"))
    tx.exec(update(Task).where(or_(*(getattr(Task, name).is_not(None) for name in gone))).values(gone))
    tx.exec(delete(Remnant))
    tx.exec(delete(Worker))
    owed = select(Command.task_id).where(col(Command.applied_at).is_(None))
    at_rest = (col(Task.tended_since).is_not(None), col(Task.deleted_at).is_(None), col(Task.id).not_in(owed))
    tx.exec(update(Task).where(*at_rest).values(tended_since=None))
    for task in tx.exec(select(Task).where(col(Task.app_server).is_not(None))).all():
        if (app := task.app_server) and app.wanted:
            task.app_server = replace(app, wanted=False, run=app.run + 1)


def _hold_work(tx: Tx, cause: str) -> list[str]:
    stored = cast(Task.status, String)
    bound = (stored.like('%"occupied":true%'), stored.like('%"stranded_on":"%'))
    live = select(Task).where(or_(Task.column == Column.IN_PROGRESS, Task.state == State.STOPPING, *bound))
    held = []
    for task in tx.exec(live.order_by(col(Task.id))).all():
        if task.status.in_progress and task.is_work:
            held.append(task.key)
        controls.hold(tx, task, Hold.RESTORED, cause)
        # No process of this installation has ever run.
        set_status(tx, task, replace(lifecycle.confirm(lifecycle.cool(task.status), Effect.KILL), stranded_on=None))
        if task.status.turn_open and (turn := turns.latest(tx, task)):
            turn.outcome = turn.outcome or Outcome(Ending.HALTED)
            turns.close(tx, task)
            # A CLI's own transcript is that of the checkpoint, and so may lack the request.
            request = f"That turn had been asked:\n\n{turn.prompt}" if turn.delivered and turn.number else ""
            tx.add(Note(task_id=task.id, text=paragraphs(_TO_THE_AGENT, request)))
    return held


def _hold_overdue(tx: Tx, restored: str) -> list[str]:
    """Such a follow-up joins the queue when the service starts, and waits there."""
    due = select(FollowUp.task_id).where(col(FollowUp.due_at) <= tx.now)
    found = tx.exec(select(Task).where(col(Task.id).in_(due)).order_by(col(Task.id))).all()
    for task in found:
        said = f"{restored} The original may have sent the follow-up that has fallen due since, so the queue is held."
        events.append(tx, task, [Event(EventType.WARNING, said)])
        set_status(tx, task, replace(task.status, queue_held=True))
    return [task.key for task in found]


def _refuse_landings(tx: Tx, restored: str) -> list[str]:
    pending = tx.exec(select(Landing, Task).join(Task).order_by(col(Task.id))).all()
    for landing, _ in pending:
        cause = f"{restored} The original may have finished this landing: look at the branch, and land again if not."
        landings.conclude(tx, landing.id, (), cause, ())
    return [task.key for _, task in pending]


def _stop_what_starts_itself(tx: Tx, restored: str) -> None:
    if not tx.get(PauseAll, 1):
        tx.add(PauseAll(by=_ACTOR, since=tx.now))
    tx.exec(update(Recurring).values(timed_since=tx.now))
    for delivery_id in tx.exec(select(Delivery.id).where(col(Delivery.due_at).is_not(None))).all():
        deliveries.drop(tx, delivery_id, f"{restored} The original may have sent this since.")
    watched = select(PullWatch, Project).select_from(PullWatch).join(Task).join(Project)
    for watch, project in tx.exec(watched.where(col(PullWatch.due_at).is_not(None))).all():
        # Its feedback now waits for a person to send it.
        watch.rounds, watch.answering_run = project.settings.feedback_rounds, None


def _delete(tx: Tx, deleted: Deleted) -> None:
    for task in filter(None, (tx.get(Task, task_id) for task_id in deleted.tasks)):
        if task.is_work:
            dependencies.detach(tx, task)
            tasks.discard(tx, task, "someone, while the backup was being taken")
        else:
            # Its question is still to be concluded, which needs no files.
            task.checkpoint = task.bases = None
    for objective in filter(None, (tx.get(Objective, objective_id) for objective_id in deleted.objectives)):
        objectives.delete(tx, objective, None)
    for blob in deleted.blobs:
        tx.exec(delete(Attachment).where(col(Attachment.blob) == blob))
