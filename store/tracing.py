"""The span that the running code belongs to. While no recorder is installed, all of this does nothing.

A span holds only ids and values from fixed sets: never users' text, and of an error only its class.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from domain.commands import Notice, Wakeup

Attributes = dict[str, str | int]
Kind = Literal["INTERNAL", "SERVER", "PRODUCER", "CONSUMER"]


@dataclass
class Span:
    """Its owner may change it until it ends."""

    name: str
    attributes: Attributes
    kind: Kind
    error: str | None = None


class Recorder(Protocol):
    def begin(self, span: Span, parent: str | None) -> tuple[str, object]:
        """Returns its W3C `traceparent`, and what `end` needs."""

    def end(self, span: Span, begun: object) -> None: ...


recorder: Recorder | None = None
current: ContextVar[str | None] = ContextVar("traceparent", default=None)
# Set while a task's own workflow acts.
acting_task: ContextVar[int | None] = ContextVar("acting_task", default=None)


@contextmanager
def span(name: str, attributes: Attributes | None = None, kind: Kind = "INTERNAL") -> Iterator[Span]:
    opened = Span(name, attributes or {}, kind)
    if recorder is None:
        yield opened
        return
    traceparent, begun = recorder.begin(opened, current.get())
    try:
        with under(traceparent):
            yield opened
    except Exception as error:
        opened.error = type(error).__name__
        raise
    finally:
        recorder.end(opened, begun)


@contextmanager
def under(traceparent: str | None) -> Iterator[None]:
    earlier = current.set(traceparent)
    try:
        yield
    finally:
        current.reset(earlier)


def lent_to(task_id: int | None) -> str | None:
    """A task keeps its trace to itself. Or each would pass it to the next in line, and a trace would never end."""
    return current.get() if acting_task.get() in (None, task_id) else None


def stamped(notice: Notice | Wakeup) -> Notice | Wakeup:
    trace = lent_to(notice.task_id)
    return replace(notice, trace=trace) if trace else notice
