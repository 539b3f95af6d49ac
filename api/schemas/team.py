from datetime import datetime

from pydantic import ConfigDict, Field

from api.schemas.common import AttachmentIds, Body, Prompt, View
from domain.chat import ChatKind
from domain.memory import DecisionState, MemoryKind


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


class MemoryView(View):
    id: int
    project_id: str
    task: str | None
    kind: MemoryKind
    text: str
    state: DecisionState | None = Field(description="For a decision.")
    created_at: datetime
