"""What a connection into a sandbox needs of the service."""

import time
from contextlib import suppress
from functools import cache

from activities.machine import Machine
from domain.errors import Conflict, Unavailable
from store import entering
from store.database import Database

_noticed_at: dict[int, float] = {}


@cache
def machine_of(database: Database) -> Machine:
    return Machine(database)


async def keep_awake(database: Database, task_id: int) -> None:
    """A sandbox is not idle while someone types in it or uses its app."""
    every = min(entering.NOTICE_USE_EVERY.total_seconds(), database.settings.sandbox_idle_seconds / 4)
    if (now := time.monotonic()) - _noticed_at.get(task_id, -every) >= every:
        _noticed_at[task_id] = now
        with suppress(Conflict, Unavailable):
            await database.write(entering.notice_use, task_id)
