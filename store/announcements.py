"""Tells people and webhooks of a task's move, in the transaction that moved it."""

from domain.chat import ChatKind
from domain.notifications import Occasion, cause_of
from domain.projects import TaskKind
from domain.sharing import private_to
from domain.status import Status
from domain.webhooks import WebhookEvent, events_of
from store import chat, controls, leads, notifications, webhooks
from store.database import Tx
from store.tables import Agent, Project, Task

_PURPOSES = {
    TaskKind.PLAN: "answer",
    TaskKind.REVIEW: "review a task",
    TaskKind.JUDGE: "judge variants",
    TaskKind.HANDOFF: "write a fork's handoff",
}


def of_move(tx: Tx, task: Task, before: Status, after: Status) -> None:
    for event in events_of(before, after):
        webhooks.emit(tx, task, event, after)
        if event is WebhookEvent.APPROVAL_REQUESTED:
            notifications.notify(tx, task, Occasion.APPROVAL, notifications.approvers(tx, task))
        elif event is WebhookEvent.HELD and after.hold:
            notifications.notify(tx, task, Occasion.HOLD, [task.owner_id], cause_of(after.hold))
        elif event is WebhookEvent.COMPLETED and not _lead_reviews(tx, tx.get_one(Project, task.project_id)):
            of_review(tx, task)
        elif event is WebhookEvent.FAILED and not after.hold and not tx.get_one(Project, task.project_id).autopilot:
            notifications.notify(tx, task, Occasion.FAILURE, [task.owner_id])


def of_consultation_to_approve(tx: Tx, asking: Task) -> None:
    """It has no card, and the message outlasts it. So that names no other task, and is as open as it is now."""
    notifications.notify(tx, asking, Occasion.APPROVAL, notifications.approvers(tx, asking))
    agent = tx.get_one(Agent, asking.agent_id).name
    said = f"{agent} needs approval to {_PURPOSES[asking.kind]}. Approve or reject {asking.key}."
    audience = private_to(asking.owner_id, asking.sharing)
    chat.post(tx, asking.project_id, ChatKind.SYSTEM, controls.STOKER, said, private_to=audience)


def of_review(tx: Tx, task: Task) -> None:
    notifications.notify(tx, task, Occasion.REVIEW, [task.owner_id])


def of_question(tx: Tx, task: Task) -> None:
    if task.is_work:
        webhooks.emit(tx, task, WebhookEvent.QUESTION_ASKED)
        notifications.notify(tx, task, Occasion.QUESTION, [task.owner_id])


def _lead_reviews(tx: Tx, project: Project) -> bool:
    """Then a person is needed only if the lead gives no verdict."""
    return project.settings.lead_review and leads.of(tx, project) is not None
