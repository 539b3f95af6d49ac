"""What differs between SQLite and PostgreSQL. Both have one writer at a time, which every operation relies on."""

from typing import Protocol

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from domain.errors import StokerError
from store.doorbell import Doorbell
from store.home import Home
from store.settings import Settings


class SqlEngine(Protocol):
    engine: Engine
    # For messages: it holds no password.
    name: str
    # What to do when it cannot be opened.
    advice: str
    begin_read: str
    begin_write: str
    begin_upkeep: str
    readers: int

    def begin_on_own_schema(self, connection: Connection, begin: str) -> bool:
        """Runs `begin`. False if the schema is not this release's, as the transaction sees it."""

    def open_doorbell(self) -> Doorbell: ...

    def explain(self, error: DBAPIError) -> StokerError | None:
        """None for an error that is Stoker's own fault."""


def open_engine(settings: Settings, home: Home) -> SqlEngine:
    if settings.database_url:
        from store.engines.postgres import Postgres

        return Postgres(settings.database_url.get_secret_value())
    from store.engines.sqlite import Sqlite

    return Sqlite(home)
