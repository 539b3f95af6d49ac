"""Rewinds and forks of large repositories."""

import time
from collections.abc import Iterator

from bench.figures import Figure, require
from bench.rig import Rig, Team, poll, timed

_EDIT = "for n in $(seq 10); do echo edited >> part0/file$n.txt; done; echo new >> added.txt; echo ran"


def reshaping(rig: Rig) -> Iterator[Figure]:
    """On repositories of 5,000 and 50,000 files, a host agent has changed eleven files in each of two turns. A rewind
    with files is timed to its answer, by when the workspace holds the other turn's files. A fork is timed to its
    answer, and then from its first follow-up to the agent's first line, which includes building its workspace.
    The larger size has three samples."""
    yield from _at_size(rig, rig.scaled(5000), rewind_ms=200, fork_ms=1000)
    rig.close()
    rig.samples = min(rig.samples, 3)
    yield from _at_size(rig, rig.scaled(50_000))


def _at_size(rig: Rig, files: int, rewind_ms: float | None = None, fork_ms: float | None = None) -> Iterator[Figure]:
    service = rig.service().start()
    team = Team(rig, service, _EDIT, rig.repository(files))
    key = team.finish_task()
    team.follow_up(key)
    team.events.next("report")
    added = service.home / "sandboxes" / key / "workspace/code/added.txt"

    def rewind() -> float:
        turn = 0 if added.read_text() == "new\nnew\n" else 1
        seconds = timed(lambda: team.http.post(f"/tasks/{key}/rewind", turn=turn, files=True))
        require(added.read_text() == "new\n" * (turn + 1), "The rewind did not bring the files back.")
        return seconds

    def fork() -> tuple[float, float]:
        began = time.time()
        forked = team.http.post(f"/tasks/{key}/fork", context="full")["key"]
        made = time.time()
        team.follow_up(forked)
        ran = team.events.next("output").at
        team.events.next("report")
        service.call("DELETE", f"/tasks/{forked}?force=true")
        poll(lambda: not (service.home / "git/checkpoints" / forked).exists(), 0.1, "the fork to be erased")
        return made - began, ran - made

    yield Figure.latency(f"Rewind with files at {files:,} files", rig.sample(rewind), at_most=rewind_ms)
    forks = rig.sample(fork)
    yield Figure.latency(f"Fork at {files:,} files", [made for made, _ in forks], at_most=fork_ms)
    yield Figure.latency(f"Follow-up to a new fork at {files:,} files", [ran for _, ran in forks])
