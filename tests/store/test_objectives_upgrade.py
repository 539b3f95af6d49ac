from sqlalchemy import create_engine

from store.schema import upgrade
from tests.store.test_ledger_upgrade import insert


def test_earlier_objectives_keep_their_order():
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection, "0023")
        for name, day in (("a", 1), ("d", 2), ("b", 3), ("c", 2)):
            insert(connection, "objective", id=name, created_at=f"2030-01-0{day} 00:00:00")

        upgrade(connection, "0024")

        placed = connection.exec_driver_sql("SELECT id, position FROM objective ORDER BY position").all()
    assert placed == [("b", 0), ("c", 1), ("d", 2), ("a", 3)]
