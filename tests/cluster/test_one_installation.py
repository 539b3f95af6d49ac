"""What holds an installation's machines together: one Temporal, names of their own, and upkeep for them all."""

import asyncio
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from temporalio.client import Client

from domain.errors import Conflict
from store import temporal_claim
from tests.cli.commanding import ok
from tests.operations.otlp_receiver import OtlpReceiver
from tests.support.members import on_board
from tests.support.stage import folder, run_command
from tests.support.waiting import eventually
from worker import one_temporal
from worker.one_temporal import OneTemporal


def refused(machine, role):
    machine.start(role, wait=False).processes[role].wait(120)
    assert "Traceback" not in machine.log()
    return machine.log()


def test_upkeep_reaches_every_worker_and_strangers_are_refused(start_cluster):
    cluster = start_cluster()
    api, keys = cluster.api, {}
    assert "No worker has started" in api.call("GET", "/doctor")["checks"][-1]["detail"]
    for name in ("one", "two"):
        cluster.add_worker(name, max_turns=1)
        keys[name] = run_command(api, "echo asleep; sleep 600")
        api.wait_for_output(keys[name], "asleep")
        assert api.get(keys[name])["worker"] == name
    for key in keys.values():
        api.post(f"/tasks/{key}/stop")
        api.wait_for(key, state="interrupted")

    storage = on_board(api).call("GET", "/storage")
    assert [each["worker"] for each in storage["machines"]] == [None, "one", "two"]
    assert storage["total_bytes"] == sum(each["total_bytes"] for each in storage["machines"])
    assert ({each["task"] for each in storage["sandboxes"]}, storage["unasked"]) == ({*keys.values()}, [])
    checks = api.call("GET", "/doctor")["checks"]
    assert [each["worker"] for each in checks if each["name"] in ("temporal", "sandbox")] == [None, "one", "two"]
    for path in ("/demo", "/demo/team"):
        assert "workers do not share" in api.http.post(path).json()["detail"]

    cluster.workers["two"].kill()
    assert "Left out two, which" in api.call("GET", "/doctor?probe=false")["checks"][-1]["detail"]
    assert on_board(api).post("/storage/gc", idle_seconds=3600)["removing"] == []
    said = ok(api, "gc")
    assert "Removed 1 of 1" in said.stdout and "On one" in said.stdout and "Left out two" in said.stderr
    assert [folder(cluster.workers[name], key).exists() for name, key in keys.items()] == [False, True]

    assert "is called two" in refused(cluster.new_machine("namesake", worker_name="two"), "worker")
    assert "Cannot find the Temporal namespace" in refused(cluster.new_machine("typo", temporal_namespace="x"), "api")
    cluster.add_namespace("other")
    stray = refused(cluster.new_machine("stray", temporal_namespace="other"), "api")
    assert "processes use the Temporal namespace default at" in stray and "has the Temporal namespace other" in stray

    cluster.workers["one"].kill()
    api.kill()
    asyncio.run(move_to_the_other_namespace(api))


async def move_to_the_other_namespace(machine):
    async def process(namespace):
        return OneTemporal(database, await Client.connect(machine.temporal_address, namespace=namespace))

    with machine.open_database() as database, pytest.MonkeyPatch.context() as patch:
        patch.setattr(one_temporal, "_POLL_SECONDS", 0)
        patch.setattr(one_temporal, "_CALL_TIMEOUT", timedelta(seconds=60))
        mover, left_behind = await process("other"), await process("default")
        await mover.begin()
        await mover._compare()
        assert "namespace other" in (await database.read(temporal_claim.current)).place

        patch.undo()
        keeping = asyncio.create_task(mover.keep())
        with pytest.raises(Conflict, match="processes use the Temporal namespace other"):
            await left_behind.keep()
        keeping.cancel()
        with suppress(asyncio.CancelledError):
            await keeping


def test_a_trace_goes_on_in_the_worker_that_a_request_is_relayed_to(start_cluster):
    with closing(OtlpReceiver()) as receiver:
        variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url, "OTEL_BSP_SCHEDULE_DELAY": "50"}
        cluster, trace = start_cluster(variables=variables), "a" * 32
        cluster.add_worker("one")
        cluster.api.wait_for(key := run_command(cluster.api, "true"), state="completed")

        cluster.api.call("GET", f"/tasks/{key}/files", headers={"traceparent": f"00-{trace}-{'1' * 16}-01"})

        route = "GET /api/v1/tasks/{key}/files"
        eventually(lambda: [route, route] in map(receiver.lineage, receiver.named(route, trace)))
