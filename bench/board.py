"""Reading a large board, over HTTP and with the `stoker` command."""

import json
from collections.abc import Iterator

from sqlalchemy import insert, select
from sqlmodel import SQLModel

from bench.figures import Figure, require
from bench.rig import Rig, Team, timed
from store.database import open_engine
from store.home import Home
from store.tables import Task
from tests.support.service import Service

_BATCH = 5000


def board(rig: Rig) -> Iterator[Figure]:
    """A finished task's row is copied in SQL, to 10,000 and to 100,000, while the service is down. Each request is
    timed to the last byte of its answer. The search matches only the last card, so it cannot stop early."""
    yield from _read_board(rig, rig.scaled(10_000))
    rig.close()
    yield from _read_board(rig, rig.scaled(100_000))


def command_line(rig: Rig) -> Iterator[Figure]:
    """The `stoker` command from its start to its exit, with its output piped, against a board of 100 tasks."""
    service = service_with_tasks(rig, 100)

    def run(*arguments: str) -> None:
        done = service.cli(*arguments)
        require(done.returncode == 0, f"`stoker {' '.join(arguments)}` exited with {done.returncode}: {done.stderr}")

    def figure(*arguments: str, at_most: float | None = None) -> Figure:
        seconds = rig.sample(lambda: timed(lambda: run(*arguments)))
        return Figure.latency(f"stoker {' '.join(arguments)}", seconds, at_most=at_most)

    yield figure("--help", at_most=150)
    yield figure("list")
    yield figure("show", "TA-1")


def _read_board(rig: Rig, count: int) -> Iterator[Figure]:
    http = rig.connect(service_with_tasks(rig, count))

    def read(path: str, expected: int) -> list[float]:
        found = len(json.loads(http.get(path))["items"])
        require(found == expected, f"{path} gave {found} tasks, not {expected}.")
        return rig.sample(lambda: timed(lambda: http.get(path)))

    first_rows = read("/tasks?limit=100", min(100, count))
    yield Figure.latency(f"First 100 rows of {count:,} tasks", first_rows, at_most=5)
    yield Figure.latency(f"Search of {count:,} tasks", read(f"/tasks?limit=100&q=case+{count}+of", 1))


def service_with_tasks(rig: Rig, count: int) -> Service:
    service = rig.service().start()
    Team(rig, service, "echo The work is done.").finish_task()
    service.stop()
    table, engine = SQLModel.metadata.tables[str(Task.__tablename__)], open_engine(Home(service.home))
    with engine.connect() as connection:
        connection.exec_driver_sql("BEGIN")
        # The copies have no sandbox left, and so no workflow.
        model = {**connection.execute(select(table)).mappings().one(), "tended_since": None, "sandbox": None}

        def copy(number: int) -> dict[str, object]:
            title = f"Fix case {number} of the flaky checkout test"
            return model | {"id": number, "position": number, "title": title, "folded_title": title.casefold()}

        for first in range(2, count + 1, _BATCH):
            connection.execute(insert(table), [*map(copy, range(first, min(first + _BATCH, count + 1)))])
        connection.commit()
    engine.dispose()
    return service.start()
