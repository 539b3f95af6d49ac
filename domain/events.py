"""The one event model that every provider's output is turned into."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

from domain.limits import MAX_EVENT_CHARS, cut, storable
from domain.redaction import Redactor


class EventType(StrEnum):
    CREATED = "created"
    EDITED = "edited"
    DELETED = "deleted"
    STATUS = "status"
    CONTROL = "control"
    NOTE = "note"
    PROMPT = "prompt"
    MESSAGE = "message"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    OUTPUT = "output"
    LOG = "log"
    STAGE = "stage"
    WARNING = "warning"
    ERROR = "error"
    CHECKPOINT = "checkpoint"
    REPORT = "report"
    LANDING = "landing"
    CHECK = "check"
    REVIEW = "review"
    QUESTION = "question"
    COMMENT = "comment"


THREAD = (
    EventType.NOTE,
    EventType.CONTROL,
    EventType.REPORT,
    EventType.LANDING,
    EventType.CHECK,
    EventType.REVIEW,
    EventType.QUESTION,
    EventType.COMMENT,
    EventType.WARNING,
    EventType.ERROR,
)
LOGS = (
    EventType.OUTPUT,
    EventType.LOG,
    EventType.STAGE,
    EventType.TOOL_CALL,
    EventType.TOOL_RESULT,
    EventType.WARNING,
    EventType.ERROR,
)
# What a fork takes along.
CONVERSATION = (EventType.PROMPT, EventType.MESSAGE, EventType.REPORT, EventType.CHECK, EventType.QUESTION, *LOGS)
# What the agent says, as opposed to what it does.
UPDATES = (EventType.MESSAGE, EventType.OUTPUT)
_LINES = (EventType.OUTPUT, EventType.LOG)


class Event(NamedTuple):
    type: EventType
    text: str | None = None
    data: dict[str, Any] | None = None


def fit_to_show(text: str, redactor: Redactor, limit: int = MAX_EVENT_CHARS) -> str:
    # Redact first: a cut through a secret would leave a part that is no longer recognised.
    return cut(redactor.redact(storable(text)), limit)


def fit_to_store(events: Iterable[Event], redactor: Redactor) -> Iterator[Event]:
    for kind, group in groupby(events, key=lambda event: event.type):
        if kind in _LINES:
            # Together, since a secret may run over several lines.
            lines = redactor.redact(storable("\n".join(event.text or "" for event in group))).split("\n")
            yield from (Event(kind, cut(line, MAX_EVENT_CHARS)) for line in lines)
        else:
            yield from (Event(kind, _fit(event.text, redactor), _fit(event.data, redactor)) for event in group)


def _fit(value: Any, redactor: Redactor) -> Any:
    match value:
        case str():
            return fit_to_show(value, redactor)
        case dict():
            return {_fit(key, redactor): _fit(item, redactor) for key, item in value.items()}
        case list():
            return [_fit(item, redactor) for item in value]
    return value
