"""What waits for a task's next turn: follow-ups, thread notes and attachments."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Integer, bindparam
from sqlmodel import col, func, select, update

from domain import prompts
from domain.projects import TaskKind
from domain.status import Status
from store import memory
from store.database import Tx
from store.tables import Attachment, FollowUp, Note, Task, Turn

_TASK = bindparam("task", type_=Integer)
IN_ORDER = (
    select(FollowUp)
    .where(FollowUp.task_id == _TASK, col(FollowUp.turn).is_(None), col(FollowUp.due_at).is_(None))
    .order_by(col(FollowUp.immediate).desc(), col(FollowUp.position))
)
_FIRST_TWO = IN_ORDER.limit(2)
_IMMEDIATE = IN_ORDER.where(col(FollowUp.immediate))
_ANY_UNSENT = (
    select(FollowUp.id)
    .where(FollowUp.task_id == _TASK, col(FollowUp.turn).is_(None), ~col(FollowUp.immediate))
    .limit(1)
)
_ANY_QUEUED = _ANY_UNSENT.where(col(FollowUp.due_at).is_(None))
_NOTES = select(Note).where(Note.task_id == _TASK, col(Note.turn).is_(None)).order_by(col(Note.id))
_FILES = select(Attachment).where(Attachment.task_id == _TASK, col(Attachment.turn).is_(None))


def waiting(tx: Tx, task_id: int) -> Sequence[FollowUp]:
    """In the order of delivery."""
    return tx.all(IN_ORDER, task=task_id)


def due(tx: Tx, task: Task) -> Sequence[FollowUp]:
    """The follow-ups that the next turn takes."""
    first = tx.all(_FIRST_TWO, task=task.id)
    if len(first) > 1 and first[1].immediate:
        return tx.all(_IMMEDIATE, task=task.id)
    blocked = task.needs_briefing or task.needs_continuing or task.status.queue_held
    return [follow_up for follow_up in first[:1] if follow_up.immediate or not blocked]


def unsent_notes(tx: Tx, task: Task) -> Sequence[Note]:
    """Those that no turn has taken."""
    return tx.all(_NOTES, task=task.id)


def any_ordinary(tx: Tx, task: Task, *, or_scheduled: bool = False) -> bool:
    """Whether a follow-up waits that a hold would keep back."""
    return bool(tx.all(_ANY_UNSENT if or_scheduled else _ANY_QUEUED, task=task.id))


def lift_idle_hold(tx: Tx, task: Task, status: Status) -> Status:
    """A hold keeps back the follow-ups that it caught. With none left, it ends when the task is set going."""
    return replace(status, queue_held=False) if status.queue_held and not any_ordinary(tx, task) else status


def hold_immediate(tx: Tx, task: Task) -> None:
    """A stop also holds what was about to skip the queue, and takes back a start that the agent never heard of."""
    task.needs_continuing = False
    task.needs_briefing = task.needs_briefing and not was_briefed(tx, task)
    tx.exec(
        update(FollowUp).where(col(FollowUp.task_id) == task.id, col(FollowUp.turn).is_(None)).values(immediate=False)
    )


def was_briefed(tx: Tx, task: Task) -> bool:
    query = select(Turn.number).where(Turn.task_id == task.id, Turn.briefing, Turn.delivered)
    return bool(task.turns) and tx.exec(query.limit(1)).first() is not None


def latest_request(tx: Tx, task: Task) -> Sequence[FollowUp]:
    """The follow-ups of the latest turn that did more than take up an earlier one."""
    asked = select(func.max(Turn.number)).where(Turn.task_id == task.id, ~col(Turn.continuing)).scalar_subquery()
    query = select(FollowUp).where(FollowUp.task_id == task.id, FollowUp.turn >= asked)
    return tx.exec(query.order_by(col(FollowUp.position))).all()


def ask_again(tx: Tx, task: Task) -> bool:
    """Put what a failed turn was asked at the head of the queue. False if that was only the task's instructions."""
    request = latest_request(tx, task) if task.head is None else ()
    for follow_up in request:
        follow_up.turn, follow_up.immediate = None, True
    return bool(request)


def reset_loop_counts(task: Task) -> None:
    """A person has stepped in, so what is capped against running on by itself starts afresh."""
    task.self_wakes = task.check_retries = task.returns = 0


def take(tx: Tx, task: Task, follow_ups: Sequence[FollowUp], notes: Sequence[Note], turn: int) -> str:
    """Mark what goes into a turn, and return its prompt."""
    briefing = _briefing(tx, task, again=was_briefed(tx, task)) if task.needs_briefing else ""
    files = tx.all(_FILES, task=task.id)
    # Whatever else the turn is asked takes the place of "carry on".
    continuation = prompts.CONTINUE if task.needs_continuing and not (briefing or follow_ups) else ""
    task.needs_briefing = task.needs_continuing = False
    senders = {None, *(follow_up.id for follow_up in follow_ups)}
    taken: list[FollowUp | Note | Attachment] = [*follow_ups, *notes]
    for row in taken + [file for file in files if file.follow_up_id in senders]:
        row.turn = turn
    asked = prompts.paragraphs(briefing, continuation, *(follow_up.text for follow_up in follow_ups))
    return prompts.with_notes(asked, [note.text for note in notes])


def give_back(tx: Tx, task: Task, turn: Turn, *, at_once: bool) -> None:
    """The turn ended before its agent got the prompt, so the next one takes all of it again."""
    task.needs_briefing |= turn.briefing and (at_once or not was_briefed(tx, task))
    task.needs_continuing &= turn.continuing
    task.needs_retelling |= turn.retelling
    for follow_up in tx.exec(select(FollowUp).where(FollowUp.task_id == task.id, FollowUp.turn == turn.number)).all():
        follow_up.turn, follow_up.immediate = None, at_once
    for table in (Note, Attachment):
        tx.exec(update(table).where(col(table.task_id) == task.id, col(table.turn) == turn.number).values(turn=None))


def _briefing(tx: Tx, task: Task, *, again: bool) -> str:
    if not task.is_work:
        # A reviewer gets only the decisions: the best match for its question would be the report that it holds.
        about = task.description if task.kind is TaskKind.PLAN else ""
        return prompts.paragraphs(memory.recall(tx, task, about), task.description)
    instructions = prompts.instructions(task.title, task.description, task.acceptance_criteria, again=again)
    return prompts.paragraphs(instructions, "" if again else memory.recall(tx, task, instructions))
