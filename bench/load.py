"""Many tasks and subscribers at once."""

import selectors
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median
from threading import Event

import psutil

from bench import floors
from bench.figures import Figure, WrongResult
from bench.output import line_delays
from bench.rig import CpuMeter, Rig, Team, resident_mb
from bench.wire import Connection, Subscriber
from tests.support.processes import find_processes

_TICKS = 'for _ in $(seq 600); do echo "still at work"; sleep 5; done'


def burst(rig: Rig) -> Iterator[Figure]:
    """100 connections each start a one-turn task at once, for a host agent with `max_parallel` 100 that prints a line.
    The time runs until a subscriber has every report. The median of three rounds."""
    floor, size = floors.of_workflows(rig).burst, rig.scaled(floors.BURST)
    service = rig.service().start()
    team = Team(rig, service, "echo done", max_parallel=100)
    team.finish_task()

    def accepted(connection: Connection) -> bool:
        with suppress(WrongResult, ConnectionError):
            return bool(team.start_task(connection))
        return False

    rates, refused = [], 0
    with ThreadPoolExecutor(size) as threads:
        for _ in range(floors.BURST_ROUNDS):
            time.sleep(1)
            connections = [rig.connect(service) for _ in range(size)]
            began = time.perf_counter()
            started = sum(threads.map(accepted, connections))
            for _ in range(started):
                team.events.next("report")
            rates.append(started / (time.perf_counter() - began))
            refused += size - started
    yield Figure(
        f"{size} one-turn tasks at once", median(rates), "/s", samples=len(rates), floor=floor.value, at_least=20
    )
    yield Figure("Tasks refused", refused, "", at_most=0)


def held(rig: Rig) -> Iterator[Figure]:
    """199 host agents each print a line every 5 s, with 1,000 subscribers among them, while for 12 s the 200th agent's
    lines are timed as in `line-latency`. One of the 199 counts if it is still running at the end, and a subscriber if
    it is still connected and has had fresh lines."""
    turns, subscribers, began = max(2, rig.scaled(200)), rig.scaled(1000), time.time()
    service = rig.service().start()
    # The timed agent is the last of the turns, which are all that the default settings allow.
    team = Team(rig, service, _TICKS, max_parallel=turns)
    silent = {team.start_task() for _ in range(turns - 1)}
    keys = sorted(silent)
    for event in team.events:
        if event.type == "output":
            silent.discard(event.task)
        if not silent:
            break
    team.events.close()
    starts = [f"/tasks/{key}/events?cursor={service.get(key)['last_seq']}" for key in keys]
    streams = [rig.subscribe(service, starts[n % len(starts)]) for n in range(subscribers)]

    ours = psutil.Process(service.processes["up"].pid), service.temporal_process
    cpu, done = CpuMeter(*ours), Event()
    with ThreadPoolExecutor(1) as thread:
        served = thread.submit(_drain, streams, done)
        try:
            delays = line_delays(rig, service, pause=12 / (1 + rig.samples))
        finally:
            done.set()
    percent = cpu.percent_of_a_core()
    yield Figure("Live turns held", 1 + len(service.items("/tasks", state="running")), "", at_least=turns)
    yield Figure("Subscribers held", served.result(), "", at_least=subscribers)
    yield Figure.latency("Meanwhile, a line to a subscriber", delays, at_most=25)
    yield Figure("Meanwhile, CPU of Stoker and Temporal", percent, "% core")
    yield Figure("Meanwhile, memory of Stoker and Temporal", resident_mb(*ours), "MB")
    yield Figure("Meanwhile, the sandboxes' own memory", _sandboxes_mb(service.installation, began), "MB")


def _drain(streams: Sequence[Subscriber], done: Event) -> int:
    """Reads without parsing. Returns how many streams carried output and are still open."""
    served = set()
    with selectors.DefaultSelector() as selector:
        for stream in streams:
            selector.register(stream.socket, selectors.EVENT_READ, stream)
        while not done.is_set():
            for ready, _ in selector.select(0.1):
                received = ready.data.socket.recv(65536)
                if b"still at work" in received:
                    served.add(ready.data)
                elif not received:
                    served.discard(ready.data)
                    selector.unregister(ready.fileobj)
    return len(served)


def _sandboxes_mb(installation: str, since: float) -> float:
    """Counts unshared pages only: these are hundreds of copies of a few programs."""
    total, prefix = 0, f"stoker-{installation}-"
    for process in find_processes(since, lambda variables: variables.get("STOKER_SANDBOX_NAME", "").startswith(prefix)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().uss
    return total / 1e6
