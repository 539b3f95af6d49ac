"""What waits for a task's next turn: follow-ups, thread notes and attachments."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Integer, bindparam
from sqlmodel import col, select, update

from domain import prompts
from domain.projects import TaskKind
from domain.status import State, Status
from store import memory
from store.database import Tx
from store.tables import Attachment, FollowUp, Note, Task, Turn

_TASK = bindparam("task", type_=Integer)
_FOLLOW_UPS = (
    select(FollowUp)
    .where(FollowUp.task_id == _TASK, col(FollowUp.turn).is_(None), col(FollowUp.due_at).is_(None))
    .order_by(col(FollowUp.immediate).desc(), col(FollowUp.position))
)
_FIRST_TWO = _FOLLOW_UPS.limit(2)
_NOTES = select(Note).where(Note.task_id == _TASK, col(Note.turn).is_(None)).order_by(col(Note.id))
_FILES = select(Attachment).where(Attachment.task_id == _TASK, col(Attachment.turn).is_(None))


def waiting(tx: Tx, task_id: int) -> Sequence[FollowUp]:
    """In the order of delivery."""
    return tx.all(_FOLLOW_UPS, task=task_id)


def due(tx: Tx, task: Task) -> Sequence[FollowUp]:
    """The follow-ups that the next turn takes."""
    first = tx.all(_FIRST_TWO, task=task.id)
    if len(first) > 1 and first[1].immediate:
        return [follow_up for follow_up in waiting(tx, task.id) if follow_up.immediate]
    blocked = task.needs_briefing or task.needs_continuing or task.status.queue_held
    return [follow_up for follow_up in first[:1] if follow_up.immediate or not blocked]


def lift_idle_hold(tx: Tx, task: Task, status: Status) -> Status:
    """A hold keeps back the follow-ups that it caught. With none left, it ends when the task is set going."""
    if status.queue_held and all(follow_up.immediate for follow_up in waiting(tx, task.id)):
        return replace(status, queue_held=False)
    return status


def hold_immediate(tx: Tx, task: Task) -> None:
    """A stop also holds what was about to skip the queue."""
    task.needs_continuing = False
    for follow_up in waiting(tx, task.id):
        follow_up.immediate = False


def reset_loop_counts(task: Task) -> None:
    """A person has stepped in, so what is capped against running on by itself starts afresh."""
    task.self_wakes = task.check_retries = task.returns = 0


def take(tx: Tx, task: Task, follow_ups: Sequence[FollowUp], turn: int, *, briefed_before: bool) -> str:
    """Mark what goes into a turn, and return its prompt."""
    briefing = _briefing(tx, task, again=briefed_before) if task.needs_briefing else ""
    notes, files = tx.all(_NOTES, task=task.id), tx.all(_FILES, task=task.id)
    # Whatever else the turn is asked takes the place of "carry on".
    continuation = prompts.CONTINUE if task.needs_continuing and not (briefing or follow_ups) else ""
    task.needs_briefing = task.needs_continuing = False
    senders = {None, *(follow_up.id for follow_up in follow_ups)}
    taken: list[FollowUp | Note | Attachment] = [*follow_ups, *notes]
    for row in taken + [file for file in files if file.follow_up_id in senders]:
        row.turn = turn
    asked = prompts.paragraphs(briefing, continuation, *(follow_up.text for follow_up in follow_ups))
    return prompts.with_notes(asked, [note.text for note in notes])


def give_back(tx: Tx, task: Task, turn: Turn) -> None:
    """The turn ended before its agent got the prompt, so the next one takes all of it again."""
    task.needs_briefing = task.needs_briefing or turn.briefing
    task.needs_continuing = task.needs_continuing and turn.continuing
    for follow_up in tx.exec(select(FollowUp).where(FollowUp.task_id == task.id, FollowUp.turn == turn.number)).all():
        follow_up.turn, follow_up.immediate = None, task.status.phase is State.QUEUED or not task.status.queue_held
    for table in (Note, Attachment):
        tx.exec(update(table).where(col(table.task_id) == task.id, col(table.turn) == turn.number).values(turn=None))


def _briefing(tx: Tx, task: Task, *, again: bool) -> str:
    if not task.is_work:
        # A reviewer gets only the decisions: the best match for its question would be the report that it holds.
        about = task.description if task.kind is TaskKind.PLAN else ""
        return prompts.paragraphs(memory.recall(tx, task, about), task.description)
    instructions = prompts.instructions(task.title, task.description, task.acceptance_criteria, again=again)
    return prompts.paragraphs(instructions, "" if again else memory.recall(tx, task, instructions))
