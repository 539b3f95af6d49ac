"""Many machines' processes on this one: what a task and a live turn cost each of them, and the one write lock."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from random import expovariate

import psutil
import psycopg

from bench.figures import CannotRun, Figure
from bench.rig import Rig, Team, resident_mb
from tests.support.cluster import Cluster
from tests.support.postgres import INITDB, PostgresServer
from tests.support.processes import temporal_process
from tests.support.s3 import S3Server

_LOCK_HELD = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted"
_WRITES = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
_CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'stoker'"
_LOOKS_A_SECOND = 200


def workers(rig: Rig) -> Iterator[Figure]:
    """One API and one, two and four workers, each with its own home, on PostgreSQL with fsync, one Temporal and
    S3. A host agent writes a file, so each task has a checkpoint in the bucket. First 20 tasks run one after another,
    then 100 at once for each number of workers. The write lock is looked at 200 times a second, at random moments."""
    servers, size = _Servers(rig), rig.scaled(100)
    servers.grow_to(1)
    team = Team(rig, servers.cluster.api, "echo done > done.txt", max_parallel=100)

    def at_once(count: int) -> None:
        for _ in range(count):
            team.start_task()
        for _ in range(count):
            team.events.next("report")

    team.finish_task()
    alone = servers.cost_of(lambda: [team.finish_task() for _ in range(rig.samples)])
    yield from alone.figures("One at a time", rig.samples, "a task")
    for count in (1, 2, 4):
        servers.grow_to(count)
        at_once(2 * count)
        cost, name = servers.cost_of(partial(at_once, size)), f"{count} worker{'s' * (count > 1)}"
        yield Figure(f"{name}: {size} tasks at once", size / cost.seconds, "/s")
        yield from cost.figures(name, size, "a task")
        yield Figure(f"{name}: connections to PostgreSQL", servers.ask(_CONNECTIONS), "")


def live_turns(rig: Rig) -> Iterator[Figure]:
    """On the cluster of `workers` with one worker, 100 host agents stay silent for 30 s, and then for 10 s each prints
    a line a second. All that the processes spend meanwhile is put down to the turns."""
    servers, turns = _Servers(rig), rig.scaled(100)
    servers.grow_to(1)
    talk = rig.folder() / "talk"
    agent = f"echo ready; until [ -e {talk} ]; do sleep 1; done; while echo still at work; do sleep 1; done"
    Team(rig, servers.cluster.api, "true").finish_task()
    team, before = Team(rig, servers.cluster.api, agent, max_parallel=turns), servers.memory_mb()
    for _ in range(turns):
        team.start_task()
        team.events.next("output")
    team.events.close()
    # A silent turn stores its time every 30 s.
    for name, seconds in (("Silent", 30), ("A line a second", 10)):
        time.sleep(2)
        cost = servers.cost_of(partial(time.sleep, rig.scaled(seconds)))
        yield from cost.figures(name, turns * cost.seconds, "a turn a second")
        talk.touch()
    for kind, megabytes in servers.memory_mb().items():
        yield Figure(f"Memory of {kind}, more for each turn", (megabytes - before[kind]) * 1000 / turns, "kB")


@dataclass(frozen=True)
class _Cost:
    seconds: float
    cpu_seconds: dict[str, float]
    lock_seconds: float
    writes: int

    def figures(self, name: str, units: float, each: str) -> Iterator[Figure]:
        for kind, seconds in self.cpu_seconds.items():
            yield Figure(f"{name}: CPU of {kind} {each}", seconds * 1000 / units, "ms")
        yield Figure(f"{name}: write lock held {each}", self.lock_seconds * 1000 / units, "ms")
        yield Figure(f"{name}: commits {each}", self.writes / units, "")


class _Servers:
    def __init__(self, rig: Rig) -> None:
        if not INITDB:
            raise CannotRun("PostgreSQL's server is not installed.")
        self._postgres = rig.enter_context(closing(PostgresServer(durable=True))).start()
        self._s3 = rig.enter_context(closing(S3Server())).start()
        self.cluster = rig.enter_context(closing(Cluster(rig.folder(), self._postgres, self._s3))).start()
        address = self.cluster.api.environment["STOKER_DATABASE_URL"]
        self._sql = rig.enter_context(psycopg.connect(address, autocommit=True))

    def grow_to(self, count: int) -> None:
        for number in range(len(self.cluster.workers), count):
            self.cluster.add_worker(f"worker-{number}")

    def ask(self, query: str) -> int:
        return int(self._sql.execute(query).fetchall()[0][0])

    def memory_mb(self) -> dict[str, float]:
        return {kind: resident_mb(*self._processes()[kind]) for kind in ("workers", "Temporal")}

    def cost_of(self, work: Callable[[], object]) -> _Cost:
        cpu, writes, began, looks = self._cpu_seconds(), self.ask(_WRITES), time.perf_counter(), [0]
        with ThreadPoolExecutor(1) as thread:
            working = thread.submit(work)
            while not working.done():
                time.sleep(expovariate(_LOOKS_A_SECOND))
                looks.append(self.ask(_LOCK_HELD))
            working.result()
        seconds = time.perf_counter() - began
        spent = {kind: total - cpu[kind] for kind, total in self._cpu_seconds().items()}
        return _Cost(seconds, spent, seconds * sum(looks) / len(looks), self.ask(_WRITES) - writes)

    def _processes(self) -> dict[str, list[psutil.Process]]:
        postgres = psutil.Process(self._postgres.process.pid)
        backends = [each for each in postgres.children() if each.pid != self._sql.info.backend_pid]
        return {
            "the API": [psutil.Process(self.cluster.api.processes["api"].pid)],
            "workers": [psutil.Process(each.processes["worker"].pid) for each in self.cluster.workers.values()],
            "Temporal": [temporal_process(self.cluster.temporal_machine.home)],
            "PostgreSQL": [postgres, *backends],
            "S3": [psutil.Process(self._s3.process.pid)],
        }

    def _cpu_seconds(self) -> dict[str, float]:
        """A child's time goes to its parent when it ends."""
        totals = dict.fromkeys((*self._processes(), "git and agents"), 0.0)
        for kind, processes in self._processes().items():
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    times = process.cpu_times()
                    totals[kind] += times.user + times.system
                    totals["git and agents" if kind == "workers" else kind] += (
                        times.children_user + times.children_system
                    )
        return totals
