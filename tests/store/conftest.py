import asyncio

import pytest

from store.database import Database
from store.home import Home
from store.settings import Settings
from tests.store.desk import Desk
from tests.support.empty_database import give_empty_database


@pytest.fixture
def desk(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.config.getoption("postgres") else None
    if not url:
        give_empty_database(tmp_path)

    async def open_database():
        return Database(Settings(home=tmp_path, database_url=url), Home(tmp_path))

    async def close(database):
        database.close()

    with asyncio.Runner() as loop:
        database = loop.run(open_database())
        yield Desk(loop, database)
        loop.run(close(database))
