"""The database of many machines."""

from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import BigInteger, Connection, Integer, create_engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles

from domain.errors import Invalid, StokerError, Unavailable
from store.doorbell import Doorbell
from store.engines.notify_doorbell import NotifyDoorbell
from store.revisions import LATEST

# Any number will do: advisory locks belong to one database.
_TAKE_TURN = "SELECT pg_advisory_xact_lock(7865)"
# It fails where it finds no row, and so can go in the round trip that begins a transaction.
_REQUIRE_OWN_SCHEMA = f"SELECT 1 / count(*) FROM alembic_version WHERE version_num = '{LATEST}'"
# So that a lost network is an error within seconds, and not a wait without end. The address may set others.
_CONNECTION_DEFAULTS = {
    "application_name": "stoker",
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 15_000,
}


@compiles(Integer, "postgresql")
def _as_wide_as_in_sqlite(*_: Any, **__: Any) -> str:
    return "BIGINT"


class Postgres:
    advice = "Check STOKER_DATABASE_URL, that the server runs, and that the user may create tables."
    begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ"
    # Each statement after the lock sees all earlier writers. One that is frozen or cut off loses its turn.
    begin_write = (
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '20s'; "
        f"SET LOCAL idle_in_transaction_session_timeout = '10s'; {_TAKE_TURN}"
    )
    begin_upkeep = f"BEGIN ISOLATION LEVEL READ COMMITTED; {_TAKE_TURN}"
    readers = 4

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            raise Invalid("STOKER_DATABASE_URL: write it as postgresql://user:password@host:5432/database.") from None
        self._conninfo = make_conninfo("", **_CONNECTION_DEFAULTS | given)  # type: ignore[arg-type]
        self.name = f"the database {given.get('dbname', '')} on {given.get('host', 'this machine')}"
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: psycopg.connect(self._conninfo, autocommit=True),
            hide_parameters=True,
            pool_pre_ping=True,
        )
        # This makes a numbered key a BIGSERIAL.
        self.engine.dialect.colspecs = {**self.engine.dialect.colspecs, Integer: BigInteger}

    def begin_on_own_schema(self, connection: Connection, begin: str) -> bool:
        try:
            connection.exec_driver_sql(f"{begin}; {_REQUIRE_OWN_SCHEMA}")
        except DBAPIError as error:
            if isinstance(error.orig, psycopg.errors.DivisionByZero):
                return False
            raise
        return True

    def open_doorbell(self) -> Doorbell:
        return NotifyDoorbell(self._conninfo)

    def explain(self, error: DBAPIError) -> StokerError | None:
        match error.orig:
            case psycopg.errors.DiskFull():
                return Unavailable(f"The disk of {self.name} is full, so nothing was changed. Free some space.")
            case psycopg.errors.LockNotAvailable():
                return Unavailable(f"Another process keeps {self.name} locked. Try again.")
            case psycopg.OperationalError() | psycopg.errors.IdleInTransactionSessionTimeout():
                return Unavailable(
                    f"Stoker has lost its connection to {self.name}. Try again with the same Idempotency-Key, "
                    "since a change that was under way may have been stored."
                )
            case psycopg.DataError():
                return Invalid("A value holds a NUL character, or is a number out of range.")
        return None
