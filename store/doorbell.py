"""Wakes whoever waits on a topic, in this process and in the installation's others.

A ring carries no authority and may be missed, so a listener reads the database when woken, and now and then anyway.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

# Every write rings the first. All but those that only store what an agent has printed ring the second too.
ACTIVITY, CHANGE = "activity", "change"


class Doorbell(ABC):
    def __init__(self) -> None:
        self._listeners: dict[str, set[asyncio.Event]] = {}
        self._collectors: dict[str, asyncio.Queue[str]] = {}

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _tell_others(self, topics: Collection[str]) -> None: ...

    @contextmanager
    def listen(self, topic: str) -> Iterator[asyncio.Event]:
        bell = asyncio.Event()
        self._listeners.setdefault(topic, set()).add(bell)
        try:
            yield bell
        finally:
            self._listeners[topic].remove(bell)
            if not self._listeners[topic]:
                del self._listeners[topic]

    @contextmanager
    def collect(self, topic: str) -> Iterator[asyncio.Queue[str]]:
        """For one listener in a process: the subject of each ring of `topic/subject`."""
        self._collectors[topic] = asyncio.Queue()
        try:
            yield self._collectors[topic]
        finally:
            del self._collectors[topic]

    def ring(self, topics: Collection[str]) -> None:
        self._wake(topics)
        self._tell_others(topics)

    def ring_all_here(self) -> None:
        self._wake(self._listeners)

    def _wake(self, topics: Collection[str]) -> None:
        for topic in topics:
            head, _, subject = topic.partition("/")
            if subject and head in self._collectors:
                self._collectors[head].put_nowait(subject)
            for bell in self._listeners.get(topic, ()):
                bell.set()


async def rung(bell: asyncio.Event, timeout: float) -> bool:
    """Wait for a ring, and make the bell ready for the next."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await bell.wait()
    was_rung = bell.is_set()
    bell.clear()
    return was_rung
