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
    async def after_the_first(self, name: str, turn: "LiveTurn", doing: str) -> AsyncIterator[None]:
        """The work is safe to do twice, so nobody waits for a task that is paused, or for a second one."""
        if other := self._workers.get(name):
            turn.emit(
                EventType.STAGE, f"Waiting for another task, which is {doing}.", {"stage": "waiting", "state": "begun"}
            )
            await turn.commit()
            while self._workers.get(name) is other and not other.status.pausers:
                await turn.unless_halted(asyncio.sleep(_LOOK_SECONDS))
        self._workers[name] = turn
        try:
            yield
        finally:
            if self._workers.get(name) is turn:
                del self._workers[name]
