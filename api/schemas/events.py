from datetime import datetime
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from domain.events import EventType
from domain.keys import task_key
from store.events import StoredEvent


# Not a model: a stream carries tens of thousands of these a second.
class EventView(TypedDict):
    task: str
    seq: Annotated[int, Field(description="Counts from 1 within the task, with no gaps.")]
    turn: int | None
    type: EventType
    text: str | None
    data: dict[str, Any] | None
    at: datetime


def event_view(event: StoredEvent) -> EventView:
    _, _, task_id, seq, turn, kind, text, data, at = event
    return {"task": task_key(task_id), "seq": seq, "turn": turn, "type": kind, "text": text, "data": data, "at": at}
