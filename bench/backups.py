"""Backup, restore and the move to PostgreSQL."""

import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing

import psutil

from bench.board import service_with_tasks
from bench.figures import CannotRun, Figure, require
from bench.rig import Rig
from tests.support.postgres import INITDB, PostgresServer
from tests.support.service import Service

_EVENTS_A_TASK = 10
_TASKS_A_STORE = 10
_SAMPLE_SECONDS = 0.02


def backup(rig: Rig) -> Iterator[Figure]:
    """A board of 10,000 tasks, and then of 100,000, as in the row `board`. Each task has ten events, and one in ten has
    a checkpoint of its own. Each command is run once, and timed from its start to its exit. The backup is of the
    running service. PostgreSQL is on the same machine, and syncs its commits."""
    if not INITDB:
        raise CannotRun("PostgreSQL's server is not installed.")
    for count in (rig.scaled(10_000), rig.scaled(100_000)):
        yield from _at_size(rig, count)
        rig.close()


def _at_size(rig: Rig, count: int) -> Iterator[Figure]:
    service, folder = service_with_tasks(rig, count), rig.folder()
    _add_history(service, count)
    postgres = rig.enter_context(closing(PostgresServer(durable=True))).start()
    file, tasks = folder / "stoker.backup", f"{count:,} tasks"

    def run(name: str, *arguments: object, **variables: str) -> Iterator[Figure]:
        environment = service.environment | {"STOKER_BACKUP_PASSPHRASE": "a made-up passphrase"} | variables
        began = time.perf_counter()
        with subprocess.Popen(
            [service.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL
        ) as command:
            peak = _peak_mb(command)
        require(command.returncode == 0, f"`stoker {arguments[0]}` exited with {command.returncode}.")
        yield Figure(name, time.perf_counter() - began, "s")
        yield Figure(f"{name}: peak memory", peak, "MB")

    yield from run(f"Back up {tasks}", "backup", file)
    yield Figure(f"The backup of {tasks}", file.stat().st_size / 1e6, "MB")
    yield from run(f"Restore {tasks} to SQLite", "restore", file, "--home", folder / "a")
    url = postgres.new_database()
    yield from run(f"Restore {tasks} to PostgreSQL", "restore", file, "--home", folder / "b", STOKER_DATABASE_URL=url)
    yield from run(f"Move {tasks} to PostgreSQL", "to-postgres", STOKER_DATABASE_URL=postgres.new_database())


def _peak_mb(command: subprocess.Popen[bytes]) -> float:
    """Sampled until it exits."""
    process, peak = psutil.Process(command.pid), 0
    while command.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(_SAMPLE_SECONDS)
    return peak / 1e6


def _add_history(service: Service, count: int) -> None:
    project = service.project()
    model = service.task(project, service.agent(project, "seq 1000 > numbers.txt"))["key"]
    service.wait_for(model, state="completed")
    stores = service.home / "git" / "checkpoints"
    for number in range(2, count, _TASKS_A_STORE):
        shutil.copytree(stores / model, stores / f"TA-{number}")
    with closing(sqlite3.connect(service.home / "stoker.db", timeout=60)) as database, database:
        database.execute(
            "INSERT INTO event (project_id, task_id, seq, type, text, at) "
            "SELECT project_id, task.id, value, 'output', 'Ran case ' || hex(randomblob(30)), created_at "
            "FROM task, json_each(?) WHERE task.id BETWEEN 2 AND ?",
            (str(list(range(1, _EVENTS_A_TASK + 1))), count),
        )
