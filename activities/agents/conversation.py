"""The conversation of an agent whose loop runs in the worker."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import to_json


class ToolCall(BaseModel):
    id: str
    name: str
    input: dict[str, Any]
    # Its arguments were not a JSON object.
    malformed: bool = False


class Entry(BaseModel):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: list[ToolCall] = []
    # For a tool's result.
    call_id: str | None = None
    failed: bool = False
    # A reply in its provider's own form, reasoning included, which is valid only in requests of the same origin.
    native: list[dict[str, Any]] = []
    origin: str = ""

    def native_to(self, origin: str) -> list[dict[str, Any]]:
        return self.native if self.origin == origin else []


# Turns one side's unbroken run of entries into an API's messages, for a request of the given origin.
Render = Callable[[Sequence[Entry], str], Iterable[dict[str, Any]]]


class Conversation:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(entries)
        self._origin = ""
        self._encoded: list[bytes] = []
        self._encoded_entries = 0

    def unanswered(self) -> list[ToolCall]:
        """The calls in the model's last reply that have no result yet. Results come in the order of their calls."""
        for answered, entry in enumerate(reversed(self.entries)):
            if entry.role != "tool":
                return entry.calls[answered:]
        return []

    def encoded(self, origin: str, render: Render) -> list[bytes]:
        """Each message as JSON. Only the last run of entries can still grow, so the others are encoded once."""
        if origin != self._origin:
            self._origin, self._encoded, self._encoded_entries = origin, [], 0
        fresh = self.entries[self._encoded_entries :]
        *settled, last = (list(run) for _, run in groupby(fresh, lambda entry: entry.role == "assistant"))
        for run in settled:
            self._encoded += map(to_json, render(run, origin))
            self._encoded_entries += len(run)
        return [*self._encoded, *map(to_json, render(last, origin))]
