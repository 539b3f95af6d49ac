import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from domain.errors import Unavailable
from store.engines import open_engine
from store.home import Home
from store.schema import is_declared, prepare
from store.settings import Settings


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None


def prepared(folder, url=None, **settings):
    chosen, home = Settings(home=folder, database_url=url, **settings), Home(folder)
    sql = open_engine(chosen, home)
    prepare(sql, chosen, home)
    return sql.engine


def test_the_migrations_give_the_tables_and_commits_are_synced(tmp_path, url):
    prepared(tmp_path, url)

    with prepared(tmp_path, url).connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_declared})
        assert compare_metadata(context, SQLModel.metadata) == []
        synced = connection.exec_driver_sql("SHOW synchronous_commit" if url else "PRAGMA synchronous").scalar()
        assert synced == ("on" if url else 2)


def test_a_database_from_a_newer_release_is_left_alone(tmp_path, url):
    with prepared(tmp_path, url).begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(Unavailable, match="A newer Stoker wrote"):
        prepared(tmp_path, url)


def test_a_damaged_database_or_a_missing_key_is_named(tmp_path):
    prepared(tmp_path).dispose()
    (tmp_path / "secret.key").unlink()
    with pytest.raises(Unavailable, match=r"secret\.key is missing"):
        prepared(tmp_path)

    (tmp_path / "stoker.db").write_bytes(b"not a database" * 100)
    with pytest.raises(Unavailable, match="file is not a database"):
        prepared(tmp_path)


def test_a_new_home_joins_the_installation_only_with_its_key(tmp_path, postgres):
    url, first, second, foreign = postgres.new_database(), tmp_path / "first", tmp_path / "second", tmp_path / "foreign"
    prepared(first, url)
    key = (first / "secret.key").read_text()

    with pytest.raises(Unavailable, match="Set STOKER_SECRET_KEY"):
        prepared(second, url)
    prepared(second, url, secret_key=f"{key}\n")
    assert Home(second).installation == Home(first).installation

    prepared(foreign)
    with pytest.raises(Unavailable, match="belongs to another installation"):
        prepared(foreign, url, secret_key=key)


def test_a_server_that_cannot_be_opened_is_named_without_its_password(tmp_path, postgres):
    url = postgres.new_database().replace("stoker@", "stoker:made-up-password@") + "_missing"
    with pytest.raises(Unavailable, match=r"does not exist.*STOKER_DATABASE_URL") as refusal:
        prepared(tmp_path, url)
    assert "made-up-password" not in str(refusal.value)
