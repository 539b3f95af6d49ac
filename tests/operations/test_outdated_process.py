"""A process of the last release, when one of the next migrates the database under it."""

import asyncio
import sqlite3
from contextlib import closing, suppress

import pytest
from sqlalchemy import text
from temporalio.service import RPCError

from domain.errors import Unavailable
from store.database import Database
from store.home import Home
from store.settings import Settings
from tests.support.temporal import Workflow

MIGRATE = "UPDATE alembic_version SET version_num = '9999'"


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_it_neither_reads_nor_writes_the_newer_schema(kind, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgres" else None
    settings, ran = Settings(home=tmp_path, database_url=url), []

    async def go_on_after_a_migration():
        with closing(Database(settings, Home(tmp_path))) as database:
            await database.write(lambda tx: tx.connection().execute(text(MIGRATE)).rowcount)
            for transact in (database.write, database.read):
                with pytest.raises(Unavailable, match="newer Stoker"):
                    await transact(ran.append)
            assert database.outdated.is_set()

    asyncio.run(go_on_after_a_migration())
    assert ran == []


def test_it_ends_saying_why_and_leaves_its_agent_alive(start_service):
    service = start_service(database_url="")
    project = service.project()
    key = service.task(project, service.agent(project, "echo asleep; sleep 600"))["key"]
    service.wait_for_output(key, "asleep")

    with closing(sqlite3.connect(service.home / "stoker.db", timeout=20, isolation_level=None)) as newer:
        newer.execute(MIGRATE)
    # Temporal's worker would wait for the step that this sets off, which is retried for ever. Or it has gone already.
    with suppress(RPCError, RuntimeError):
        Workflow(service, key).call("signal", "follow_up")

    assert service.processes["up"].wait(30) == 1
    assert "Upgrade Stoker" in service.log()
    assert "Traceback" not in service.log()
    assert service.agent_processes(key)
