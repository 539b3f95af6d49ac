"""A sandbox that is a folder and a cleared environment. It isolates nothing."""

import asyncio
import os
import secrets
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from activities.agents import binaries
from activities.agents.binaries import Tool
from activities.sandbox.base import Announce, Sandbox
from activities.sandbox.census import MARKER, Census
from activities.sandbox.listener import LOOPBACK
from domain.errors import SetupFailed, Unavailable
from store.settings import Settings

_KILL_SECONDS = 10
_census = Census()
# The wrapper signals its own process group. This finds the others that carry the marker, and their descendants.
_OTHERS = """$(command -p ps axeww -o pid= -o ppid= -o pgid= -o command= | command -p awk -v ours=$$ '
    { parent[$1] = $2; marked[$1] = index($0 " ", " STOKER_SANDBOX_NAME=" ENVIRON["STOKER_SANDBOX_NAME"] " ") }
    $3 != ours { others[$1] }
    END { for (pid in others) for (p = pid; p + 0 > 1; p = parent[p]) if (marked[p]) { print pid; break } }')"""


class HostSandbox(Sandbox):
    host_name = LOOPBACK
    end_all = f"kill -KILL {_OTHERS}"
    freeze_others = f"kill -STOP {_OTHERS}"

    def __init__(self, name: str, folder: Path, settings: Settings) -> None:
        super().__init__(name, folder)
        self.inside = self.outside
        self.platform = os.environ.get("PATH", os.defpath)
        self._settings = settings
        # A link, because one is made whole or not at all.
        self._incarnation = folder / "incarnation"

    def work_in(self, folder: Path) -> None:
        super().work_in(folder)
        self.inside = self.outside

    async def can_start(self, image: str) -> bool:
        return True

    async def start(self, image: str, aliases: Sequence[str] = ()) -> str:
        (self.work_folder / "tmp").mkdir(exist_ok=True)
        with suppress(FileExistsError):
            self._incarnation.symlink_to(secrets.token_hex(6))
        return self._incarnation.readlink().name

    def needs_rewiring(self, *, online: bool) -> bool:
        return not online

    async def rewire(self, *, online: bool) -> None:
        raise SetupFailed("The host sandbox cannot keep a shell off the network. Use Docker, or allow network.")

    async def locate(self, tool: Tool, announce: Announce) -> str:
        if named := getattr(self._settings, f"{Path(tool.executable).name}_binary"):
            return str(named)
        if not binaries.cached(tool, self._settings.cache_dir, None):
            await announce(f"Fetching {tool.distribution} {tool.version}.")
        return str(await binaries.fetch(tool, self._settings.cache_dir, None))

    async def spawn(self, argv: Sequence[str], environment: Mapping[str, str]) -> None:
        basics = {
            "PATH": os.environ.get("PATH", os.defpath),
            "TMPDIR": str(self.work_folder / "tmp"),
            # Without this, git in a workspace with no repository would find one that holds the home.
            "GIT_CEILING_DIRECTORIES": str(self.work_folder),
        }
        # Not asyncio's subprocess, whose transport kills the child when the service shuts down.
        child = subprocess.Popen(
            argv,
            env={**basics, **environment, MARKER: self.name},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=child.wait, name="reaper", daemon=True).start()

    async def runs(self, arguments: Sequence[str], likely_id: int | None = None) -> bool:
        # A census reads every process of the machine.
        if likely_id and _was_spawned_with(arguments, likely_id):
            return True
        return await asyncio.to_thread(self._runs, arguments)

    async def kill(self) -> None:
        await asyncio.to_thread(self._kill)

    async def freeze(self) -> None:
        await asyncio.to_thread(self._signal_each, signal.SIGSTOP)

    async def thaw(self) -> None:
        await asyncio.to_thread(self._signal_each, signal.SIGCONT)

    continue_all = thaw

    async def remove(self) -> None:
        await self.kill()
        self._incarnation.unlink(missing_ok=True)

    def _runs(self, arguments: Sequence[str]) -> bool:
        return any(_was_spawned_with(arguments, pid) for pid in _census.members(self.name))

    def _kill(self) -> None:
        deadline = time.monotonic() + _KILL_SECONDS
        while alive := _census.members(self.name):
            if time.monotonic() > deadline:
                raise Unavailable(f"These processes will not end: {sorted(alive)}. End them by hand.")
            _send(signal.SIGKILL, alive)
            time.sleep(0.001)

    def _signal_each(self, number: signal.Signals) -> None:
        """Looks again until it finds no new process, since one may fork just before it is stopped."""
        signalled: set[int] = set()
        while new := _census.members(self.name) - signalled:
            _send(number, new)
            signalled |= new
            if number is signal.SIGCONT:
                return


def _was_spawned_with(arguments: Sequence[str], pid: int) -> bool:
    try:
        # The wrapper's subshells share its command line, but only the wrapper leads its session.
        return os.getsid(pid) == pid and psutil.Process(pid).cmdline()[: len(arguments)] == list(arguments)
    except (psutil.Error, OSError, OverflowError):
        return False


def _send(number: signal.Signals, pids: set[int]) -> None:
    for pid in sorted(pids):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
