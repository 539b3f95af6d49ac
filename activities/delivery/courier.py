"""Makes one attempt at a delivery. The address, the secrets and the text stay inside this activity."""

import asyncio
import time
from dataclasses import replace
from weakref import WeakValueDictionary

import structlog

from activities.delivery import letters, posts
from domain.errors import StokerError
from store import deliveries
from store.database import Database
from store.deliveries import Letter, Post

_AT_ONCE_TO_A_RECEIVER = 4

log = structlog.get_logger()


class Courier:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._doors: WeakValueDictionary[str | None, asyncio.Semaphore] = WeakValueDictionary()

    async def attempt(self, delivery_id: str) -> None:
        receiver_id = await self._database.read(deliveries.receiver_id, delivery_id)
        async with self._doors.setdefault(receiver_id, asyncio.Semaphore(_AT_ONCE_TO_A_RECEIVER)):
            message = await self._database.read(deliveries.prepare, delivery_id)
            if isinstance(message, str):
                await self._database.write(deliveries.drop, delivery_id, message)
            elif message:
                await self._send(delivery_id, message)

    async def _send(self, delivery_id: str, message: Post | Letter) -> None:
        began = time.monotonic()
        if isinstance(message, Post):
            attempt = await posts.send(message)
        else:
            try:
                attempt = await letters.send(message, self._database.settings)
            except StokerError as refusal:
                return await self._database.write(deliveries.drop, delivery_id, str(refusal))
        if attempt.error:
            log.warning("a delivery failed", delivery=delivery_id, cause=attempt.error)
        timed = replace(attempt, milliseconds=round((time.monotonic() - began) * 1000))
        return await self._database.write(deliveries.conclude, delivery_id, timed)
