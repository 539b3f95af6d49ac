"""A new home's SQLite file, migrated once and then copied."""

import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from store.engines import open_engine
from store.home import Home
from store.schema import prepare
from store.settings import Settings


def give_empty_database(root):
    home = Home(root)
    home.create_database()
    home.database.write_bytes(_migrated())


@cache
def _migrated():
    with tempfile.TemporaryDirectory() as folder:
        settings, home = Settings(home=folder), Home(Path(folder))
        sql = open_engine(settings, home)
        prepare(sql, settings, home)
        sql.engine.dispose()
        with closing(sqlite3.connect(home.database, isolation_level=None)) as database:
            database.execute("DELETE FROM installation")
        return home.database.read_bytes()
