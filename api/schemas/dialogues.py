"""Side chats and Ask."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from api.schemas.common import NO_NUL, NOT_BLANK, Body, Id, View
from domain.action_cards import CardKind, CardState
from domain.asking import MAX_QUESTION_CHARS, QuestionState
from domain.providers import Provider


class SideQuestion(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Why did it change the schema?"}]})

    text: Annotated[str, StringConstraints(max_length=MAX_QUESTION_CHARS), NO_NUL, NOT_BLANK]
    agent_id: Id | None = Field(default=None, description="Who answers: one of `GET /ask/agents`.")


class NextQuestion(SideQuestion):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "What is it doing now?", "viewing": "TA-12"}]})

    viewing: Id | None = Field(
        default=None, description='For Ask: the key of the task that "this task" means. It counts if you may see it.'
    )


class FirstQuestion(NextQuestion):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Stop TA-12", "allow_actions": True}]})

    allow_actions: bool = Field(default=False, description="Ask may prepare cards. Each still needs confirming.")


class DialogueEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"allow_actions": False}]})

    allow_actions: bool


class ActionCardView(View):
    id: str
    kind: CardKind
    task: str
    task_title: str | None = Field(description="Null once the task has been deleted.")
    heading: str = Field(description="In Stoker's words, as `consequence` is, and never the model's.")
    consequence: str
    place: int | None = Field(description="The follow-up's place in the queue, from 1.")
    text: str | None = Field(description="The follow-up's text.")
    new_text: str | None = Field(description="What would replace it. The model wrote this.")
    state: CardState
    refusal: str | None = Field(description="Why a pending card cannot be confirmed now.")
    decided_at: datetime | None


class HandOff(View):
    label: str
    path: str = Field(description="An address in the board.")


class QuestionView(View):
    text: str
    at: datetime
    agent: str
    state: QuestionState
    answer: str | None = Field(description="Markdown from the model; if it failed, why.")
    waits_for: str | None = Field(description="What holds the answer up, if anything does.")
    notes: list[str] = Field(description="From Stoker: why a card or the answer is not there.")
    cards: list[ActionCardView]
    links: list[HandOff]


class DialogueSummary(View):
    id: str
    title: str
    task: str | None = Field(description="The task of a side chat. Null for Ask.")
    allow_actions: bool
    asked_at: datetime


class DialogueView(DialogueSummary):
    agent_id: str = Field(description="Who was last asked.")
    questions: list[QuestionView]


class AnswererView(View):
    id: str
    name: str
    provider: Provider
