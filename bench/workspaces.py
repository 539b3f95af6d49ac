"""Checkpoints and diffs of large repositories."""

import time
from collections.abc import Iterator

from bench.figures import Figure, require
from bench.rig import PRINT_CLOCK, Rig, Team, timed

_EDITED = 10
_EDIT = f"for n in $(seq {_EDITED}); do echo edited >> part0/file$n.txt; done; {PRINT_CLOCK}"


def workspace(rig: Rig) -> Iterator[Figure]:
    """On repositories of 5,000 and 50,000 files, a host agent edits ten files a turn and prints its clock as its last
    act. A checkpoint is timed from there to its event at a subscriber, and a diff to the last byte of `GET /diff`."""
    yield from _at_size(rig, rig.scaled(5000), at_most=200)
    rig.close()
    yield from _at_size(rig, rig.scaled(50_000))


def _at_size(rig: Rig, files: int, at_most: float | None = None) -> Iterator[Figure]:
    team = Team(rig, rig.service().start(), _EDIT, rig.repository(files))

    def until_checkpoint(agent_ended_at: float) -> float:
        (checkpoint,) = team.events.rest_of_turn("checkpoint")
        return checkpoint.at - agent_ended_at

    def another_turn() -> float:
        team.follow_up(key)
        return until_checkpoint(float(team.events.next("output").text))

    def diff() -> None:
        patch = team.http.get(f"/tasks/{key}/diff")
        require(patch.count(b"diff --git") == _EDITED, "The diff does not hold the edited files.")

    began = time.time()
    key = team.start_task()
    ran_at = float(team.events.next("output").text)
    first = until_checkpoint(ran_at)
    yield Figure(f"First mirror and clone of {files:,} files", (ran_at - began) * 1000, "ms")
    yield Figure(f"First checkpoint of {files:,} files", first * 1000, "ms")
    yield Figure.latency(f"Later checkpoint of {files:,} files", rig.sample(another_turn), at_most=at_most)
    yield Figure.latency(f"Diff at {files:,} files", rig.sample(lambda: timed(diff)))
