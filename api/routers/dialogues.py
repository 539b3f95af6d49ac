"""Side chats and Ask. A dialogue is its owner's alone: to anyone else it does not exist."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query

from api.calls import Call, MayView, Paging, SignedIn
from api.schemas.common import Id, Items
from api.schemas.dialogues import (
    ActionCardView,
    AnswererView,
    DialogueEdit,
    DialogueSummary,
    DialogueView,
    FirstQuestion,
    HandOff,
    NextQuestion,
    QuestionView,
    SideQuestion,
)
from domain.access import Permission, Person
from domain.action_cards import CardState, consequence, heading
from domain.asking import Facts
from domain.keys import number_in, task_key
from domain.status import State
from store import access, action_cards, answerers, answering, asking_facts, dialogues, tasks
from store.database import Tx
from store.rows import page_of_list
from store.tables import ActionCard, Agent, Dialogue, Question, Task

router = APIRouter(tags=["ask"])


@router.post("/tasks/{key}/side-chats", status_code=201, summary="Begin a side chat about a task")
async def begin_side_chat(call: MayView, key: str, body: SideQuestion) -> DialogueView:
    """The task's agent does not hear it. It needs tasks:execute in the project, as it runs an agent."""

    def begin(tx: Tx) -> DialogueView:
        dialogue = dialogues.begin(tx, call.person, tasks.get(tx, key), body.text)
        dialogues.ask(tx, call.person, dialogue, body.text, body.agent_id)
        return _view(tx, call.person, dialogue)

    return await call.write(begin)


@router.get("/tasks/{key}/side-chats", summary="List your side chats about a task, the latest first")
async def list_side_chats(call: MayView, key: str, window: Paging) -> Items[DialogueSummary]:
    page = await call.read(lambda tx: dialogues.page(tx, call.person, tasks.get(tx, key), window))
    return Items[DialogueSummary].of(page.map(_summary))


@router.post("/ask", status_code=201, summary="Begin a chat with Ask")
async def begin_asking(call: SignedIn, body: FirstQuestion) -> DialogueView:
    """The answer comes later: read the dialogue until its last question is no longer `thinking`."""
    counts = await call.read(lambda tx: asking_facts.counts(tx, call.person))

    def begin(tx: Tx) -> DialogueView:
        dialogue = dialogues.begin(tx, call.person, None, body.text, allow_actions=body.allow_actions)
        _ask(tx, call.person, dialogue, body, counts)
        return _view(tx, call.person, dialogue)

    return await call.write(begin)


@router.get("/ask", summary="List your chats with Ask, the latest first")
async def list_chats_with_ask(call: SignedIn, window: Paging) -> Items[DialogueSummary]:
    page = await call.read(lambda tx: dialogues.page(tx, call.person, None, window))
    return Items[DialogueSummary].of(page.map(_summary))


@router.get("/ask/agents", summary="List the agents that can answer you, the default first")
async def list_answerers(
    call: SignedIn, window: Paging, task: Annotated[Id | None, Query(description="For a side chat about it.")] = None
) -> Items[AnswererView]:
    def read(tx: Tx) -> list[AnswererView]:
        about = access.task(tx, call.person, task, Permission.VIEW) if task else None
        able = answerers.for_side_chat(tx, call.person, about) if about else answerers.for_ask(tx, call.person)
        return [AnswererView.of(each.agent) for each in able]

    return Items[AnswererView].of(page_of_list(await call.read(read), window))


@router.get("/dialogues/{dialogue_id}", summary="Read a side chat, or a chat with Ask")
async def get_dialogue(call: SignedIn, dialogue_id: str) -> DialogueView:
    return await call.read(lambda tx: _view(tx, call.person, dialogues.get(tx, call.person, dialogue_id)))


@router.patch("/dialogues/{dialogue_id}", summary="Turn Allow Actions on or off")
async def edit_dialogue(call: SignedIn, dialogue_id: str, body: DialogueEdit) -> DialogueView:
    return await _change(call, dialogue_id, lambda _, dialogue: dialogues.allow_actions(dialogue, body.allow_actions))


@router.delete("/dialogues/{dialogue_id}", status_code=204, summary="Delete a chat, with its cards")
async def delete_dialogue(call: SignedIn, dialogue_id: str) -> None:
    await call.write(lambda tx: dialogues.delete(tx, dialogues.get(tx, call.person, dialogue_id)))


@router.post("/dialogues/{dialogue_id}/questions", status_code=201, summary="Ask the next question of a chat")
async def ask_next_question(call: SignedIn, dialogue_id: str, body: NextQuestion) -> DialogueView:
    def count(tx: Tx) -> list[Facts]:
        return [] if dialogues.get(tx, call.person, dialogue_id).task_id else asking_facts.counts(tx, call.person)

    counts = await call.read(count)
    return await _change(call, dialogue_id, lambda tx, dialogue: _ask(tx, call.person, dialogue, body, counts))


@router.post("/dialogues/{dialogue_id}/stop", summary="Stop waiting for an answer, and end its agent")
async def stop_answering(call: SignedIn, dialogue_id: str) -> DialogueView:
    return await _change(call, dialogue_id, dialogues.stop)


@router.post("/dialogues/{dialogue_id}/cards/{card_id}/confirm", summary="Carry out one of Ask's cards")
async def confirm_card(call: SignedIn, dialogue_id: str, card_id: str) -> ActionCardView:
    """409, with nothing changed, if its target has changed, it has been decided, or Allow Actions is off."""

    def confirm(tx: Tx, dialogue: Dialogue, card: ActionCard) -> None:
        action_cards.confirm(tx, call.person, dialogue, card)

    return await _decide(call, dialogue_id, card_id, confirm)


@router.post("/dialogues/{dialogue_id}/cards/{card_id}/dismiss", summary="Turn down one of Ask's cards")
async def dismiss_card(call: SignedIn, dialogue_id: str, card_id: str) -> ActionCardView:
    return await _decide(call, dialogue_id, card_id, lambda tx, _, card: action_cards.dismiss(tx, card))


def _ask(tx: Tx, person: Person, dialogue: Dialogue, body: NextQuestion, counts: list[Facts]) -> None:
    dialogues.ask(tx, person, dialogue, body.text, body.agent_id, number_in(body.viewing or ""), counts)


async def _change(call: Call, dialogue_id: str, operation: Callable[[Tx, Dialogue], None]) -> DialogueView:
    def change(tx: Tx) -> DialogueView:
        operation(tx, dialogue := dialogues.get(tx, call.person, dialogue_id))
        return _view(tx, call.person, dialogue)

    return await call.write(change)


async def _decide(
    call: Call, dialogue_id: str, card_id: str, operation: Callable[[Tx, Dialogue, ActionCard], None]
) -> ActionCardView:
    def decide(tx: Tx) -> ActionCardView:
        dialogue = dialogues.get(tx, call.person, dialogue_id)
        card = action_cards.get(tx, dialogue, card_id)
        if task := tx.get(Task, card.action.task_id):
            access.require(tx, call.person, Permission.VIEW, task)
        operation(tx, dialogue, card)
        return _card_view(tx, call.person, dialogue, card)

    return await call.write(decide)


def _summary(dialogue: Dialogue) -> DialogueSummary:
    return DialogueSummary.of(dialogue, task=task_key(dialogue.task_id) if dialogue.task_id else None)


def _view(tx: Tx, person: Person, dialogue: Dialogue) -> DialogueView:
    asked = answering.questions(tx, dialogue)
    questions = [_question_view(tx, person, dialogue, each) for each in asked]
    return DialogueView.of(_summary(dialogue), agent_id=asked[-1].agent_id, questions=questions)


def _question_view(tx: Tx, person: Person, dialogue: Dialogue, question: Question) -> QuestionView:
    status = tx.get_one(Task, question.asker_id).status if question.asker_id else None
    held_up = status and status.state in (State.WAITING, State.PAUSED)
    plain = {
        "agent": tx.get_one(Agent, question.agent_id).name,
        "waits_for": status.reason if status and held_up else None,
    }
    if answering.is_withheld(tx, person, question):
        return QuestionView.of(question, **plain, answer=None, notes=[answering.WITHHELD], cards=[], links=[])
    cards = [_card_view(tx, person, dialogue, card) for card in action_cards.of_question(tx, question)]
    return QuestionView.of(question, **plain, cards=cards, links=[*map(HandOff.of, question.links)])


def _card_view(tx: Tx, person: Person, dialogue: Dialogue, card: ActionCard) -> ActionCardView:
    action, target, task = card.action, card.target, tx.get(Task, card.action.task_id)
    key = task_key(action.task_id)
    return ActionCardView.of(
        card,
        kind=action.kind,
        task=key,
        task_title=task.title if task and not task.deleted_at else None,
        heading=heading(action.kind, key, target),
        consequence=consequence(action.kind, target),
        place=target.place,
        text=target.text,
        new_text=action.new_text,
        refusal=action_cards.why_not(tx, person, dialogue, card) if card.state is CardState.PENDING else None,
    )
