"""Runs transactions off the event loop. An operation is a plain function of a `Tx`."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Engine, event
from sqlalchemy.exc import OperationalError
from sqlmodel import create_engine

from domain.commands import Notice, Wakeup
from domain.errors import Unavailable
from store.doorbell import ACTIVITY, CHANGE, Doorbell
from store.home import Home
from store.settings import Settings
from store.transaction import Tx
from store.vault import Vault

__all__ = ["Database", "Tx", "open_engine"]

P = ParamSpec("P")
T = TypeVar("T")

_READERS = 2
_TROUBLE = {
    sqlite3.SQLITE_FULL: "The disk that holds {home} is full, so nothing was changed. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "The disk that holds {home} failed or is full. Check its free space and try again.",
    sqlite3.SQLITE_BUSY: "Another process keeps the database in {home} locked. Try again, or end that process.",
}


class Database:
    def __init__(self, settings: Settings, home: Home) -> None:
        # The reactions are operations themselves, so they import this module.
        from store.reactions import react

        self._react = react
        self.settings = settings
        self.home = home
        self.vault = Vault(home.key)
        self.engine = open_engine(home)
        self.doorbell = Doorbell(home.doorbells)
        self.notices: asyncio.Queue[Notice | Wakeup] = asyncio.Queue()
        # Kept apart, so that a stop never waits behind thousands of things that are not due for days.
        self.delayed_notices: asyncio.Queue[Notice | Wakeup] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        # SQLite has one writer at a time. Queueing here is quicker and fairer than its busy-wait.
        self._writer = ThreadPoolExecutor(1, "sql-write")
        self._readers = ThreadPoolExecutor(_READERS, "sql-read")

    async def read(self, operation: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        run = partial(self._transact, "BEGIN", lambda tx: operation(tx, *args, **kwargs))
        return await self._loop.run_in_executor(self._readers, run)

    async def write(self, operation: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def announced(tx: Tx) -> T:
            result = operation(tx, *args, **kwargs)
            if tx.moves or ACTIVITY not in tx.topics:
                tx.topics |= {ACTIVITY, CHANGE}
            return result

        return await self._loop.run_in_executor(self._writer, self._transact, "BEGIN IMMEDIATE", announced)

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self.doorbell.close()
        self.engine.dispose()

    def _transact(self, begin: str, operation: Callable[[Tx], T]) -> T:
        try:
            with Tx(self.engine, self.settings, self.vault) as tx:
                tx.connection().exec_driver_sql(begin)
                result = operation(tx)
                self._react(tx)
                tx.commit()
        except OperationalError as error:
            if trouble := _TROUBLE.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF):
                raise Unavailable(trouble.format(home=self.home.root)) from None
            raise
        if tx.topics or tx.notices:
            self._loop.call_soon_threadsafe(self._announce, tx.topics, tx.notices)
        return result

    def _announce(self, topics: set[str], notices: list[Notice | Wakeup]) -> None:
        self.doorbell.ring(topics)
        for notice in dict.fromkeys(notices):
            (self.delayed_notices if isinstance(notice, Wakeup) and notice.delay else self.notices).put_nowait(notice)


def open_engine(home: Home) -> Engine:
    # Parameters hold users' text and sealed secrets, so they stay out of error messages.
    engine = create_engine(
        URL.create("sqlite", database=str(home.database)),
        connect_args={"isolation_level": None, "timeout": 20},
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
