"""Brings the database up to this release's schema."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DatabaseError

from domain.errors import Unavailable
from store import identity
from store.engines import SqlEngine
from store.home import Home
from store.revisions import KNOWN, LATEST, MIGRATIONS
from store.settings import Settings
from store.vault import Vault

VERSION_TABLE = "alembic_version"
# What a SQLite file has there while its rows move to PostgreSQL, followed by its revision, and afterwards.
MOVING, MOVED = "moving:", "moved"


def prepare(sql: SqlEngine, settings: Settings, home: Home) -> Vault:
    """Migrates the database and joins its installation, all or nothing. Returns the vault that opens its secrets."""
    if home.restoring.exists():
        raise Unavailable(f"A restore into {home.root} has not ended. If it was cut short, run `stoker restore` again.")
    with transaction(sql, sql.begin_upkeep) as connection:
        revision = revision_of(connection, sql)
        if revision is None and settings.database_url and Home.has_database(home.root):
            raise Unavailable(
                f"{home.root} keeps its tasks in SQLite, and {sql.name} is empty. Move them with "
                "`stoker to-postgres`, or name a new home."
            )
        if revision != LATEST:
            upgrade(connection)
        return identity.join(connection, settings, home)


@contextmanager
def transaction(sql: SqlEngine, begin: str) -> Iterator[Connection]:
    """For work on the database as a whole, outside a running service."""
    try:
        with sql.engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection
    except DatabaseError as error:
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        raise Unavailable(f"Cannot open {sql.name}: {cause}. {sql.advice}") from None


def revision_of(connection: Connection, sql: SqlEngine) -> str | None:
    """None for an empty database."""
    stored = stored_revision(connection)
    if stored == MOVED:
        raise Unavailable(f"{sql.name} has moved to PostgreSQL, and is out of date. Set STOKER_DATABASE_URL.")
    if stored and stored.startswith(MOVING):
        raise Unavailable(f"The move of {sql.name} to PostgreSQL was cut short. Run `stoker to-postgres` again.")
    return stored and require_known(stored, sql)


def require_known(revision: str, sql: SqlEngine) -> str:
    if revision not in KNOWN:
        raise Unavailable(f"A newer Stoker wrote {sql.name}. Upgrade Stoker to open it.")
    return revision


def is_declared(name: str | None, *_: object) -> bool:
    """The full-text index is made by a migration alone, and no table class describes it."""
    return not (name or "").startswith("memory_search")


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def upgrade(connection: Connection, revision: str = "head") -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
