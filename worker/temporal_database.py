"""The embedded Temporal server's SQLite file. The server never migrates or mends it, so a bad one is set aside."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
CHECK_SECONDS = 0.2


def prepare_database(database: Path, *, check_fully: bool) -> None:
    """Leave either a usable file at `database` or an empty folder, in which the server makes a new one.

    The folder is the database's alone. Of those set aside, only the latest is kept.
    """
    folder = database.parent
    if folder.exists() and any(folder.iterdir()) and not _usable(database, check_fully):
        aside = folder.with_name(f"{folder.name}.old")
        shutil.rmtree(aside, ignore_errors=True)
        folder.rename(aside)
    folder.mkdir(exist_ok=True)


def _usable(database: Path, check_fully: bool) -> bool:
    if not database.exists():
        return False
    try:
        with closing(sqlite3.connect(database)) as connection:
            return _fully_made(connection) and _intact(connection, check_fully)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in DAMAGED:
            return False
        raise


def _fully_made(connection: sqlite3.Connection) -> bool:
    """The server makes its tables one by one, and only then a namespace."""
    has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'namespaces'").fetchone()
    return bool(has_table and connection.execute("SELECT 1 FROM namespaces").fetchone())


def _intact(connection: sqlite3.Connection, check_fully: bool) -> bool:
    """A full check reads every page, so a large file gets only a moment of it unless damage is suspected."""
    if not check_fully:
        deadline = time.monotonic() + CHECK_SECONDS
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 100)
    try:
        return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            return True
        raise
