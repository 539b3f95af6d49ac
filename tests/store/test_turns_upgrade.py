from sqlalchemy import create_engine

from store.schema import upgrade
from tests.store.test_ledger_upgrade import insert


def test_earlier_turns_can_be_rewound_to_wherever_their_files_and_base_are_known():
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection, "0002")
        for task_id in (1, 2):
            insert(connection, "task", id=task_id, bases="[]")
        for task_id, number, checkpoint, bookmark in (
            (1, 0, "saved", "{}"),
            (1, 1, None, "{}"),
            (2, 0, "saved", "{}"),
            (2, 1, "saved", '{"catch_up":{}}'),
        ):
            insert(
                connection, "turn", task_id=task_id, number=number, checkpoint=checkpoint, bookmark=bookmark, ended_at=0
            )

        upgrade(connection, "0005")

        turns = connection.exec_driver_sql("SELECT follows, bases FROM turn ORDER BY task_id, number").all()
    assert turns == [(-1, "[]"), (0, None), (-1, None), (0, None)]
