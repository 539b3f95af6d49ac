"""What else follows when a task moves. It all happens in the transaction that moved it, so once or not at all."""

from domain.commands import CommandKind, Errand, Notice, Wakeup
from domain.keys import numbers_in, without_keys
from domain.memory import MemoryKind
from domain.projects import ASIDES, TaskKind
from domain.rewinds import is_at_rest
from domain.snooze import is_working
from domain.status import Column, Pauser, State, Status
from store import (
    access,
    announcements,
    answering,
    chat,
    dependencies,
    dialogues,
    editors,
    family,
    groups,
    handoffs,
    judgments,
    marks,
    memory,
    reviews,
    turns,
)
from store.database import Tx
from store.tables import Agent, Project, Run, Task


def react(tx: Tx) -> None:
    for notice in [each for each in tx.notices if isinstance(each, Notice) and each.kind is CommandKind.DELETE]:
        _to_deletion(tx, tx.get_one(Task, notice.task_id))
    if access.TOPIC in tx.topics:
        editors.check_again(tx)
    moved: dict[int, Task] = {}
    while tx.moves:
        task, before, after = tx.moves.pop(0)
        if task.is_work:
            moved[task.id] = task
            _to_work(tx, task, before, after)
        elif task.kind in ASIDES:
            answering.take_up(tx, task)
        else:
            _to_consultation(tx, task, before, after)
    _to_rest(tx, moved)


def _to_consultation(tx: Tx, task: Task, before: Status, after: Status) -> None:
    if after.state is State.AWAITING_APPROVAL and before.state is not after.state:
        announcements.of_consultation_to_approve(tx, task)
    if task.kind is TaskKind.HANDOFF:
        handoffs.wake_for(tx, task)
    elif task.kind is TaskKind.JUDGE:
        judgments.wake_for(tx, task)
    elif not after.in_progress and not after.turn_open:
        subject = str(-task.id) if task.kind is TaskKind.PLAN else task.project_id
        tx.notices.append(Wakeup(Errand(task.kind.value), subject))
    elif task.kind is TaskKind.REVIEW:
        reviews.show_standing(tx, task)


def _to_deletion(tx: Tx, task: Task) -> None:
    dialogues.delete_those_about(tx, task)
    if task.group_id:
        groups.after_a_change(tx, task.group_id)
    if task.forking and task.forking.writer_id:
        tx.notices.append(handoffs.wakeup(task.id))


def _to_rest(tx: Tx, moved: dict[int, Task]) -> None:
    """A snooze until done can end only when a task stops working, loses a follow-up or is deleted."""
    changed = {*moved, *(notice.task_id for notice in tx.notices if notice.task_id and _may_end_work(notice))}
    working = {task.id for task in moved.values() if is_working(task.status) and not task.deleted_at}
    if resting := changed - working:
        marks.wake_watchers(tx, resting)


def _may_end_work(notice: Notice | Wakeup) -> bool:
    if isinstance(notice, Wakeup):
        return notice.errand in (Errand.FOLLOW_UP, Errand.JUDGE) and not notice.delay
    return notice.kind in (CommandKind.QUEUE_CHANGED, CommandKind.DELETE)


def _to_work(tx: Tx, task: Task, before: Status, after: Status) -> None:
    if (before.column is Column.DONE) != (after.column is Column.DONE):
        dependencies.tell_dependants(tx, task)
    if after.state is State.AWAITING_APPROVAL and before.state is not after.state:
        chat.report(tx, task, f"{task.key} is waiting for approval: {task.title}")
    if Pauser.ACCOUNT in after.pausers - before.pausers:
        chat.report(tx, task, f"{task.key} is paused. {after.cause}")
    if Column.IN_REVIEW in (before.column, after.column) and before.column is not after.column:
        _to_review(tx, task, before)
    if task.deleted_at:
        return
    announcements.of_move(tx, task, before, after)
    if task.group_id and is_at_rest(after):
        judgments.wake(tx, task.group_id)
    if after.state is State.COMPLETED and before.in_progress:
        _to_finish(tx, task)
    elif after.hold and not before.hold:
        # The message is for all who see this task, and the cause may name a prerequisite that they do not.
        cause = after.cause or ""
        chat.report(tx, task, f"{task.key} is held. {without_keys(cause, numbers_in(cause) - {task.id})}")
        family.tell_parent(tx, task, f"is held. {after.cause}")
    elif after.state is State.FAILED and before.in_progress and not tx.get_one(Project, task.project_id).autopilot:
        # With autopilot it is tried again, and then either finishes or is held.
        family.tell_parent(tx, task, f"failed. {after.cause}")


def _to_review(tx: Tx, task: Task, before: Status) -> None:
    if before.column is Column.IN_REVIEW and not task.status.in_progress:
        # Whoever moves a card out of review has decided, and a verdict that comes later is void.
        task.reviewed_run = task.run_id
    if tx.get_one(Project, task.project_id).settings.lead_review:
        tx.notices.append(Wakeup(Errand.REVIEW, task.project_id))


def _to_finish(tx: Tx, task: Task) -> None:
    report = turns.report(tx, task)
    # Not the assignee, who may have been changed or taken off since the last turn.
    agent = tx.get_one(Agent, tx.get_one(Run, task.run_id).agent_id).name
    chat.report(tx, task, f"{agent} finished {task.key}: {task.title}")
    if report.strip():
        memory.remember(tx, task, MemoryKind.SUMMARY, f"{task.title}: {report}")
    family.tell_parent(tx, task, f"has finished. {report}")
