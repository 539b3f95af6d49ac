"""Side chats and Ask. Only a dialogue's owner reads any of this."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from domain.action_cards import Action, CardState, Target
from domain.asking import QuestionState
from domain.signposts import Signpost
from store.tables.columns import choice, partial_index, random_id, task_id, value


class Dialogue(SQLModel, table=True):
    __table_args__ = (Index(None, "owner_id", "task_id", "asked_at"),)

    id: str = random_id("dlg")
    owner_id: str = Field(foreign_key="user.id")
    # The task of a side chat. With none, it is with Ask.
    task_id: int | None = task_id(default=None, index=True)
    title: str
    allow_actions: bool = False
    asked_at: datetime


class Question(SQLModel, table=True):
    __table_args__ = (partial_index("ix_question_unanswered", "asker_id", where="asker_id IS NOT NULL"),)

    id: int = Field(default=None, primary_key=True)
    dialogue_id: str = Field(foreign_key="dialogue.id", ondelete="CASCADE", index=True)
    text: str
    agent_id: str = Field(foreign_key="agent.id")
    state: QuestionState = choice(QuestionState, default=QuestionState.THINKING)
    # The hidden task that puts it, while it does.
    asker_id: int | None = None
    # The task that was on its user's screen.
    viewing_id: int | None = None
    # The tasks that the agent was told of in full, those that its searches found, and all that it was told of.
    read_ids: list[int] = value(list[int], default=[])
    found_ids: list[int] = value(list[int], default=[])
    source_ids: list[int] = value(list[int], default=[])
    # Its user's tasks by project and state, counted just before it was stored.
    counts: list[dict[str, Any]] = value(list[dict[str, Any]], default=[])
    look_ups: int = 0
    # Or why there is none.
    answer: str | None = None
    # Why a card that was proposed was not prepared.
    notes: list[str] = value(list[str], default=[])
    links: list[Signpost] = value(list[Signpost], default=[])
    at: datetime


class ActionCard(SQLModel, table=True):
    id: str = random_id("crd")
    question_id: int = Field(foreign_key="question.id", ondelete="CASCADE", index=True)
    position: int
    action: Action = value(Action)
    target: Target = value(Target)
    state: CardState = choice(CardState, default=CardState.PENDING)
    decided_at: datetime | None = None
