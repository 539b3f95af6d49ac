"""Brings the database up to this release's schema."""

from pathlib import Path

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DatabaseError

from domain.errors import Unavailable
from store import identity
from store.engines import SqlEngine
from store.home import Home
from store.settings import Settings
from store.vault import Vault

MIGRATIONS = Path(__file__).with_name("migrations")


def prepare(sql: SqlEngine, settings: Settings, home: Home) -> Vault:
    """Migrates the database and joins its installation, all or nothing. Returns the vault that opens its secrets."""
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
    try:
        with sql.engine.begin() as connection:
            connection.exec_driver_sql(sql.begin_upkeep)
            revision = _revision(connection)
            if revision is not None and revision not in known:
                raise Unavailable(f"A newer Stoker wrote {sql.name}. Upgrade Stoker to open it.")
            if revision != known[-1]:
                _upgrade(connection)
            return identity.join(connection, settings, home)
    except DatabaseError as error:
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        raise Unavailable(f"Cannot open {sql.name}: {cause}. {sql.advice}") from None


def is_declared(name: str | None, *_: object) -> bool:
    """The full-text index is made by a migration alone, and no table class describes it."""
    return not (name or "").startswith("memory_search")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(connection: Connection) -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
