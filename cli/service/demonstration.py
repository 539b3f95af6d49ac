"""`stoker demo`: one task, with the whole service killed in the middle of its turn."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from activities.sandbox.census import Census
from cli import following, presence
from cli.address import Locator
from cli.client import Client, Json
from cli.exits import Failed
from cli.names import task_path
from cli.service import background
from cli.story import Story
from cli.terminal import Styled, out
from cli.wording import counted
from domain.errors import Conflict, StokerError
from domain.keys import sandbox_name

_TEST = "test.sh"
_LOG_TAIL_CHARS = 2000
_TEST_START_SECONDS = 30
_DRAMATIC_PAUSE_SECONDS = 1
# Any other setting could point the demo at a real database, server or network.
_INHERITED_SETTINGS = ("STOKER_CACHE_DIR", "STOKER_TEMPORAL_BINARY")


def demonstrate(named_home: Path | None) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with ExitStack() as cleanup:
        folder = named_home or Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="stoker-demo-")))
        home = presence.find_home(folder)
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # No other command starts a service here while the demo's is dead.
        cleanup.enter_context(presence.one_at_a_time(home))
        if presence.living(home) or background.embedded_temporal(home).running():
            raise Conflict(
                f"A service is running on {home}, and the demo kills only one that it started. "
                "Leave out --home, or end that service with `stoker down --home` first."
            )
        try:
            with closing(Demonstration(home)) as demo:
                demo.play()
        except StokerError as error:
            # A temporary home is about to be removed, and the log with it.
            log = background.log_file(home).read_text(errors="replace")[-_LOG_TAIL_CHARS:].rstrip()
            raise Failed(f"{error}\nThe end of the service's log:\n{log}") from None
    kept = f"See its task again with `stoker up --home {home}`." if named_home else "Its files are removed."
    out(Styled(f"\nThe demo left nothing running. {kept}", "dim"))
    out("Now try it on your own code, in a git repository: ", Styled('stoker run "fix the flaky test"', "bold"))


class Demonstration:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._client = Client(Locator(home))
        self._story = Story(brief=True)
        self._service: subprocess.Popen[bytes] | None = None
        self._sandbox = ""
        self._task: Json = {}
        self._seen: list[Json] = []

    def play(self) -> None:
        _scene(1, "Start Stoker")
        self._start()
        _scene(2, "Give the Demo agent a repository with a failing test")
        self._create_task()
        self._watch(until_test=True)
        test = self._running_test()
        time.sleep(_DRAMATIC_PAUSE_SECONDS)

        _scene(3, "Pull the plug, while the test is running")
        self._kill()
        time.sleep(_DRAMATIC_PAUSE_SECONDS)
        fate = "is still running" if test.pid in self._agent_processes() else "ran to its end"
        out(Styled(f"The agent's `sh {_TEST}` (pid {test.pid}) {fate}, with no service.", "green"))

        _scene(4, "Start Stoker again, and watch the same turn go on")
        self._start()
        self._watch(until_test=False)

        _scene(5, "The result")
        self._conclude()

    def close(self) -> None:
        """Also after Ctrl-C or a failure, when the task must not be left for the home's next service to go on with."""
        try:
            if self._task and not following.at_rest(self._task):
                if not presence.living(self._home):
                    self._launch()
                with suppress(Conflict):
                    self._task = self._client.post(f"{task_path(self._task['key'])}/stop")
                    list(following.events_of_run(self._client, self._task, self._task["last_seq"]))
        finally:
            if self._service:
                self._service.terminate()
                self._service.wait()
            presence.forget_crashed(self._home)
            background.end_orphaned_temporal(self._home)

    def _launch(self) -> None:
        environment = {
            name: value
            for name, value in os.environ.items()
            if name in _INHERITED_SETTINGS or not name.upper().startswith("STOKER_")
        }
        self._service = background.start(self._home, {"port": 0}, environment)

    def _start(self) -> None:
        began = time.monotonic()
        self._launch()
        out(f"The API, the worker and Temporal are up, after {time.monotonic() - began:.1f} s.")

    def _create_task(self) -> None:
        body = {**self._client.post("/demo"), "title": "The till undercharges. Make test.sh pass.", "start": True}
        self._task = self._client.post("/tasks", body)
        self._sandbox = sandbox_name(self._client.get("/service")["installation"], self._task["key"])
        out(Styled(f"{self._task['key']}: {self._task['title']}", "bold"))

    def _watch(self, *, until_test: bool) -> None:
        for event in following.events_of_run(self._client, self._task, self._seen[-1]["seq"] if self._seen else 0):
            self._seen.append(event)
            # The agent's paperwork, which the result shows.
            if not self._is_about_output_folder(event):
                self._story.tell(event)
            if until_test and event["type"] == "tool_call" and _TEST in event["data"]["input"].get("command", ""):
                return
        self._task = self._client.get(task_path(self._task["key"]))
        if until_test or self._task["state"] != "completed":
            raise Failed(f"The demo's task ended early. {self._task['reason']}")

    def _is_about_output_folder(self, event: Json) -> bool:
        return any(mark in str((event["text"], event["data"])) for mark in ("STOKER_OUTPUT", "/task-output"))

    def _agent_processes(self) -> set[int]:
        return Census().members(self._sandbox)

    def _running_test(self) -> psutil.Process:
        deadline = time.monotonic() + _TEST_START_SECONDS
        while time.monotonic() < deadline:
            with suppress(psutil.Error):
                tests = [each for each in map(psutil.Process, self._agent_processes()) if _TEST in each.cmdline()]
                if tests:
                    return min(tests, key=psutil.Process.create_time)
            time.sleep(0.05)
        raise Failed("The demo's test was not seen running.")

    def _kill(self) -> None:
        assert self._service
        recorded = int((self._home / "temporal" / "pid").read_text().split()[0])
        temporal = next((each for each in psutil.Process(self._service.pid).children() if each.pid == recorded), None)
        if temporal is None or [each.pid for each in presence.living(self._home)] != [self._service.pid]:
            raise Conflict(f"Another service now uses {self._home}, and the demo kills only what it started.")
        self._service.kill()
        temporal.kill()
        self._service.wait()
        out(Styled(f"kill -9 {self._service.pid}", "red"), "  the API and the worker")
        out(Styled(f"kill -9 {temporal.pid}", "red"), "  Temporal")

    def _conclude(self) -> None:
        key = self._task["key"]
        stored = list(self._client.items(f"{task_path(key)}/events"))[: len(self._seen)]
        if stored != self._seen or [event["seq"] for event in stored] != list(range(1, len(stored) + 1)):
            raise Failed(f"The events of {key} do not match those that were streamed.")
        turns = counted(self._task["turns"], "turn")
        out(f"{turns}, one crash, and {counted(len(stored), 'event')}, each there once and in order.")
        following.show_result(self._client, self._task)


def _scene(number: int, title: str) -> None:
    out("\n", Styled(f"━━ {number}/5  {title}", "bold"))
