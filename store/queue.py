"""What waits for a task's next turn: follow-ups, thread notes and attachments."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import col, select, update

from domain import prompts
from domain.status import Status
from store.database import Tx
from store.tables import Attachment, FollowUp, Note, Task, Turn


def waiting(tx: Tx, task_id: int) -> Sequence[FollowUp]:
    """In the order of delivery."""
    query = select(FollowUp).where(FollowUp.task_id == task_id, col(FollowUp.turn).is_(None))
    return tx.exec(query.order_by(col(FollowUp.immediate).desc(), col(FollowUp.position))).all()


def due(tx: Tx, task: Task) -> Sequence[FollowUp]:
    """The follow-ups that the next turn takes."""
    queued = waiting(tx, task.id)
    immediate = [follow_up for follow_up in queued if follow_up.immediate]
    return immediate or ([] if task.needs_briefing or task.status.queue_held else queued[:1])


def lift_idle_hold(tx: Tx, task: Task, status: Status) -> Status:
    """A hold keeps back the follow-ups that it caught. With none left, it ends when the task is set going."""
    if status.queue_held and all(follow_up.immediate for follow_up in waiting(tx, task.id)):
        return replace(status, queue_held=False)
    return status


def hold_immediate(tx: Tx, task: Task) -> None:
    """A stop also holds what was about to skip the queue."""
    for follow_up in waiting(tx, task.id):
        follow_up.immediate = False


def take(tx: Tx, task: Task, follow_ups: Sequence[FollowUp], turn: int, *, briefed_before: bool) -> str:
    """Mark what goes into a turn, and return its prompt."""
    briefing = prompts.instructions(task.title, task.description, again=briefed_before) if task.needs_briefing else ""
    task.needs_briefing = False
    notes = tx.exec(select(Note).where(Note.task_id == task.id, col(Note.turn).is_(None)).order_by(col(Note.id))).all()
    files = tx.exec(select(Attachment).where(Attachment.task_id == task.id, col(Attachment.turn).is_(None))).all()
    senders = {None, *(follow_up.id for follow_up in follow_ups)}
    taken: list[FollowUp | Note | Attachment] = [*follow_ups, *notes]
    for row in taken + [file for file in files if file.follow_up_id in senders]:
        row.turn = turn
    asked = prompts.paragraphs(briefing, *(follow_up.text for follow_up in follow_ups))
    return prompts.with_notes(asked, [note.text for note in notes])


def give_back(tx: Tx, task: Task, turn: Turn) -> None:
    """The turn ended before its agent got the prompt, so the next one takes all of it again."""
    task.needs_briefing = task.needs_briefing or turn.briefing
    for follow_up in tx.exec(select(FollowUp).where(FollowUp.task_id == task.id, FollowUp.turn == turn.number)).all():
        follow_up.turn, follow_up.immediate = None, not task.status.queue_held
    for table in (Note, Attachment):
        tx.exec(update(table).where(col(table.task_id) == task.id, col(table.turn) == turn.number).values(turn=None))
