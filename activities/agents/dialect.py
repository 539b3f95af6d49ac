"""What a provider that runs as a process must say: how it is started, and what its lines mean."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from activities.live_turn import LiveTurn
from domain.outcomes import Outcome

Memory = TypeVar("Memory", bound=BaseModel)


@dataclass(frozen=True)
class Launch:
    """A live agent is replaced when `argv` or `environment` change."""

    argv: list[str]
    environment: dict[str, str]
    session_arguments: list[str] = field(default_factory=list)


class Mishap(StrEnum):
    # The process died in mid-turn.
    LOST = auto()
    # The agent cannot resume its conversation, so a new one must be told the history.
    FORGOTTEN = auto()
    # The conversation has outgrown the model, so a new one must be told less of it.
    TOO_LONG = auto()


Verdict = Outcome | Mishap


class Dialect(ABC, Generic[Memory]):
    """Its memory is stored with the journal's cursor, so reading the same lines again must give the same result."""

    memory_kind: type[Memory]
    # It lives on between turns, is fed messages, and prints a protocol instead of plain text.
    long_lived: ClassVar[bool] = True

    def __init__(self, turn: LiveTurn, memory: dict[str, Any]) -> None:
        self.turn = turn
        self.memory = self.memory_kind.model_validate(memory)
        # Messages for the agent, by id. An id that was sent before is not delivered again.
        self.outgoing: dict[str, bytes] = {}

    @property
    @abstractmethod
    def needs_history(self) -> bool:
        """Whether a new process would know nothing of the earlier turns, and should be told."""

    @property
    def reusable(self) -> bool:
        """Whether the last turn's process can take this turn, given that it would be launched the same way."""
        return True

    def remember(self) -> dict[str, Any]:
        return self.memory.model_dump(mode="json")

    def forget(self) -> None:
        self.memory = self.memory_kind()

    async def look_around(self) -> None:
        """Before each batch of lines, once the process has printed anything: for news that comes in files."""

    def flush(self) -> None:
        """No more lines will be read in this attempt, so emit whatever was held back."""

    @abstractmethod
    def begin(self, message_id: str, *, new_process: bool) -> None:
        """A prompt is about to be sent."""

    @abstractmethod
    async def launch(self) -> Launch: ...

    @abstractmethod
    def ask(self, message_id: str, prompt: str) -> None:
        """Put the prompt, or what must come before it, in `outgoing`. Repeated after a crash until it is delivered."""

    @abstractmethod
    async def read(self, line: bytes) -> Verdict | None: ...

    @abstractmethod
    def exited(self, status: int) -> Verdict:
        """The process ended before any line gave a verdict."""


def as_request(prompt: str) -> str:
    """An agent would run a prompt that starts with a slash as one of its own commands."""
    return f"Request:\n{prompt}" if prompt.lstrip().startswith("/") else prompt
