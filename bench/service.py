"""The service's own life: starting, idling, and coming back from a crash."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection

import psutil

from bench import floors
from bench.figures import Figure, require
from bench.rig import CpuMeter, Rig, Team, poll, python_command, resident_mb, timed
from tests.support.service import Service

_COUNT_UNTIL_TOLD = """
import os, time
for number in range(30_000):
    print(number, time.time())
    if os.path.exists({signal!r}):
        break
    time.sleep(0.02)
print(number + 1, "end")
"""


def start_up(rig: Rig) -> Iterator[Figure]:
    """From running `stoker up` to a 200 from `/healthz`, asked every 10 ms: in a new home, and again after Ctrl-C.
    Temporal's executable is already downloaded."""
    floor = floors.of_server(rig)

    def start_twice() -> tuple[float, float]:
        rig.close()
        service = rig.service()
        first = timed(lambda: _start(service))
        service.stop()
        return first, timed(lambda: _start(service))

    first, later = zip(*rig.sample(start_twice), strict=True)
    yield Figure.latency("First start to ready", first, floor=floor.first_start, at_most=3000)
    yield Figure.latency("Later start to ready", later, floor=floor.later_start, at_most=3000)


def idle(rig: Rig) -> Iterator[Figure]:
    """After one task and a short rest, the CPU that `stoker up` and all its descendants use in a minute, and the sum
    of their resident memory at its end."""
    floor = floors.of_server(rig).memory
    service = rig.service().start()
    Team(rig, service, "echo done").finish_task()
    time.sleep(rig.scaled(5))
    up = psutil.Process(service.processes["up"].pid)
    processes = [up, *up.children(recursive=True)]
    cpu = CpuMeter(*processes)
    time.sleep(rig.scaled(60))
    yield Figure("Idle memory, all processes", resident_mb(*processes), "MB", floor=floor.value, at_most=450)
    yield Figure("Idle CPU, all processes", cpu.percent_of_a_core(), "% core")


def crash(rig: Rig) -> Iterator[Figure]:
    """While a host agent prints numbered lines, Stoker and Temporal get SIGKILL and are started again at once. The
    time runs from the kill until a subscriber, resuming where it was, has a line printed since. It must get every
    line once, in order. The floor is the same crash of a bare worker, until its activity is retried."""
    floor = floors.of_crash(rig)
    service = rig.service().start()
    signal = service.root / "enough"
    agent = python_command(_COUNT_UNTIL_TOLD.format(signal=str(signal)))

    def measure() -> float:
        signal.unlink(missing_ok=True)
        path = f"/tasks/{Team(rig, service, agent, follow=False).start_task()}/events"
        events = rig.subscribe(service, path)
        lines = [events.next("output") for _ in range(25)]
        killed_at = time.time()
        service.kill(temporal=True)
        dead_at = time.time()
        _start(service)
        events = rig.subscribe(service, f"{path}?cursor={lines[-1].seq}")
        while float(lines[-1].text.split()[1]) < dead_at:
            lines.append(events.next("output"))
        seconds = lines[-1].at - killed_at
        signal.touch()
        lines += events.rest_of_turn("output")
        numbers = [int(line.text.split()[0]) for line in lines]
        require(numbers == [*range(len(lines))] and lines[-1].text.endswith("end"), "Lines were lost or doubled.")
        return seconds

    yield Figure.latency(
        "kill -9 to output again, none lost or doubled", rig.sample(measure), floor=floor, at_most=5000
    )


def _start(service: Service) -> None:
    def healthy() -> bool:
        require(service.processes["up"].poll() is None, "`stoker up` exited.")
        with closing(HTTPConnection("127.0.0.1", service.port, timeout=60)) as http, suppress(ConnectionError):
            http.request("GET", "/healthz")
            return http.getresponse().status == 200
        return False

    service.start(wait=False)
    poll(healthy, 0.01, "the service to be ready")
