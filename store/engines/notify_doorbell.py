"""Rings the processes on other machines, through PostgreSQL's LISTEN and NOTIFY."""

import asyncio
import secrets
import textwrap
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress

import psycopg
from psycopg.rows import TupleRow

from store.doorbell import Doorbell

Connection = psycopg.AsyncConnection[TupleRow]

_CHANNEL = "stoker"
# A payload must be shorter than 8,000 bytes.
_PAYLOAD_CHARS = 7000
_RECONNECT_SECONDS = 0.5


class NotifyDoorbell(Doorbell):
    def __init__(self, conninfo: str) -> None:
        super().__init__()
        self._conninfo = conninfo
        self._name = secrets.token_hex(8)
        self._untold: set[str] = set()
        self._has_news = asyncio.Event()
        # A connection that waits for notifications can send none, so there are two.
        self._work = [asyncio.create_task(self._stay_connected(each)) for each in (self._hear, self._tell)]

    def close(self) -> None:
        for task in self._work:
            task.cancel()

    def _tell_others(self, topics: Collection[str]) -> None:
        self._untold.update(topics)
        self._has_news.set()

    async def _stay_connected(self, use: Callable[[Connection], Awaitable[None]]) -> None:
        while True:
            with suppress(psycopg.OperationalError):
                async with await psycopg.AsyncConnection.connect(self._conninfo, autocommit=True) as connection:
                    await use(connection)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _hear(self, connection: Connection) -> None:
        await connection.execute(f"LISTEN {_CHANNEL}")
        # Whatever rang before is lost.
        self.ring_all_here()
        async for notification in connection.notifies():
            sender, *topics = notification.payload.split()
            if sender != self._name:
                self._wake(topics)

    async def _tell(self, connection: Connection) -> None:
        await connection.execute("SET synchronous_commit = off")
        while True:
            await self._has_news.wait()
            self._has_news.clear()
            topics, self._untold = self._untold, set()
            try:
                for part in textwrap.wrap(" ".join(topics), _PAYLOAD_CHARS, break_on_hyphens=False):
                    await connection.execute("SELECT pg_notify(%s, %s)", (_CHANNEL, f"{self._name} {part}"))
            except psycopg.OperationalError:
                self._tell_others(topics)
                raise
