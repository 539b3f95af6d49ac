"""A worker's start and its check-ins, without a service."""

import asyncio
from contextlib import closing

import pytest

from activities.jobs import Jobs
from activities.machine import Machine
from domain.errors import Conflict
from domain.projects import SandboxKind
from store import workers
from store.database import Database
from store.home import Home
from store.placement import all_workers
from store.settings import Settings
from store.tables import Remnant
from worker.attendance import Attendance

BUCKET = {"blob_url": "s3://never-asked", "blob_access_key_id": "made-up", "blob_secret_access_key": "made-up"}


def test_workers_that_would_have_a_temporal_each_are_refused(postgres, tmp_path):
    shared = {"home": tmp_path, "database_url": postgres.new_database(), **BUCKET}

    async def start(name, address):
        with closing(Database(Settings(worker_name=name, temporal_address=address, **shared), Home(tmp_path))) as each:
            await each.read(workers.require_welcome, name)
            await each.write(workers.check_in, name)

    async def grow():
        await start("first", None)
        with pytest.raises(Conflict, match="and first runs its own"):
            await start("second", "temporal.example.com:7233")
        for name in ("first", "second"):
            await start(name, "temporal.example.com:7233")
        with pytest.raises(Conflict, match="and this one runs its own"):
            await start("first", None)

    asyncio.run(grow())


def test_a_name_is_one_workers_until_that_is_forgotten_or_silent_and_empty(postgres, tmp_path):
    shared = {"database_url": postgres.new_database(), "temporal_address": "temporal.example.com:7233", **BUCKET}

    def start(tx, worker_id):
        workers.require_welcome(tx, worker_id)
        workers.check_in(tx, worker_id)
        return {each.id: each.name for each in all_workers(tx) if not each.forgotten}

    async def replace_a_machine():
        with closing(Database(Settings(home=tmp_path, worker_name="box", **shared), Home(tmp_path))) as database:
            await database.write(start, "old")
            with pytest.raises(Conflict, match="another home is called box"):
                await database.write(start, "new")
            await database.write(workers.fall_silent, "old", 1)
            assert await database.write(start, "new") == {"new": "box"}
            for worker_id in ("old", "new", "old"):
                assert await database.write(start, worker_id) == {"new": "box", "old": "box-old"}

    asyncio.run(replace_a_machine())


def test_a_sandbox_that_cannot_be_cleared_does_not_keep_the_others(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    home = Home(tmp_path)
    for key in ("TA-1", "TA-2"):
        (home.sandboxes / key).mkdir()

    def leave(tx):
        for task_id, kind in enumerate((SandboxKind.DOCKER, SandboxKind.HOST), 1):
            tx.add(Remnant(worker_id=home.worker, task_id=task_id, sandbox=kind))

    async def come_back():
        with closing(Database(Settings(home=tmp_path), home)) as database:
            await database.write(leave)
            attendance = Attendance(Machine(database), Jobs())
            await attendance.begin()
            await attendance._chores
            return await database.write(workers.check_in, home.worker)

    assert [each.task_id for each in asyncio.run(come_back())] == [1]
    assert [each.name for each in home.sandboxes.iterdir()] == ["TA-1"]
