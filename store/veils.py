"""Takes the keys of tasks that a reader may not see out of what Stoker has written in other tasks' events."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple, cast

from domain.access import Person
from domain.events import EventType
from domain.keys import without_keys
from store import access
from store.database import Tx
from store.events import StoredEvent

# The text of the others is all a person's or an agent's own.
_BY_STOKER = frozenset(
    EventType(name) for name in ("status", "control", "prompt", "stage", "log", "warning", "error", "landing")
)
_NAMING_FIELDS = ("by", "reason")


class _Copy(NamedTuple):
    id: int
    project_id: str
    task_id: int
    seq: int
    turn: int | None
    type: EventType
    text: str | None
    data: dict[str, Any] | None
    at: datetime


def over(tx: Tx, person: Person, events: Sequence[StoredEvent]) -> list[StoredEvent]:
    if person.administrator:
        return [*events]
    hidden = access.hidden_in(tx, person, "\n".join(text for event in events for text in _texts(event)))
    return [_veiled(event, hidden) for event in events] if hidden else [*events]


def _texts(event: StoredEvent) -> Iterator[str]:
    if event.text and event.type in _BY_STOKER:
        yield event.text
    yield from _naming(event).values()


def _naming(event: StoredEvent) -> dict[str, str]:
    data = event.data
    return {name: data[name] for name in _NAMING_FIELDS if isinstance(data.get(name), str)} if data else {}


def _veiled(event: StoredEvent, hidden: Collection[int]) -> StoredEvent:
    text = without_keys(event.text, hidden) if event.text and event.type in _BY_STOKER else event.text
    data = event.data and event.data | {name: without_keys(said, hidden) for name, said in _naming(event).items()}
    return cast(StoredEvent, _Copy(*event)._replace(text=text, data=data))
