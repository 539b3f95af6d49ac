"""Brings the database up to this release's schema."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect
from sqlalchemy.exc import DatabaseError

from domain.errors import Unavailable

MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(engine: Engine) -> None:
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            revision = _revision(connection)
            if revision is not None and revision not in known:
                raise Unavailable(f"A newer Stoker wrote {engine.url.database}. Upgrade Stoker to open it.")
            if revision != known[-1]:
                _upgrade(connection)
    except DatabaseError as error:
        raise Unavailable(
            f"Cannot open {engine.url.database}: {error.orig}. Check the disk's free space, or restore the file."
        ) from None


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
