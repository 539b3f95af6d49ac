"""How soon an agent starts, hears a follow-up, and stops."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from activities.agents import binaries, claude_launch
from bench import floors
from bench.figures import Figure, require
from bench.rig import PRINT_CLOCK, Rig, Team, poll
from tests.support.docker_engine import DockerEngine
from tests.support.environment import cleared_environment, prefetch_tool
from tests.support.model_server import ModelServer, Request, Text
from tests.support.processes import alive

_KEY = "sk-ant-made-up"


def new_task(rig: Rig) -> Iterator[Figure]:
    """From sending `POST /tasks` to the agent's own clock, which a `command` agent prints as its first act, on the
    host with no repository. The second figure runs on until that line reaches a subscriber."""
    floor = floors.of_workflows(rig).start
    team = Team(rig, rig.service().start(), PRINT_CLOCK)
    yield from _signs_of_life(rig, team, None, "New task", floor, at_most=55)


def new_task_docker(rig: Rig) -> Iterator[Figure]:
    """As `new-task`, in a container, on a repository of 5,000 files whose mirror is already made. The floor is
    creating and starting a container of the same image on the same engine."""
    engine, files = rig.engine(), rig.scaled(5000)
    floor = floors.of_container(rig, engine)
    team = Team(rig, rig.service(engine).start(), PRINT_CLOCK, rig.repository(files))
    yield from _signs_of_life(rig, team, None, f"New task in Docker ({files:,} files)", floor, at_most=700)


def follow_up_command(rig: Rig) -> Iterator[Figure]:
    """From sending a follow-up to a finished task to the clock of the `command` agent's new process."""
    floor = floors.of_workflows(rig).signal
    team = Team(rig, rig.service().start(), PRINT_CLOCK)
    yield from _signs_of_life(rig, team, team.finish_task(), "Follow-up", floor, at_most=40)


def follow_up_claude(rig: Rig) -> Iterator[Figure]:
    """From sending a follow-up to the request that the real Claude Code CLI, still alive from the turn before, makes
    of a scripted model on loopback. The floor is the same CLI with no Stoker, from a line written to its input."""
    floor = _claude_alone(rig)
    yield _follow_up_to_request(rig, "claude-code", "Follow-up to warm Claude Code's request", floor, at_most=40)


def follow_up_docker(rig: Rig) -> Iterator[Figure]:
    """As `follow-up-claude`, in a container, on a repository of 5,000 files."""
    floor, files = _claude_alone(rig), rig.scaled(5000)
    name = f"Follow-up to warm Claude Code in Docker ({files:,} files)"
    yield _follow_up_to_request(rig, "claude-code", name, floor, None, rig.engine(), rig.repository(files))


def follow_up_api(rig: Rig) -> Iterator[Figure]:
    """From sending a follow-up to a finished task to the request that an `anthropic` agent, whose loop runs in the
    worker, makes of a scripted model on loopback."""
    floor = floors.of_workflows(rig).signal
    yield _follow_up_to_request(rig, "anthropic", "Follow-up to an API agent's request", floor, at_most=24)


def stop(rig: Rig) -> Iterator[Figure]:
    """From sending `stop` until a host agent and its child are both gone, looking every half millisecond."""
    floor = floors.of_workflows(rig).signal
    service = rig.service().start()
    team = Team(rig, service, "sleep 600 & echo $$ $!; wait")

    def measure() -> float:
        key = team.start_task()
        pids = [int(pid) for pid in team.events.next("output").text.split()]
        time.sleep(0.1)
        began = time.perf_counter()
        team.http.post(f"/tasks/{key}/stop")
        poll(lambda: not any(map(alive, pids)), 0.0005, "the agent's processes to end")
        seconds = time.perf_counter() - began
        service.wait_for(key, state="interrupted")
        return seconds

    yield Figure.latency("Stop to processes gone", rig.sample(measure), floor=floor, at_most=30)


def _signs_of_life(
    rig: Rig, team: Team, idle_task: str | None, name: str, floor: Figure, at_most: float
) -> Iterator[Figure]:
    def measure() -> tuple[float, float]:
        began = time.time()
        if idle_task:
            team.follow_up(idle_task)
        else:
            team.start_task()
        (line,) = team.events.rest_of_turn("output")
        return float(line.text) - began, line.at - began

    by_its_clock, at_subscriber = zip(*rig.sample(measure), strict=True)
    yield Figure.latency(f"{name} to the agent's clock", by_its_clock, floor=floor, at_most=at_most)
    yield Figure.latency(f"{name} to its line at a subscriber", at_subscriber)


class _TimedModel:
    """Notes when each request reaches it."""

    def __init__(self, rig: Rig, engine: DockerEngine | None = None) -> None:
        self._asked_at: list[float] = []
        server = rig.enter_context(closing(ModelServer()))
        if engine:
            server.serve_containers(engine)
        server.default, self.url = self._answer, server.container_url or server.url

    def seconds_to_request(self, take_turn: Callable[[], object]) -> float:
        self._asked_at.clear()
        began = time.time()
        take_turn()
        return self._asked_at[0] - began

    def _answer(self, _: Request) -> Text:
        self._asked_at.append(time.time())
        return Text("Done.")


def _follow_up_to_request(
    rig: Rig,
    provider: str,
    name: str,
    floor: Figure,
    at_most: float | None,
    engine: DockerEngine | None = None,
    *repositories: Path,
) -> Figure:
    model, service = _TimedModel(rig, engine), rig.service(engine).start()
    service.post("/accounts", name="bench", kind="anthropic_api_key", secret=_KEY, base_url=model.url)
    team = Team(rig, service, None, *repositories, provider=provider)
    key = team.finish_task()

    def take_turn() -> None:
        team.follow_up(key)
        team.events.next("report")

    return Figure.latency(name, rig.sample(lambda: model.seconds_to_request(take_turn)), floor=floor, at_most=at_most)


def _claude_alone(rig: Rig) -> Figure:
    model, folder = _TimedModel(rig), rig.folder()
    given = {"ANTHROPIC_API_KEY": _KEY, "ANTHROPIC_BASE_URL": model.url}
    command = [prefetch_tool(binaries.CLAUDE), *claude_launch.STREAMING, "--tools=Read,Glob,Grep,Write,Edit,Bash"]
    environment = cleared_environment(folder) | claude_launch.SWITCHES | given
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cli:

        def take_turn() -> None:
            assert cli.stdin and cli.stdout
            cli.stdin.write(b'{"type": "user", "message": {"role": "user", "content": "Again"}}\n')
            cli.stdin.flush()
            require(any(json.loads(line)["type"] == "result" for line in cli.stdout), "Claude Code gave no result.")

        try:
            return Figure.latency("Floor: Claude Code alone", rig.sample(lambda: model.seconds_to_request(take_turn)))
        finally:
            cli.kill()
