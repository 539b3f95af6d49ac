"""Lets one task do slow work that others can then reuse."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from domain.events import EventType

if TYPE_CHECKING:
    from activities.live_turn import LiveTurn

_LOOK_SECONDS = 0.1


class FirstCome:
    def __init__(self) -> None:
        self._workers: dict[str, LiveTurn] = {}

    @asynccontextmanager
    async def one_at_a_time(self, name: str, turn: "LiveTurn", doing: str) -> AsyncIterator[None]:
        """Nobody waits for a task that is paused: the work is safe to do twice."""
        awaited = None
        while (other := self._workers.get(name)) and not other.status.pausers:
            if other is not awaited:
                awaited, text = other, f"Waiting for another task, which is {doing}."
                turn.emit(EventType.STAGE, text, {"stage": "waiting", "state": "begun"})
                await turn.commit()
            await turn.unless_halted(asyncio.sleep(_LOOK_SECONDS))
        self._workers[name] = turn
        try:
            yield
        finally:
            if self._workers.get(name) is turn:
                del self._workers[name]
