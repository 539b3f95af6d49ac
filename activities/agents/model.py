"""What a model must do to take part in the tool loop."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from pydantic_core import from_json

from activities.agents.conversation import Conversation, Entry, ToolCall
from domain.outcomes import Outcome, Usage

Json = dict[str, Any]


class Trouble(Exception):
    """The request failed, and ends the turn."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.text)
        self.outcome = outcome


class TooLong(Trouble):
    """The conversation does not fit the model."""


class Stop(Enum):
    FINISHED = auto()
    CUT_OFF = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class Offer:
    """A tool, as a model is told of it."""

    description: str
    schema: Json


@dataclass(frozen=True)
class Request:
    system: str
    conversation: Conversation
    tools: Mapping[str, Offer]


@dataclass
class Reply:
    """Filled in as it streams, so that what has come is at hand if the request is cancelled or fails."""

    pieces: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    native: list[Json] = field(default_factory=list)
    origin: str = ""
    # None until the provider reports any.
    tokens: Usage | None = None
    # None until the reply is whole.
    stop: Stop | None = None
    refusal: str = ""

    @property
    def text(self) -> str:
        return joined(self.pieces)

    def entry(self) -> Entry:
        native = self.native if self.stop is Stop.FINISHED else []
        calls = self.calls if self.stop in (Stop.FINISHED, Stop.CUT_OFF) else []
        return Entry(role="assistant", text=self.text, calls=calls, native=native, origin=self.origin if native else "")


class Model(Protocol):
    # As the price list knows it. None for a model that costs nothing.
    name: str | None

    async def answer(self, request: Request, reply: Reply) -> None:
        """Raises Trouble unless the reply is whole."""


def joined(pieces: list[str]) -> str:
    """A stream may split a surrogate pair between two pieces, or leave half of one, which could not be stored."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def tool_call(call_id: str, name: str, arguments: str) -> ToolCall:
    try:
        parsed = from_json(joined([arguments]).strip() or "{}", allow_inf_nan=False)
    except ValueError:
        parsed = None
    if isinstance(parsed, dict):
        return ToolCall(id=call_id, name=name, input=parsed)
    return ToolCall(id=call_id, name=name, input={}, malformed=True)
