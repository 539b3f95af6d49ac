"""Runs transactions off the event loop. An operation is a plain function of a `Tx`."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import copy_context
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy.exc import DBAPIError

from domain.commands import Notice, Wakeup
from domain.errors import Unavailable
from store import meters, tracing
from store.bucket import open_bucket
from store.doorbell import ACTIVITY, CHANGE
from store.engines import open_engine
from store.home import Home
from store.schema import prepare
from store.settings import Settings
from store.transaction import Tx

__all__ = ["Database", "Tx"]

P = ParamSpec("P")
T = TypeVar("T")

# A workflow that hears of a run at once takes the writer and the cores from the worker that is handing over the prompt.
_HEAD_START_SECONDS = 0.015


class Database:
    def __init__(self, settings: Settings, home: Home) -> None:
        # The reactions are operations themselves, so they import this module.
        from store.reactions import react

        self._react = react
        self.settings = settings
        self.home = home
        self.bucket = open_bucket(settings)
        self.sql = open_engine(settings, home)
        self.vault = prepare(self.sql, settings, home)
        self.doorbell = self.sql.open_doorbell()
        self.notices: asyncio.Queue[Notice | Wakeup] = asyncio.Queue()
        # Kept apart, so that a stop never waits behind thousands of things that are not due for days.
        self.delayed_notices: asyncio.Queue[Notice | Wakeup] = asyncio.Queue()
        # Set once a newer release has migrated the database. No transaction runs here after that.
        self.outdated = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        # There is one writer at a time. Queueing here is quicker and fairer than waiting in the database.
        self._writer = ThreadPoolExecutor(1, "sql-write")
        self._readers = ThreadPoolExecutor(self.sql.readers, "sql-read")

    async def read(self, operation: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        run = partial(self._transact, self.sql.begin_read, lambda tx: operation(tx, *args, **kwargs))
        return await self._loop.run_in_executor(self._readers, run)

    async def write(self, operation: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def announced(tx: Tx) -> T:
            result = operation(tx, *args, **kwargs)
            if tx.moves or ACTIVITY not in tx.topics:
                tx.topics |= {ACTIVITY, CHANGE}
            return result

        run = partial(self._transact, self.sql.begin_write, announced)
        with meters.active.writes.time() if meters.active else nullcontext():
            # The context holds the trace that its commands belong to.
            return await self._loop.run_in_executor(self._writer, copy_context().run, run)

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self.doorbell.close()
        self.sql.engine.dispose()

    def _transact(self, begin: str, operation: Callable[[Tx], T]) -> T:
        try:
            with Tx(self.sql.engine, self.settings, self.vault) as tx:
                if not self.sql.begin_on_own_schema(tx.connection(), begin):
                    self._loop.call_soon_threadsafe(self.outdated.set)
                    raise Unavailable("A newer Stoker has migrated the database, so this process is ending. Try again.")
                result = operation(tx)
                self._react(tx)
                tx.commit()
        except DBAPIError as error:
            if trouble := self.sql.explain(error):
                raise trouble from None
            raise
        if tx.topics or tx.notices:
            notices = [*map(tracing.stamped, tx.notices)]
            self._loop.call_soon_threadsafe(self._announce, tx.topics, notices, tx.head_starts)
        return result

    def _announce(self, topics: set[str], notices: list[Notice | Wakeup], head_starts: set[int]) -> None:
        self.doorbell.ring(topics)
        for notice in dict.fromkeys(notices):
            if isinstance(notice, Wakeup):
                (self.delayed_notices if notice.delay else self.notices).put_nowait(notice)
            elif notice.task_id in head_starts:
                self._loop.call_later(_HEAD_START_SECONDS, self.notices.put_nowait, notice)
            else:
                self.notices.put_nowait(notice)
