"""What rows work with. All that a row starts through the rig is ended with the row."""

import shlex
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

import psutil

from bench.figures import CannotRun, require
from bench.wire import PATIENCE_SECONDS, Connection, Subscriber
from tests.support.docker_engine import DockerEngine, why_unavailable
from tests.support.repositories import commit, git, make_repository
from tests.support.service import Service

T = TypeVar("T")

SAMPLES = 20
PRINT_CLOCK = "date +%s.%N"
# Lets the work that trails one sample finish before the next.
REST_SECONDS = 0.15


class Rig(ExitStack):
    def __init__(self, root: Path, scale: float, seed: int = 0) -> None:
        super().__init__()
        self.root = root
        self.scale = scale
        self.seed = seed
        self.samples = max(2, self.scaled(SAMPLES))
        self.services: list[Service] = []

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def sample(self, measure: Callable[[], T]) -> list[T]:
        """Measures once to warm up, and then once for each sample, resting in between."""
        results = []
        for _ in range(1 + self.samples):
            results.append(measure())
            time.sleep(REST_SECONDS)
        return results[1:]

    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(dir=self.root, prefix="")))

    def service(self, engine: DockerEngine | None = None) -> Service:
        """Not yet started. Its sandbox is the host, unless it is given an engine."""
        self.services.append(self.enter_context(closing(Service(self.folder(), engine=engine))))
        self.callback(self.services.pop)
        return self.services[-1]

    def engine(self) -> DockerEngine:
        if reason := why_unavailable():
            raise CannotRun(reason)
        engine = DockerEngine.reserve()
        self.callback(engine.remove)
        engine.start()
        self.callback(engine.client.close)
        return engine

    def repository(self, files: int) -> Path:
        """Packed, with one commit of distinct files of about 1 kB, a hundred to a folder."""
        path = make_repository(self.folder() / "code", {})
        # Git would otherwise pack it in the background, during the measurement.
        git(path, "config", "maintenance.auto", "false")
        commit(path, {f"part{n // 100}/file{n % 100}.txt": f"This is file {n}.\n" * 50 for n in range(files)})
        git(path, "gc", "--quiet")
        return path

    def connect(self, service: Service) -> Connection:
        return self.enter_context(closing(Connection(service.port, service.token)))

    def subscribe(self, service: Service, path: str) -> Subscriber:
        return self.enter_context(closing(Subscriber(service.port, service.token, path)))


class Team:
    """A project with one agent, a kept-alive connection, and a subscriber to the project's events."""

    def __init__(
        self, rig: Rig, service: Service, command: str | None, *repositories: Path, follow: bool = True, **agent: Any
    ) -> None:
        project = service.project(*repositories)
        self.project_id, self.agent_id = project["id"], service.agent(project, command, **agent)["id"]
        self._task = {"project_id": self.project_id, "agent_id": self.agent_id, "title": "Do the work", "start": True}
        self.http = rig.connect(service)
        if follow:
            self.events = rig.subscribe(service, f"/projects/{project['id']}/events")

    def start_task(self, over: Connection | None = None) -> str:
        return str((over or self.http).post("/tasks", **self._task)["key"])

    def finish_task(self) -> str:
        self.start_task()
        return self.events.next("report").task

    def follow_up(self, key: str) -> None:
        self.http.post(f"/tasks/{key}/follow-ups", text="Once more")


def python_command(source: str) -> str:
    return shlex.join([sys.executable, "-I", "-S", "-u", "-c", source])


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def poll(check: Callable[[], T | None], every: float, awaited: str) -> T:
    """At a steady pace, so that the pause adds a known error to a figure."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := check()):
        require(time.monotonic() < deadline, f"Waited {PATIENCE_SECONDS} s for {awaited}.")
        time.sleep(every)
    return result


def resident_mb(*processes: psutil.Process) -> float:
    return sum(process.memory_info().rss for process in processes) / 1e6


class CpuMeter:
    def __init__(self, *processes: psutil.Process) -> None:
        self._processes = processes
        self.percent_of_a_core()

    def percent_of_a_core(self) -> float:
        """Since the meter was made, or last read."""
        return sum(process.cpu_percent() for process in self._processes)
