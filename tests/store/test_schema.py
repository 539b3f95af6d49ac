import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

import store.tables  # noqa: F401
from domain.errors import Unavailable
from store.database import open_engine
from store.home import Home
from store.schema import is_declared, migrate


def test_the_migrations_give_the_tables_and_commits_are_synced(tmp_path):
    engine = open_engine(Home(tmp_path))
    migrate(engine)
    migrate(engine)

    with engine.connect() as connection:
        assert (
            compare_metadata(
                MigrationContext.configure(connection, opts={"include_name": is_declared}), SQLModel.metadata
            )
            == []
        )
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_a_database_from_a_newer_release_is_left_alone(tmp_path):
    home = Home(tmp_path)
    migrate(open_engine(home))
    with closing(sqlite3.connect(home.database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(Unavailable, match="A newer Stoker wrote"):
        migrate(open_engine(home))


def test_a_damaged_database_or_a_missing_key_is_named(tmp_path):
    home = Home(tmp_path)
    home.database.write_bytes(b"not a database" * 100)
    with pytest.raises(Unavailable, match="file is not a database"):
        migrate(open_engine(home))

    (tmp_path / "secret.key").unlink()
    with pytest.raises(Unavailable, match=r"secret\.key is missing"):
        Home(tmp_path)
