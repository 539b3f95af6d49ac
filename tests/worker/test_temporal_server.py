import asyncio
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx2
import pytest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from domain.errors import Unavailable
from store.settings import Settings
from tests.support.environment import STOKER_CACHE
from tests.support.processes import alive
from tests.support.waiting import eventually
from worker import temporal_database
from worker.temporal_binary import VERSION
from worker.temporal_options import DYNAMIC_CONFIG, SEARCH_ATTRIBUTES
from worker.temporal_server import EmbeddedTemporal


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "a home?#%" / "temporal"


@pytest.fixture
def start(folder, temporal):
    servers = []

    def start(**settings):
        servers.append(server := EmbeddedTemporal(Settings(home=folder.parent, cache_dir=STOKER_CACHE, **settings)))
        server.start()
        server.wait_ready()
        return server

    yield start
    for server in servers:
        server.stop()


def pid(folder):
    return int((folder / "pid").read_text().split()[0])


def with_client(server, action):
    async def run():
        return await action(await Client.connect(server.address))

    return asyncio.run(run())


def start_workflow(server):
    with_client(server, lambda client: client.start_workflow("Example", id="kept", task_queue="nobody"))


def has_workflow(server):
    try:
        with_client(server, lambda client: client.get_workflow_handle("kept").describe())
    except RPCError as error:
        assert error.status == RPCStatusCode.NOT_FOUND
        return False
    return True


def test_a_killed_server_comes_back_at_its_address_with_its_workflows(start, folder):
    server = start()
    addresses = server.address, server.ui_url
    start_workflow(server)

    os.kill(pid(folder), signal.SIGKILL)
    eventually(lambda: not server.running())
    server.start()
    server.wait_ready()

    assert (server.address, server.ui_url) == addresses
    assert has_workflow(server)
    eventually(lambda: httpx2.get(f"{server.ui_url}/api/v1/namespaces/default/workflows/kept").is_success)


def test_the_search_attributes_can_be_queried(start):
    query = " AND ".join(f"{name} = 'x'" for name in SEARCH_ATTRIBUTES)
    assert with_client(start(), lambda client: client.count_workflows(query)).count == 0


def test_the_pinned_server_knows_every_setting(temporal):
    unknown = [key for key in DYNAMIC_CONFIG if subprocess.run(["grep", "-qaF", key, temporal]).returncode]
    assert unknown == []


def test_the_last_user_stops_the_server(start, folder):
    first = start()
    server = pid(folder)
    second = start()
    assert pid(folder) == server

    first.stop()
    assert second.running()
    second.stop()
    eventually(lambda: not alive(server))


def test_the_server_of_a_killed_process_is_adopted(start, folder):
    crash = (
        "import os, sys; from store.settings import Settings; from worker.temporal_server import EmbeddedTemporal;"
        "EmbeddedTemporal(Settings(home=sys.argv[1], cache_dir=sys.argv[2])).start();"
        "assert not {'temporalio', 'rattler'} & sys.modules.keys(); os.kill(os.getpid(), 9)"
    )
    crashed = subprocess.run([sys.executable, "-c", crash, folder.parent, STOKER_CACHE])
    leftover = pid(folder)
    server = start()

    assert crashed.returncode == -signal.SIGKILL
    assert pid(folder) == leftover
    server.stop()
    eventually(lambda: not alive(leftover))


def test_a_stranger_with_the_recorded_pid_is_left_alone(start, folder):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        folder.mkdir(parents=True)
        (folder / "pid").write_text(f"{stranger.pid}\n")
        start().stop()
        assert pid(folder) != stranger.pid
        assert stranger.poll() is None


def test_only_a_taken_port_is_replaced(start):
    server = start()
    address, ui_url = server.address, server.ui_url
    server.stop()

    host, port = address.split(":")
    with eventually(lambda: listen(host, int(port))):
        server = start()
    assert server.address != address
    assert server.ui_url == ui_url


def listen(host, port):
    try:
        return socket.create_server((host, port))
    except OSError:
        return None


def half_made(database):
    database.unlink()
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE namespaces (id)")


def overwrite_middle(database):
    with database.open("r+b") as file:
        file.seek(database.stat().st_size // 2)
        file.write(b"\xff" * 40_000)


DAMAGE = {
    "empty": lambda database: os.truncate(database, 0),
    "truncated": lambda database: os.truncate(database, database.stat().st_size // 2),
    "not a database": lambda database: database.write_bytes(b"rubbish" * 1000),
    "half made": half_made,
    "corrupt": overwrite_middle,
    "another version": lambda database: database.rename(database.with_stem("0.1.0")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unusable_file_is_set_aside(start, folder, damage, monkeypatch):
    monkeypatch.setattr(temporal_database, "CHECK_SECONDS", 60)
    server = start()
    start_workflow(server)
    server.stop()
    database = folder / "data" / f"{VERSION}.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    DAMAGE[damage](database)

    server = start()
    assert not has_workflow(server)
    assert list((folder / "data.old").glob("*.db"))
    start_workflow(server)
    assert has_workflow(server)


def test_a_file_too_large_to_check_is_kept(start, monkeypatch):
    monkeypatch.setattr(temporal_database, "CHECK_SECONDS", 0)
    server = start()
    start_workflow(server)
    server.stop()
    assert has_workflow(start())


def test_a_server_that_dies_shows_its_log(start, tmp_path):
    broken = tmp_path / "broken"
    broken.write_text("#!/bin/sh\necho unknown flag >&2\nexit 1\n")
    broken.chmod(0o755)
    with pytest.raises(Unavailable, match="unknown flag"):
        start(temporal_binary=broken)


def test_an_adopted_server_that_dies_before_it_answers_is_replaced(start, folder):
    start()
    doomed = pid(folder)
    adopter = start()
    os.kill(doomed, signal.SIGKILL)
    eventually(lambda: not adopter.running())

    adopter.wait_ready()

    assert pid(folder) != doomed
