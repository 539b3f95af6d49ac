"""The memory that export and import take."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from bench.figures import Figure, require
from bench.rig import Rig, Team
from tests.support.service import Service

_MIB = 1 << 20
_SAMPLE_SECONDS = 0.02


def package_memory(rig: Rig) -> Iterator[Figure]:
    """`stoker export --workspace full`, then `stoker import`, of 1 GB of random bytes: 450 MB in one file of the
    checkpoint, 150 MB in 150 more, and 424 MB in an ignored file. The figure is the highest resident memory of the
    service and its git processes, sampled every 20 ms, less that just before."""
    service = rig.service().start()
    key = Team(rig, service, "echo ignored > .gitignore").finish_task()
    workspace, target = service.home / "sandboxes" / key / "workspace", rig.folder() / "package.zip"
    sizes = {"large": 450, "ignored": 424} | {f"small{number}": 1 for number in range(rig.scaled(150))}
    for name, megabytes in sizes.items():
        with (workspace / name).open("wb") as file:
            file.writelines(os.urandom(_MIB) for _ in range(rig.scaled(megabytes)))
    service.post(f"/tasks/{key}/follow-ups", text="Take a checkpoint")
    service.wait_for(key, state="completed", turns=2, timeout=300)

    def run(*arguments: object) -> None:
        done = service.cli(*arguments, timeout=600)
        require(done.returncode == 0, done.stderr)

    for name, arguments in {"Export": (key, "--workspace", "full", "-o", target), "Import": (target,)}.items():
        began = time.perf_counter()
        extra = _extra_mb(service, lambda: run(name.lower(), *arguments))  # noqa: B023
        size = f"{target.stat().st_size // _MIB:,} MB"
        yield Figure(f"{name} of {size}: extra memory", extra, "MB", at_most=100)
        yield Figure(f"{name} of {size}", time.perf_counter() - began, "s")


def _extra_mb(service: Service, work: Callable[[], None]) -> float:
    main = psutil.Process(service.processes["up"].pid)

    def resident() -> int:
        total = main.memory_info().rss
        for child in main.children(recursive=True):
            # Until it has become git, a child shares the service's memory.
            with suppress(psutil.Error):
                total += child.memory_info().rss if child.name().startswith("git") else 0
        return int(total)

    peak = before = resident()
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        while not working.done():
            peak = max(peak, resident())
            time.sleep(_SAMPLE_SECONDS)
        working.result()
    return (peak - before) / 1e6
