"""Times a feature through each interface that has it, beside its floor."""

import json
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from string import Template
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from bench import floors
from bench.figures import Figure, require
from bench.rig import Rig, timed
from bench.scenes import Scene
from bench.wire import Connection

S = TypeVar("S", bound=Scene)

_SAMPLES = {"HTTP": 7, "MCP": 7, "CLI": 3}
# What ten times the size may cost, for a feature whose work grows with it and for one whose work does not.
_GROWTH = {True: 10, False: 2}


def _nothing(_: object) -> None:
    pass


@dataclass(frozen=True)
class Feature(Generic[S]):
    """`http` is a method, a path and any JSON, and `mcp` a tool and its JSON. Each `$name` is a value of the scene."""

    name: str
    http: str
    cli: str = ""
    mcp: str = ""
    # Every answer must hold this.
    shows: str = ""
    grows: bool = False
    # Only `until` is timed with the request.
    before: Callable[[S], object] = _nothing
    until: Callable[[S], object] = _nothing
    after: Callable[[S], object] = _nothing
    # What the floor does besides a bare request: a signal to a workflow, and any other work.
    signals: bool = False
    floor: Callable[[S], object] = _nothing


def at_both_sizes(rig: Rig, stage: Callable[[Rig, int], S], features: Sequence[Feature[S]]) -> Iterator[Figure]:
    # These start servers of their own, which should be gone before a scene is timed.
    floors.of_workflows(rig)
    floors.of_requests(rig)
    over_http: dict[tuple[str, int], float] = {}
    for times in (1, 10):
        scene = stage(rig, times)
        for feature in features:
            figures = [*_figures(rig, scene, feature)]
            over_http[feature.name, times] = figures[0].value
            yield from figures
        rig.close()
    for feature in features:
        growth = over_http[feature.name, 10] / over_http[feature.name, 1]
        yield Figure(f"{feature.name}: ten times the size takes", growth, "times", at_most=_GROWTH[feature.grows])


def _figures(rig: Rig, scene: S, feature: Feature[S]) -> Iterator[Figure]:
    http, bare = rig.connect(scene.service), floors.of_requests(rig)
    work = Figure.latency("", [timed(lambda: feature.floor(scene)) for _ in range(3)]).value
    work += floors.of_workflows(rig).signal.value if feature.signals else 0
    for interface, asked, ask, floor in (
        ("HTTP", feature.http, partial(_over_http, http), bare.request),
        ("MCP", feature.mcp, partial(_over_mcp, http), bare.request),
        ("CLI", feature.cli, _by_command, bare.command),
    ):
        if asked:
            samples = min(rig.samples, _SAMPLES[interface])
            # The command is a new process each time, and the service has been warmed by then.
            warm_up = interface != "CLI"
            seconds = [_sample(scene, feature, partial(ask, scene, asked)) for _ in range(warm_up + samples)]
            figure = Figure.latency(f"{feature.name}, {interface}, {scene.size}", seconds[warm_up:])
            yield replace(figure, floor=floor.value + work)


def _sample(scene: S, feature: Feature[S], ask: Callable[[], str]) -> float:
    scene.draw()
    feature.before(scene)
    time.sleep(0.03)
    began = time.perf_counter()
    answer = ask()
    feature.until(scene)
    seconds = time.perf_counter() - began
    feature.after(scene)
    expected = _filled(scene, feature.shows)
    require(expected in answer, f"{feature.name}: the answer lacks {expected!r}: {answer[:300]!r}")
    return seconds


def _over_http(http: Connection, scene: Scene, asked: str) -> str:
    """It reads every page of a list whose path ends in `...`. A body of `@path` is that ZIP."""
    method, path, body = (*asked.split(" ", 2), "")[:3]
    path, body = _filled(scene, path, in_url=True), _filled(scene, body)
    if path.endswith("..."):
        return b"".join(http.pages(path.removesuffix("..."))).decode()
    if body.startswith("@"):
        return http.exchange(method, f"/api/v1{path}", Path(body[1:]).read_bytes(), "application/zip").decode()
    return http.exchange(method, f"/api/v1{path}", body.encode() or None).decode(errors="replace")


def _over_mcp(http: Connection, scene: Scene, asked: str) -> str:
    tool, arguments = _filled(scene, asked).split(" ", 1)
    parameters = {"name": tool, "arguments": json.loads(arguments)}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}
    result: dict[str, Any] = json.loads(http.exchange("POST", "/mcp", json.dumps(call).encode()))["result"]
    require(not result.get("isError"), f"{tool} failed: {result}")
    return str(result["content"][0]["text"])


def _by_command(scene: Scene, asked: str) -> str:
    done = scene.service.cli(*(_filled(scene, word) for word in shlex.split(asked)), timeout=300)
    require(done.returncode == 0, f"`stoker {asked}` exited with {done.returncode}: {done.stderr}")
    return str(done.stdout)


def _filled(scene: Scene, template: str, *, in_url: bool = False) -> str:
    values = {name: quote(value) for name, value in scene.values.items()} if in_url else scene.values
    return Template(template).substitute(values)
