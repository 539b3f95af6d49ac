"""Keeps what a test sees of a shared service the same, whichever tests came before it."""

from store.engines import open_engine
from store.engines.bulk import count_on_from
from store.home import Home
from store.tables import Task


def with_wide_keys(service):
    """From TA-1000 on, keys are all as wide, none is a part of another, and they sort as text."""
    sql = open_engine(service.settings, Home(service.home))
    with sql.engine.begin() as connection:
        connection.exec_driver_sql(sql.begin_write)
        count_on_from(connection, Task.__table__, 999)
    sql.engine.dispose()
    return service
