"""What a project's size and its set-up add to the start of a task."""

import time
from collections.abc import Iterator
from statistics import median

from bench.figures import Figure, require
from bench.rig import PRINT_CLOCK, Rig, Team
from tests.support.docker_engine import DockerEngine
from tests.support.repositories import commit

_SAMPLES = 3
_INSTALL = """perl -e 'for (1..{files}) {{
    mkdir "deps"; mkdir $folder = "deps/" . int($_ / 20); open FILE, ">$folder/$_.js"; print FILE "x" x 8000 }}'"""


def reused_setup(rig: Rig) -> Iterator[Figure]:
    """A project's set-up takes a minute, and installs 20,000 files of 8 kB beside the repository's 5,000. From sending
    `POST /tasks` to the clock of a `command` agent, in a container and on the host. The second task is made as soon as
    the first has ended, and each later one five seconds after the one before."""
    for place, engine in (("in Docker", rig.engine()), ("on the host", None)):
        yield from _reusing(rig, place, engine)


def large_repository(rig: Rig) -> Iterator[Figure]:
    """From sending `POST /tasks` to the task's report, for a host agent that edits one file: a clone, a turn and a
    checkpoint. The figure with a target is the median at 50,000 files over that at 5,000."""
    service, medians = rig.service().start(), []
    for files in (rig.scaled(5000), rig.scaled(50_000)):
        team = Team(rig, service, "echo edited >> part0/file0.txt", rig.repository(files))
        seconds = [_whole_task(team) for _ in range(1 + min(rig.samples, _SAMPLES))][1:]
        medians.append(median(seconds))
        yield Figure.latency(f"A whole task on {files:,} files", seconds)
    yield Figure("Ten times the files take", medians[1] / medians[0], "times as long", at_most=10)


def _reusing(rig: Rig, place: str, engine: DockerEngine | None) -> Iterator[Figure]:
    repository, files = rig.repository(rig.scaled(5000)), rig.scaled(20_000)
    setup = f"sleep {60 * rig.scale} &\n{_INSTALL.format(files=files)}\nwait"
    commit(repository, {"stoker.toml": f"setup = '''\n{setup}\n'''\n", ".gitignore": "deps\n"})
    team = Team(rig, rig.service(engine).start(), f"{PRINT_CLOCK}; find deps -type f | wc -l", repository)

    def measure() -> float:
        began = time.time()
        team.start_task()
        reached = float(team.events.next("output").text)
        require(int(team.events.next("output").text) == files, "The task lacks some of what set-up installs.")
        team.events.next("report")
        return reached - began

    yield Figure(f"First task {place}, which runs set-up", measure() * 1000, "ms")
    yield Figure(f"Second task {place}", measure() * 1000, "ms", at_most=2000)
    later = []
    for _ in range(min(rig.samples, _SAMPLES)):
        time.sleep(5 * rig.scale)
        later.append(measure())
    yield Figure.latency(f"Later task {place}", later, at_most=2000)


def _whole_task(team: Team) -> float:
    began = time.time()
    team.start_task()
    return team.events.next("report").at - began
