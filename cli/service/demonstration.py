"""`stoker demo`: one task, with the whole service killed in the middle of its turn."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from activities.sandbox.census import Census
from cli import following
from cli.client import Json
from cli.exits import Failed
from cli.names import task_path
from cli.service.stage import Stage, scene
from cli.story import Story
from cli.terminal import Styled, out
from cli.wording import counted
from domain.keys import sandbox_name

_TEST = "test.sh"
_TEST_START_SECONDS = 30
_DRAMATIC_PAUSE_SECONDS = 1


class Demonstration(Stage):
    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self._story = Story(brief=True)
        self._sandbox = ""
        self._task: Json = {}
        self._seen: list[Json] = []

    def play(self) -> None:
        scene(1, "Start Stoker")
        self.start()
        scene(2, "Give the Demo agent a repository with a failing test")
        self._create_task()
        self._watch(until_test=True)
        test = self._running_test()
        time.sleep(_DRAMATIC_PAUSE_SECONDS)

        scene(3, "Pull the plug, while the test is running")
        self.kill()
        time.sleep(_DRAMATIC_PAUSE_SECONDS)
        fate = "is still running" if test.pid in self._agent_processes() else "ran to its end"
        out(Styled(f"The agent's `sh {_TEST}` (pid {test.pid}) {fate}, with no service.", "green"))

        scene(4, "Start Stoker again, and watch the same turn go on")
        self.start()
        self._watch(until_test=False)

        scene(5, "The result")
        self._conclude()

    def _create_task(self) -> None:
        body = {**self.client.post("/demo"), "title": "The till undercharges. Make test.sh pass.", "start": True}
        self.project_id = body["project_id"]
        self._task = self.client.post("/tasks", body)
        self._sandbox = sandbox_name(self.client.get("/service")["installation"], self._task["key"])
        out(Styled(f"{self._task['key']}: {self._task['title']}", "bold"))

    def _watch(self, *, until_test: bool) -> None:
        for event in following.events_of_run(self.client, self._task, self._seen[-1]["seq"] if self._seen else 0):
            self._seen.append(event)
            # The agent's paperwork, which the result shows.
            if not self._is_about_output_folder(event):
                self._story.tell(event)
            if until_test and event["type"] == "tool_call" and _TEST in event["data"]["input"].get("command", ""):
                return
        self._task = self.client.get(task_path(self._task["key"]))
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

    def _conclude(self) -> None:
        key = self._task["key"]
        stored = list(self.client.items(f"{task_path(key)}/events"))[: len(self._seen)]
        if stored != self._seen or [event["seq"] for event in stored] != list(range(1, len(stored) + 1)):
            raise Failed(f"The events of {key} do not match those that were streamed.")
        turns = counted(self._task["turns"], "turn")
        out(f"{turns}, one crash, and {counted(len(stored), 'event')}, each there once and in order.")
        following.show_result(self.client, self._task)
