"""Rows are made from the tables' own description, so a new table or column is covered by itself."""

import random
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import TypeDecorator, column, insert, select, table, text
from sqlmodel import SQLModel

from store import schema
from store.backups import records
from store.backups.tables import Contents, Source, Target
from store.engines import open_engine
from store.home import Home
from store.settings import Settings

ROWS = 12
PIECES = ["\\", "\\N", "\\.", "\t", "\n", "\r\n", "'", '"', "%s", ":name", "?", "é", "🔥", "\u2028", "\x1b", " ", "007"]
TIMES = [datetime(2026, 3, 29, 1, 30, tzinfo=UTC), datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)]


def engine(folder, url=None):
    return open_engine(Settings(home=folder, database_url=url), Home(folder))


def plain(described):
    """The table, with a value that is kept as JSON or as an enum taken for the text that it is."""
    kinds = (each.type.impl_instance if isinstance(each.type, TypeDecorator) else each.type for each in described.c)
    return table(described.name, *map(column, described.c.keys(), kinds))


def value_for(kind, number, rng):
    """Each differs from those of the other rows, wherever the type has enough values."""
    return {
        bool: lambda: rng.random() < 0.5,
        int: lambda: rng.choice([-1, 1]) * (rng.choice([0, 1 << 31, 1 << 62]) + number),
        float: lambda: rng.choice([0.1, -1e300, 5e-324, 3.0, rng.random()]),
        str: lambda: "".join(rng.choices(PIECES, k=rng.randrange(6))) + f"{number}." if number else "",
        bytes: lambda: rng.randbytes(rng.choice([0, 1, 2, 500])),
        date: lambda: date(2026, 1, 1) + timedelta(days=number),
        datetime: lambda: rng.choice(TIMES) + timedelta(seconds=number, microseconds=rng.choice([0, 1, 500_000])),
    }[kind]()


def made_up(rng):
    rows = {}
    for described in SQLModel.metadata.sorted_tables:
        made = rows[described.name] = [{} for _ in range(ROWS)]
        for each in sorted(described.c, key=lambda each: bool(each.foreign_keys)):
            kind = plain(described).c[each.name].type.python_type
            for number, row in enumerate(made):
                if each.nullable and rng.random() < 0.3:
                    row[each.name] = None
                elif key := next(iter(each.foreign_keys), None):
                    # Within one table, half of these are to a row that comes later.
                    row[each.name] = rows[key.column.table.name][-1 - number][key.column.name]
                else:
                    row[each.name] = value_for(kind, number, rng)
    return rows


def stored(sql):
    def aware(value):
        return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC) if isinstance(value, datetime) else value

    with sql.engine.connect() as connection:
        return {
            each.name: in_order({name: aware(value) for name, value in row.items()} for row in found)
            for each in SQLModel.metadata.sorted_tables
            for found in [connection.execute(select(plain(each))).mappings()]
        }


def in_order(rows):
    return sorted(repr(sorted(row.items())) for row in rows)


def copy(old, new):
    with schema.transaction(old, old.begin_read) as source, schema.transaction(new, new.begin_upkeep) as connection:
        target = Target(connection, schema.revision_of(source, old))
        for each in Source(source).contents(lambda _: None):
            target.fill(Contents(each.name, each.columns, each.last_id, records.unpack(records.pack(each.rows))))
        target.finish()


def test_every_row_and_counter_survives_the_way_to_postgres_and_back(tmp_path, postgres):
    url = f"{postgres.new_database()}?options=-c%20TimeZone%3DAsia/Kathmandu"
    first, second, third = engine(tmp_path / "first"), engine(tmp_path / "second", url), engine(tmp_path / "third")
    rows, last_task = made_up(random.Random(9)), (1 << 62) + 500
    with schema.transaction(first, first.begin_upkeep) as connection:
        schema.upgrade(connection)
        connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
        for described in SQLModel.metadata.sorted_tables:
            connection.execute(insert(plain(described)), rows[described.name])
        # As if the newest tasks had been deleted.
        connection.exec_driver_sql(f"UPDATE sqlite_sequence SET seq = {last_task} WHERE name = 'task'")

    copy(first, second)
    copy(second, third)

    expected = {name: in_order(made) for name, made in rows.items()}
    assert stored(second) == expected
    assert stored(third) == expected
    with second.engine.connect() as connection:
        for described in SQLModel.metadata.sorted_tables:
            if (key := described.autoincrement_column) is not None and key.default is None:
                given = connection.scalar(text(f"SELECT nextval(pg_get_serial_sequence('{described}', '{key.name}'))"))
                highest = last_task if described.name == "task" else max(row[key.name] for row in rows[described.name])
                assert given == highest + 1, described.name
    with third.engine.connect() as connection:
        assert connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = 'task'")) == last_task
