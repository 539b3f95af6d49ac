"""How far an open turn has got. Nobody knows how much is left, so this counts what is done and claims no fraction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from domain.events import Event, EventType

_MAX_STEP_CHARS = 160


@dataclass(frozen=True, slots=True)
class Headway:
    started_at: datetime
    # Its tool calls.
    steps: int
    # The latest, until the agent next speaks.
    doing: str | None
    # Whether that is a stage of getting its sandbox ready.
    getting_ready: bool = False


def advance(headway: Headway, events: Sequence[Event]) -> Headway:
    told = [event for event in events if event.type in (EventType.TOOL_CALL, EventType.MESSAGE, EventType.STAGE)]
    if not told:
        return headway
    steps = sum(event.type is EventType.TOOL_CALL for event in told)
    doing = _step(told[-1])
    getting_ready = bool(doing) and told[-1].type is EventType.STAGE
    return replace(headway, steps=headway.steps + steps, doing=doing, getting_ready=getting_ready)


def _step(event: Event) -> str | None:
    if event.type is EventType.STAGE:
        return (event.text or "").rstrip(".")[:_MAX_STEP_CHARS] if (event.data or {})["state"] == "begun" else None
    if event.type is not EventType.TOOL_CALL:
        return None
    given = (event.data or {}).get("input")
    values = given.values() if isinstance(given, dict) else [given]
    subject = next((value for value in values if isinstance(value, str)), "")
    return " ".join(f"{event.text} {subject[:_MAX_STEP_CHARS]}".split())[:_MAX_STEP_CHARS]
