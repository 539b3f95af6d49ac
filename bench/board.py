"""Reading a large board, over HTTP and with the `stoker` command."""

import json
from collections.abc import Iterator
from contextlib import closing

from sqlalchemy import insert, select
from sqlmodel import SQLModel

from bench.figures import Figure, require
from bench.rig import Rig, Team, timed
from bench.wire import Connection
from store.engines import open_engine
from store.home import Home
from store.tables import Task
from tests.support.service import Service
from tests.support.users import new_user

_BATCH = 5000


def board(rig: Rig) -> Iterator[Figure]:
    """A finished task's row is copied in SQL, to 10,000 and to 100,000, while the service is down. Each request is
    timed to the last byte of its answer. The search matches only the last card, so it cannot stop early. The member
    is a developer who may see one task in a hundred, spread evenly: half are their own, and half are shared."""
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
    service = rig.service().start()
    member = new_user(service, "member")
    _fill(rig, service, count, member.id)
    (project,) = service.items("/projects")
    service.call("PUT", f"/projects/{project['id']}/members/{member.id}", json={"role": "developer"})
    administrators = rig.connect(service)
    members = rig.enter_context(closing(Connection(service.port, member.token)))

    def read(path: str, expected: int, http: Connection = administrators) -> list[float]:
        found = len(json.loads(http.get(path))["items"])
        require(found == expected, f"{path} gave {found} tasks, not {expected}.")
        return rig.sample(lambda: timed(lambda: http.get(path)))

    first_rows = read("/tasks?limit=100", min(100, count))
    yield Figure.latency(f"First 100 rows of {count:,} tasks", first_rows, at_most=5)
    members_rows = read("/tasks?limit=100", min(100, count // 100), members)
    yield Figure.latency(f"First 100 rows for a member who may see 1% of {count:,}", members_rows, at_most=5)
    yield Figure.latency(f"Search of {count:,} tasks", read(f"/tasks?limit=100&q=case+{count}+of", 1))


def service_with_tasks(rig: Rig, count: int) -> Service:
    return _fill(rig, rig.service().start(), count, None)


def _fill(rig: Rig, service: Service, count: int, member_id: str | None) -> Service:
    Team(rig, service, "echo The work is done.").finish_task()
    service.stop()
    table, engine = (
        SQLModel.metadata.tables[str(Task.__tablename__)],
        open_engine(service.settings, Home(service.home)).engine,
    )
    with engine.connect() as connection:
        connection.exec_driver_sql("BEGIN")
        # The copies have no sandbox left, and so no workflow.
        model = {**connection.execute(select(table)).mappings().one(), "tended_since": None, "sandbox": None}

        def copy(number: int) -> dict[str, object]:
            title = f"Fix case {number} of the flaky checkout test"
            seen: dict[int, dict[str, object]] = {0: {"owner_id": member_id}, 100: {"sharing": "shared"}}
            return (
                model
                | (seen.get(number % 200, {}) if member_id else {})
                | {"id": number, "position": number, "title": title, "folded_title": title.casefold()}
            )

        for first in range(2, count + 1, _BATCH):
            connection.execute(insert(table), [*map(copy, range(first, min(first + _BATCH, count + 1)))])
        connection.commit()
    engine.dispose()
    return service.start()
