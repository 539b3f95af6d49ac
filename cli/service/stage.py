"""A service of a demo's own, which it starts, kills and clears away."""

import os
import signal
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from cli import following, presence
from cli.address import Locator
from cli.client import Client
from cli.exits import Failed
from cli.names import task_path
from cli.service import background
from cli.terminal import Styled, out
from domain.errors import Conflict, NotFound, StokerError

_LOG_TAIL_CHARS = 2000
# Any other setting could point the demo at a real database, server or network.
_INHERITED_SETTINGS = ("STOKER_CACHE_DIR", "STOKER_TEMPORAL_BINARY")


class Stage(ABC):
    def __init__(self, home: Path) -> None:
        self.client = Client(Locator(home))
        # Where the demo has work under way.
        self.project_id: str | None = None
        self._home = home
        self._service: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def play(self) -> None: ...

    def close(self) -> None:
        """Also after Ctrl-C or a failure, when no task must be left for the home's next service to go on with."""
        try:
            if self.project_id and not presence.living(self._home):
                self._launch()
            while self.project_id and (working := self._working()):
                with suppress(Conflict, NotFound):
                    task = self.client.post(f"{task_path(working[0])}/stop")
                    list(following.events_of_run(self.client, task, task["last_seq"]))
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

    def start(self) -> None:
        began = time.monotonic()
        self._launch()
        out(f"The API, the worker and Temporal are up, after {time.monotonic() - began:.1f} s.")

    def kill(self) -> None:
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

    def _working(self) -> list[str]:
        cards = self.client.items("/tasks", project_id=self.project_id, view="all")
        return [card["key"] for card in cards if not following.at_rest(card)]


def demonstrate(story: type[Stage], named_home: Path | None) -> None:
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
            with closing(story(home)) as demo:
                demo.play()
        except StokerError as error:
            # A temporary home is about to be removed, and the log with it.
            log = background.log_file(home).read_text(errors="replace")[-_LOG_TAIL_CHARS:].rstrip()
            raise Failed(f"{error}\nThe end of the service's log:\n{log}") from None
    kept = f"See its work again with `stoker up --home {home}`." if named_home else "Its files are removed."
    out(Styled(f"\nThe demo left nothing running. {kept}", "dim"))
    out("Now try it on your own code, in a git repository: ", Styled('stoker run "fix the flaky test"', "bold"))


def scene(number: int, title: str) -> None:
    out("\n", Styled(f"━━ {number}/5  {title}", "bold"))
