from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from api.schemas.common import NO_NUL, NOT_BLANK, AttachmentIds, Body, Prompt, View
from api.schemas.tasks import AttachmentView
from domain.chat import ChatKind
from domain.memory import MAX_STORED_CHARS, DecisionState, MemoryAction, MemoryKind
from domain.team import AgentState


class NewMessage(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Let customers export their orders as CSV."}]})

    text: Prompt
    attachment_ids: AttachmentIds = []


class MessageView(View):
    id: int
    kind: ChatKind
    author: str
    text: str
    tasks: list[str] = Field(description="The keys of the tasks that it is about.")
    at: datetime


class MessageWithFiles(MessageView):
    attachments: list[AttachmentView]


class LeadView(View):
    agent_id: str | None = Field(description="Null if neither the project nor the organization has a lead.")
    name: str | None
    planning: list[str] = Field(description="For each message that it has yet to answer, a key such as LD-3.")


class TeammateView(View):
    agent_id: str
    name: str
    state: AgentState
    reason: str | None
    until: datetime | None = Field(description="When the error of a failed run gives way to `idle`.")
    tasks: list[str] = Field(description="Up to 20 of its tasks in progress. The first accounts for its state.")
    last_task: str | None = Field(description="The task in which it last ended a turn.")


class NewDecision(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Money is stored in whole cents."}]})

    text: Annotated[str, StringConstraints(max_length=MAX_STORED_CHARS), NO_NUL, NOT_BLANK]


class MemoryView(View):
    id: int
    project_id: str
    task: str | None
    kind: MemoryKind
    text: str
    state: DecisionState | None = Field(description="For a decision.")
    actions: dict[MemoryAction, str | None] = Field(description="Null for an action that is allowed now, or why not.")
    created_at: datetime
