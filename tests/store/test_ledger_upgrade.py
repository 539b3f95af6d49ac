from sqlalchemy import MetaData, Table, create_engine

from store.schema import upgrade


def insert(connection, name, **given):
    """Whatever else the table needs is zero, or the text "0"."""
    table = Table(name, MetaData(), autoload_with=connection, resolve_fks=False)
    row = {column.name: 0 for column in table.c if not column.nullable} | given
    columns, marks = ", ".join(f'"{column}"' for column in row), ", ".join("?" * len(row))
    connection.exec_driver_sql(f"INSERT INTO {name} ({columns}) VALUES ({marks})", tuple(row.values()))


def test_earlier_usage_is_kept_and_takes_the_model_of_its_run():
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection, "0009")
        insert(connection, "agent", id="a", provider="codex")
        runs = {"chosen": ["big", "big"], "default": [None], "switched": ["big", None], "deleted": []}
        for task_id, (run_id, models) in enumerate(runs.items()):
            whose = {"task_id": task_id, "run_id": run_id, "agent_id": "a"}
            insert(connection, "spending", **whose, input_tokens=7)
            for number, model in enumerate(models):
                insert(connection, "turn", **whose, number=number, model=model, ended_at=0)

        upgrade(connection, "0010")

        ledger = connection.exec_driver_sql("SELECT model, input_tokens FROM spending ORDER BY task_id").all()
    assert ledger == [("big", 7), ("codex default", 7), ("unknown", 7), ("unknown", 7)]
