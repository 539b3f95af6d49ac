"""A user's side chats about a task, and their chats with Ask. Nobody else reads one, not even an administrator."""

from collections.abc import Sequence

from sqlmodel import col, func, select

from domain import prompts
from domain.access import Permission, Person
from domain.asking import MAX_EACH, MAX_QUESTIONS, MAX_UNANSWERED, Facts, QuestionState
from domain.errors import Conflict, NotFound
from domain.keys import numbers_in
from store import access, answerers, answering, asking_facts
from store.database import Tx
from store.rows import Page, Window, page_by_offset
from store.tables import Dialogue, Question, Task


def begin(tx: Tx, person: Person, task: Task | None, text: str, *, allow_actions: bool = False) -> Dialogue:
    if task and not task.is_work:
        raise Conflict(f"{task.key} is a single question to an agent, and has no side chats.")
    dialogue = Dialogue(
        owner_id=person.id,
        task_id=task.id if task else None,
        title=prompts.title_of(text),
        allow_actions=allow_actions,
        asked_at=tx.now,
    )
    tx.add(dialogue)
    tx.flush()
    return dialogue


def ask(
    tx: Tx,
    person: Person,
    dialogue: Dialogue,
    text: str,
    agent_id: str | None,
    viewing_id: int | None = None,
    counts: Sequence[Facts] = (),
) -> None:
    earlier = answering.questions(tx, dialogue)
    last = earlier[-1] if earlier else None
    answerer = answerers.choose(tx, person, task_of(tx, dialogue), agent_id, last.agent_id if last else None)
    _require_room(tx, person, len(earlier), last)
    named = [viewing_id or 0, *sorted(numbers_in(text)), *(last.read_ids if last else ())]
    read_ids = [task.id for task in asking_facts.seen_among(tx, person, [*dict.fromkeys(named)])][:MAX_EACH]
    question = Question(
        dialogue_id=dialogue.id,
        text=text,
        agent_id=answerer.agent.id,
        viewing_id=viewing_id if viewing_id in read_ids else None,
        read_ids=read_ids,
        counts=[*counts],
        at=tx.now,
    )
    tx.add(question)
    dialogue.asked_at = tx.now
    answering.put(tx, dialogue, question, answerer)


def get(tx: Tx, person: Person, dialogue_id: str) -> Dialogue:
    dialogue = tx.get(Dialogue, dialogue_id)
    if dialogue is None or dialogue.owner_id != person.id:
        raise NotFound("You have no such chat. It may have been deleted.")
    if task := task_of(tx, dialogue):
        access.require(tx, person, Permission.VIEW, task)
    return dialogue


def page(tx: Tx, person: Person, task: Task | None, window: Window) -> Page[Dialogue]:
    """The one that was last asked in comes first."""
    query = select(Dialogue).where(Dialogue.owner_id == person.id, Dialogue.task_id == (task.id if task else None))
    ordered = query.order_by(col(Dialogue.asked_at).desc())
    return page_by_offset(lambda offset, limit: tx.exec(ordered.offset(offset).limit(limit)).all(), window)


def task_of(tx: Tx, dialogue: Dialogue) -> Task | None:
    return tx.get(Task, dialogue.task_id) if dialogue.task_id else None


def allow_actions(dialogue: Dialogue, allowed: bool) -> None:
    if dialogue.task_id:
        raise Conflict("A side chat takes no actions. Use Ask for those.")
    dialogue.allow_actions = allowed


def stop(tx: Tx, dialogue: Dialogue) -> None:
    for question in answering.questions(tx, dialogue):
        if question.state is QuestionState.THINKING:
            answering.end(tx, question, QuestionState.STOPPED, None)


def delete(tx: Tx, dialogue: Dialogue) -> None:
    stop(tx, dialogue)
    tx.flush()
    tx.delete(dialogue)


def delete_those_about(tx: Tx, task: Task) -> None:
    for dialogue in tx.exec(select(Dialogue).where(Dialogue.task_id == task.id)).all():
        delete(tx, dialogue)


def _require_room(tx: Tx, person: Person, asked: int, last: Question | None) -> None:
    if last and last.state is QuestionState.THINKING:
        raise Conflict("The last question has no answer yet. Wait for it, or stop it.")
    if asked >= MAX_QUESTIONS:
        raise Conflict(f"A chat holds at most {MAX_QUESTIONS} questions. Begin a new one.")
    unanswered = select(func.count()).select_from(Question).join(Dialogue).where(col(Question.asker_id).is_not(None))
    if tx.exec(unanswered.where(Dialogue.owner_id == person.id)).one() >= MAX_UNANSWERED:
        raise Conflict(f"You have {MAX_UNANSWERED} questions with no answer yet. Wait for one, or stop it.")
