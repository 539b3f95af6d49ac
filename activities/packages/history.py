"""Reads a package's turns and events as the past of a new task."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from activities.packages.manifest import EVENTS, TURNS, EventRecord, Time, TurnRecord
from activities.packages.reader import Package
from domain.beginnings import PastEvent, PastTurn
from domain.errors import Invalid, TooLarge
from domain.events import Event, EventType, fit_to_show, fit_to_store
from domain.limits import MAX_NAME_CHARS, MIB, storable
from domain.outcomes import Ending, Outcome
from domain.prompts import one_line
from domain.redaction import Redactor
from domain.status import Column, Hold, State

_MOST_TURNS, _MOST_CHARS = 100_000, 64 * MIB
_BATCH_EVENTS, _BATCH_CHARS = 1000, 4 * MIB
_TYPES = {kind.value: kind for kind in EventType if kind is not EventType.DELETED}
# A package may put any name to a comment, so one is nobody's here.
_IMPORTED: dict[str, Any] = {"imported": True, "user_id": None, "mentions": []}


class _Deed(BaseModel):
    by: str
    control: str = ""
    send_at: Time = None  # type: ignore[assignment]


class _Standing(BaseModel):
    column: Column
    state: State
    hold: Hold | None
    waiting_until: None = None


class _Stage(BaseModel):
    stage: str
    state: str


class _Check(BaseModel):
    name: str
    passed: bool


class _Review(_Deed):
    verdict: Literal["approve", "revise", "unclear"]


# What readers count on in an event's data.
_SHAPES: dict[EventType, type[BaseModel]] = {
    **dict.fromkeys((EventType.CONTROL, EventType.NOTE, EventType.COMMENT), _Deed),
    EventType.STATUS: _Standing,
    EventType.STAGE: _Stage,
    EventType.CHECK: _Check,
    EventType.REVIEW: _Review,
}


def past_turns(package: Package, redactor: Redactor) -> list[PastTurn]:
    turns: list[PastTurn] = []
    numbers, chars = set[int](), 0
    for record in package.records(TURNS, TurnRecord):
        chars += len(record.prompt) + len(record.reply)
        if record.number >= _MOST_TURNS or chars > _MOST_CHARS:
            raise TooLarge(f"The package's conversation is over {_MOST_TURNS:,} turns or {_MOST_CHARS:,} characters.")
        if turns and record.number <= turns[-1].number:
            raise Invalid(f"The package is damaged: the turns in {TURNS} are out of order. Export the task again.")
        turns.append(
            PastTurn(
                number=record.number,
                prompt=storable(record.prompt),
                outcome=Outcome(record.ending or Ending.HALTED, fit_to_show(record.reply, redactor)),
                started_at=record.started_at,
                ended_at=record.ended_at or package.manifest.written_at,
                delivered=record.delivered,
                rewound=record.rewound,
                follows=record.follows if record.rewound and record.follows in numbers else None,
                model=record.model and one_line(record.model)[:MAX_NAME_CHARS],
            )
        )
        numbers.add(record.number)
    return turns


def past_events(package: Package, redactor: Redactor) -> Iterator[list[PastEvent]]:
    """In batches. One that this Stoker could not show as what it claims to be becomes a line of the log."""
    batch, chars = list[PastEvent](), 0
    for record in package.records(EVENTS, EventRecord):
        kind = _TYPES.get(record.type)
        if kind and _has_shape(kind, record.data):
            data = (record.data or {}) | _IMPORTED if kind is EventType.COMMENT else record.data
            event = Event(kind, record.text, data)
        else:
            event = Event(EventType.LOG, f"{record.type}: {record.text or ''}")
        for fit in fit_to_store([event], redactor):
            batch.append(PastEvent(*fit, record.turn, record.at))
            chars += len(fit.text or "") + len(str(fit.data))
            if len(batch) == _BATCH_EVENTS or chars > _BATCH_CHARS:
                yield batch
                batch, chars = [], 0
    yield batch


def _has_shape(kind: EventType, data: dict[str, Any] | None) -> bool:
    try:
        return kind not in _SHAPES or bool(_SHAPES[kind].model_validate(data))
    except ValidationError:
        return False
