"""Notices workers that have stopped checking in. Every process keeps this watch, by its own clock alone."""

import asyncio
import time

import structlog

from domain.errors import Unavailable
from domain.workers import Timing
from store import placement, workers
from store.database import Database
from store.tables import Worker

log = structlog.get_logger()


class Lookout:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._timing = Timing(database.settings.lease_seconds)
        # When each worker's present count of check-ins was first seen.
        self._since: dict[tuple[str, int], float] = {}
        self._looked_at = time.monotonic()

    async def run(self) -> None:
        while True:
            try:
                await self._look()
            except Unavailable:
                self._since = {}
            await asyncio.sleep(self._timing.between_check_ins)

    async def _look(self) -> None:
        watched = [worker for worker in await self._database.read(placement.all_workers) if not worker.forgotten]
        now = time.monotonic()
        # While the database was away, no worker could check in.
        known = self._since if now - self._looked_at < self._timing.lease else {}
        self._since = {mark: known.get(mark, now) for mark in ((each.id, each.check_ins) for each in watched)}
        self._looked_at = now
        for worker in watched:
            await self._judge(worker, now - self._since[worker.id, worker.check_ins])

    async def _judge(self, worker: Worker, unheard_for: float) -> None:
        database, timing = self._database, Timing(worker.lease_seconds)
        if unheard_for > timing.lease and not worker.silent:
            log.warning("a worker has fallen silent", worker=worker.name)
            await database.write(workers.fall_silent, worker.id, worker.check_ins)
        if unheard_for > timing.until_takeover:
            due = await database.read(workers.due_for_takeover, worker.id)
            if due:
                await database.write(workers.take_over, worker.id, worker.check_ins)
