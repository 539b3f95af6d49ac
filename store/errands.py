"""The errands that SQL says should be under way. The sweep wakes each, so one whose wake-up was lost still runs."""

from collections.abc import Iterator
from datetime import timedelta

from sqlmodel import col, select

from domain.commands import Errand, Wakeup
from store import autopilot, consultations, delivery_queue, handoffs, judgments, marks, pulls, reviews
from store.database import Tx
from store.tables import Consultation, FollowUp, Landing, Project


def unfinished(tx: Tx) -> Iterator[Wakeup]:
    for landing_id, task_id in tx.exec(select(Landing.id, Landing.task_id)):
        yield Wakeup(Errand.LAND, landing_id, task_id)
    # One that is due later is found by a later sweep, so the number that are scheduled costs nothing.
    soon = tx.now + timedelta(seconds=2 * tx.settings.sweep_seconds)
    due = select(FollowUp.id, FollowUp.task_id).where(col(FollowUp.due_at).is_not(None), col(FollowUp.due_at) <= soon)
    for follow_up_id, task_id in tx.exec(due.order_by(col(FollowUp.due_at))):
        yield Wakeup(Errand.FOLLOW_UP, follow_up_id, task_id)
    yield from marks.ending_by(tx, soon)
    yield from pulls.due_by(tx, tx.now)
    yield from delivery_queue.due_by(tx, soon)
    yield from handoffs.owed(tx)
    yield from judgments.owed(tx)
    for consultation in tx.exec(select(Consultation).where(col(Consultation.message_id).is_not(None))).all():
        if consultations.is_over(consultations.asking(tx, consultation)):
            yield Wakeup(Errand.PLAN, str(consultation.id))
    for project in tx.exec(select(Project)).all():
        if reviews.has_work(tx, project.id):
            yield Wakeup(Errand.REVIEW, project.id)
    if autopilot.choose(tx):
        yield Wakeup(Errand.AUTOPILOT)
