"""The figures of this process and of the installation, in Prometheus's text format."""

import resource
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric

from domain.status import Hold, State
from domain.workers import WorkerState
from store import meters
from store.vitals import Backlog, Vitals

T = TypeVar("T", bound=str)

_TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")


@dataclass(frozen=True)
class _Collected:
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def as_text(families: Iterable[Metric]) -> bytes:
    return generate_latest(_Collected(families))


def of_process(version: str, home: Path, can_run_tasks: bool) -> Iterator[Metric]:
    yield InfoMetricFamily("stoker_build", "The release that this process runs.", {"version": version})
    yield GaugeMetricFamily("stoker_can_run_tasks", "Whether /healthz answers 200 here.", can_run_tasks)
    yield from meters.start().registry.collect()
    # The library's own collector needs /proc.
    process = psutil.Process()
    cpu, open_files = process.cpu_times(), process.num_fds()
    yield CounterMetricFamily("process_cpu_seconds", "User and system time.", cpu.user + cpu.system)
    yield GaugeMetricFamily("process_resident_memory_bytes", "Resident memory.", process.memory_info().rss)
    yield GaugeMetricFamily("process_start_time_seconds", "Since the epoch.", process.create_time())
    yield GaugeMetricFamily("process_open_fds", "Open files and sockets.", open_files)
    yield GaugeMetricFamily("process_max_fds", "The limit on those.", resource.getrlimit(resource.RLIMIT_NOFILE)[0])
    disk = shutil.disk_usage(home)
    yield GaugeMetricFamily("stoker_home_free_bytes", "On the disk of this process's home.", disk.free)
    yield GaugeMetricFamily("stoker_home_size_bytes", "The size of that disk.", disk.total)


def of_installation(vitals: Vitals | None) -> Iterator[Metric]:
    """Without the database the figures are absent, and never zero."""
    yield GaugeMetricFamily("stoker_database_up", "Whether the database answered this scrape.", vitals is not None)
    if vitals is None:
        return
    yield _by("stoker_tasks", "Tasks.", "state", State, vitals.tasks)
    yield _by("stoker_tasks_held", "Tasks that wait for a person to start them again.", "hold", Hold, vitals.held)
    yield _by("stoker_workers", "Workers.", "state", WorkerState, vitals.workers)
    yield GaugeMetricFamily("stoker_turns_open", "Turns that hold a slot.", vitals.open_turns)
    yield GaugeMetricFamily("stoker_turns_capacity", "The slots of the workers that are ready.", vitals.capacity)
    yield from _backlog("stoker_line_tasks", "Tasks that wait for a slot.", vitals.line)
    yield from _backlog("stoker_commands_unsignalled", "Commands not known to be with Temporal.", vitals.unsignalled)
    yield from _backlog("stoker_commands_unapplied", "Commands that no workflow has acted on.", vitals.unapplied)
    # No counters: a CLI's last count for a turn may be below the running one, and would look like a reset.
    tokens = {kind: getattr(vitals.usage, f"{kind}_tokens") for kind in _TOKEN_KINDS}
    yield _by("stoker_tokens_used", "All tokens so far.", "kind", _TOKEN_KINDS, tokens)
    yield GaugeMetricFamily("stoker_cost_usd", "All known cost so far.", vitals.usage.known_cost_usd)
    yield GaugeMetricFamily("stoker_unpriced_calls", "Model calls with no known price.", vitals.usage.unpriced_calls)


def _by(name: str, about: str, label: str, values: Iterable[T], counts: Mapping[T, int]) -> Metric:
    family = GaugeMetricFamily(name, about, labels=[label])
    for value in values:
        family.add_metric([str(value)], counts[value])
    return family


def _backlog(name: str, about: str, backlog: Backlog) -> Iterator[Metric]:
    yield GaugeMetricFamily(name, about, backlog.size)
    yield GaugeMetricFamily(f"{name}_oldest_seconds", "The age of the oldest, or 0.", backlog.oldest_seconds)
