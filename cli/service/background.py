"""Starts a home's service in the background, and ends it."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cli import presence
from cli.address import Locator
from cli.client import Client
from cli.terminal import Styled, say
from domain.errors import Conflict, StokerError, Unavailable

if TYPE_CHECKING:
    from worker.temporal_server import EmbeddedTemporal

_POLL_SECONDS = 0.05
_END_SECONDS = 30


def log_file(home: Path) -> Path:
    return home / "service.log"


def ensure_running(locator: Locator, port: int | None = None, sandbox: str | None = None) -> None:
    """A service that STOKER_URL names is someone else's to start."""
    home = locator.home
    if not locator.url:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with presence.one_at_a_time(home):
            if not any(each.url for each in presence.living(home)):
                say("Starting Stoker in the background.")
                start(home, {"port": port, "sandbox": sandbox}, os.environ)
                address = Locator(home).locate().url
                say(Styled(f"It is at {address}, and logs to {log_file(home)}. `stoker down` ends it.", "dim"))
                say(Styled("`stoker board` opens the board.", "dim"))
    if sandbox and (running := Client(locator).get("/service")["sandbox"]) != sandbox:
        raise Conflict(f"Stoker is already running, with --sandbox {running}. Run `stoker down`, then this again.")


def command_line(home: Path, options: Mapping[str, object]) -> list[str]:
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    # -P keeps a folder named cli or api, wherever this runs, from being imported in place of Stoker's.
    return [sys.executable, "-P", "-m", "cli", "up", f"--home={home}", *flags]


def start(home: Path, options: Mapping[str, object], environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Returns once it answers."""
    log_file(home).touch(mode=0o600)
    with log_file(home).open("ab") as log, log_file(home).open(errors="replace") as written:
        written.seek(0, os.SEEK_END)
        service = subprocess.Popen(
            command_line(home, options),
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        said = ""
        try:
            while "Stoker is ready." not in said:
                if service.poll() is not None:
                    cause = (said + written.read())[-2000:].strip().removeprefix("stoker: ")
                    raise Unavailable(f"The service did not start. {cause}")
                time.sleep(_POLL_SECONDS)
                news = written.read()
                said += news
                if news.startswith("Fetching"):
                    say(news.partition("\n")[0])
        except KeyboardInterrupt:
            service.terminate()
            service.wait()
            end_orphaned_temporal(home)
            raise
    return service


def working_tasks(home: Path) -> list[str]:
    """The keys of the tasks that have a turn open, as far as the service will say."""
    with suppress(StokerError):
        return [key for agent in Client(Locator(home), patient=False).items("/agents") for key in agent["working_on"]]
    return []


def end(home: Path) -> bool:
    """Whether anything was running."""
    import psutil

    processes = presence.living(home)
    for each in processes:
        with suppress(psutil.Error):
            # In a container that shares the home, the same id is another process.
            process = psutil.Process(each.pid)
            if any(Path(file.path).name == each.file.name for file in process.open_files()):
                process.terminate()
    deadline = time.monotonic() + _END_SECONDS
    while left := presence.living(home):
        if time.monotonic() > deadline:
            raise Unavailable(f"Process {left[0].pid} did not end. End it where it was started; that loses nothing.")
        time.sleep(_POLL_SECONDS)
    presence.forget_crashed(home)
    return end_orphaned_temporal(home) or bool(processes)


def embedded_temporal(home: Path) -> "EmbeddedTemporal":
    from cli.service.boot import read_settings
    from worker.temporal_server import EmbeddedTemporal

    return EmbeddedTemporal(read_settings(home=home))


def end_orphaned_temporal(home: Path) -> bool:
    embedded = embedded_temporal(home)
    if not embedded.running():
        return False
    # Its last user ends it.
    embedded.start()
    embedded.stop()
    return True
