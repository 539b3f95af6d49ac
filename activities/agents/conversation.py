"""The conversation of an agent whose loop runs in the worker, and what a model must do to take part in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from domain.outcomes import Usage


class ToolCall(BaseModel):
    id: str
    name: str
    input: dict[str, Any]


class Entry(BaseModel):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: list[ToolCall] = []
    # For a tool's result.
    call_id: str | None = None
    failed: bool = False


@dataclass(frozen=True)
class Reply:
    entry: Entry
    usage: Usage = field(default_factory=Usage)


class Model(Protocol):
    async def reply(self, system: str, conversation: Sequence[Entry]) -> Reply: ...


def unanswered(conversation: Sequence[Entry]) -> list[ToolCall]:
    """The calls in the model's last reply that have no result yet. Results come in the order of their calls."""
    for answered, entry in enumerate(reversed(conversation)):
        if entry.role != "tool":
            return entry.calls[answered:]
    return []
