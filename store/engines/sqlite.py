"""The database of one machine: a file in the home."""

import sqlite3
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from domain.errors import StokerError, Unavailable
from store.doorbell import Doorbell
from store.engines.pipe_doorbell import PipeDoorbell
from store.home import Home
from store.revisions import LATEST

_TROUBLE = {
    sqlite3.SQLITE_FULL: "The disk that holds {home} is full, so nothing was changed. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "The disk that holds {home} failed or is full. Check its free space and try again.",
    sqlite3.SQLITE_BUSY: "Another process keeps the database in {home} locked. Try again, or end that process.",
}


class Sqlite:
    advice = "Check the disk's free space, or restore the file."
    begin_read = "BEGIN"
    begin_write = begin_upkeep = "BEGIN IMMEDIATE"
    readers = 2

    def __init__(self, home: Home) -> None:
        self._home = home
        self.name = str(home.database)
        home.create_database()
        # Parameters hold users' text and sealed secrets, so they stay out of error messages.
        self.engine = create_engine(
            URL.create("sqlite", database=self.name),
            connect_args={"isolation_level": None, "timeout": 20},
            hide_parameters=True,
            # A connection keeps its cached pages only until another one writes.
            pool_use_lifo=True,
        )
        event.listen(self.engine, "connect", _configure)

    def begin_on_own_schema(self, connection: Connection, begin: str) -> bool:
        connection.exec_driver_sql(begin)
        return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() == LATEST

    def open_doorbell(self) -> Doorbell:
        return PipeDoorbell(self._home.doorbells)

    def explain(self, error: DBAPIError) -> StokerError | None:
        trouble = _TROUBLE.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF)
        return Unavailable(trouble.format(home=self._home.root)) if trouble else None


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
