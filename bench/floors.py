"""What Temporal and Docker cost with no Stoker on top."""

import asyncio
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from uuid import uuid4

from temporalio.client import Client, WorkflowHandle
from temporalio.service import GrpcCompression

from bench.bare_workflow import QUEUE, Bare, Steps, bare_worker
from bench.figures import Figure, require
from bench.rig import REST_SECONDS, Rig, resident_mb, timed
from bench.wire import PATIENCE_SECONDS, Connection
from store.settings import Settings
from tests.support.docker_engine import DockerEngine
from tests.support.environment import STOKER_CACHE
from tests.support.processes import temporal_process
from worker.temporal_server import EmbeddedTemporal

BURST = 100
BURST_ROUNDS = 3
_PROJECT = Path(__file__).parents[1]
_ONE_REQUEST = """
from http.client import HTTPConnection
http = HTTPConnection("127.0.0.1", {port})
http.request("GET", "/api/v1/nothing")
http.getresponse().read()
"""


class WorkflowFloors(NamedTuple):
    start: Figure
    signal: Figure
    burst: Figure


class ServerFloors(NamedTuple):
    first_start: Figure
    later_start: Figure
    memory: Figure


class RequestFloors(NamedTuple):
    request: Figure
    command: Figure


def floors(rig: Rig) -> Iterator[Figure]:
    """A workflow of two local activities and one activity that do nothing, on an embedded server configured like
    Stoker's: from an eager start or a signal to the activity's first line, and a burst until all have closed.
    Also that server's start and memory, and a request to a bare FastAPI, kept alive and from a new Python."""
    yield from of_workflows(rig)
    yield from of_server(rig)
    yield from of_requests(rig)


def of_workflows(rig: Rig) -> WorkflowFloors:
    return _of_workflows(rig.root, rig.scale)


def of_server(rig: Rig) -> ServerFloors:
    return _of_server(rig.root, rig.scale)


def of_requests(rig: Rig) -> RequestFloors:
    return _of_requests(rig.root, rig.scale)


def of_container(rig: Rig, engine: DockerEngine) -> Figure:
    api = engine.client.api

    def start() -> float:
        name = f"floor-{uuid4().hex}"
        seconds = timed(lambda: api.start(api.create_container(engine.image, ["sleep", "60"], name=name)))
        api.remove_container(name, force=True)
        return seconds

    return Figure.latency("Floor: create and start a container", rig.sample(start))


def of_crash(rig: Rig) -> Figure:
    server = _server(rig, rig.folder())

    def until_the_turn_runs(running: ExitStack) -> None:
        _start(server)
        running.callback(server.stop)
        command = [sys.executable, "-m", "bench.bare_workflow", server.address]
        worker = running.enter_context(subprocess.Popen(command, cwd=_PROJECT, stdout=subprocess.PIPE))
        running.callback(worker.kill)
        require(worker.stdout and worker.stdout.readline(), "The bare worker ended before its activity ran.")

    with ExitStack() as running:
        seconds = rig.sample(lambda: timed(running.close) + timed(lambda: until_the_turn_runs(running)))
    return Figure.latency("Floor: kill -9 to the activity's retry", seconds)


@cache
def _of_workflows(root: Path, scale: float) -> WorkflowFloors:
    with Rig(root, scale) as rig:
        server = _server(rig, rig.folder())
        _start(server)
        return asyncio.run(asyncio.wait_for(_run_workflows(rig, server.address), PATIENCE_SECONDS))


@cache
def _of_server(root: Path, scale: float) -> ServerFloors:
    def start_twice() -> tuple[float, float, float]:
        with Rig(root, scale) as rig:
            home = rig.folder()
            server = _server(rig, home)
            first = timed(lambda: _start(server))
            server.stop()
            later = timed(lambda: _start(server))
            time.sleep(1)
            return first, later, resident_mb(temporal_process(home))

    first, later, memory = zip(*Rig(root, scale).sample(start_twice), strict=True)
    return ServerFloors(
        Figure.latency("Floor: Temporal's first start", first),
        Figure.latency("Floor: Temporal's later start", later),
        Figure("Floor: Temporal's memory once started", median(memory), "MB", samples=len(memory)),
    )


@cache
def _of_requests(root: Path, scale: float) -> RequestFloors:
    with Rig(root, scale) as rig, socket.create_server(("127.0.0.1", 0)) as listener:
        port, command = listener.getsockname()[1], [sys.executable, "-m", "bench.bare_server", str(listener.fileno())]
        server = rig.enter_context(subprocess.Popen(command, cwd=_PROJECT, pass_fds=[listener.fileno()]))
        rig.callback(server.kill)
        http = rig.enter_context(closing(Connection(port, "none")))
        client = [sys.executable, "-c", _ONE_REQUEST.format(port=port)]
        requests = rig.sample(lambda: timed(lambda: http.get("/nothing")))
        commands = rig.sample(lambda: timed(lambda: subprocess.run(client, check=True)))
    return RequestFloors(
        Figure.latency("Floor: a request", requests), Figure.latency("Floor: a request from a new Python", commands)
    )


async def _run_workflows(rig: Rig, address: str) -> WorkflowFloors:
    client, steps = await Client.connect(address, grpc_compression=GrpcCompression.NONE), Steps()

    async def start(turns: int) -> WorkflowHandle[Any, None]:
        return await client.start_workflow(
            Bare.run, args=[turns, 0], id=uuid4().hex, task_queue=QUEUE, request_eager_start=True
        )

    async def until_turn(began: float) -> float:
        seconds = await steps.turns_begun.get() - began
        await asyncio.sleep(REST_SECONDS)
        return seconds

    async def whole_workflow() -> None:
        await (await start(1)).result()

    starts, signals, rates, size = [], [], [], rig.scaled(BURST)
    async with bare_worker(client, steps):
        for _ in range(1 + rig.samples):
            began = time.perf_counter()
            handle = await start(2)
            starts.append(await until_turn(began))
            began = time.perf_counter()
            await handle.signal(Bare.again)
            signals.append(await until_turn(began))
        for _ in range(BURST_ROUNDS):
            began = time.perf_counter()
            await asyncio.gather(*(whole_workflow() for _ in range(size)))
            rates.append(size / (time.perf_counter() - began))
    return WorkflowFloors(
        Figure.latency("Floor: start to activity", starts[1:]),
        Figure.latency("Floor: signal to activity", signals[1:]),
        Figure(f"Floor: {size} workflows at once", median(rates), "/s", samples=len(rates)),
    )


def _server(rig: Rig, home: Path) -> EmbeddedTemporal:
    server = EmbeddedTemporal(Settings(home=home, cache_dir=STOKER_CACHE))
    rig.callback(server.stop)
    return server


def _start(server: EmbeddedTemporal) -> None:
    server.start()
    server.wait_ready()
