"""What every kind of sandbox offers."""

import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from activities.agents.binaries import Tool
from activities.sandbox.listener import agent_listener

Announce = Callable[[str], Awaitable[None]]
_REBUILDING = "rebuilding"


def holds_workspace(folder: Path) -> bool:
    return os.path.lexists(Places.under(folder).workspace) and not (folder / _REBUILDING).exists()


@dataclass(frozen=True)
class Places:
    """A sandbox's folders, as one side of its boundary names them."""

    workspace: PurePosixPath
    output: PurePosixPath
    transcript: PurePosixPath
    home: PurePosixPath
    # Only Stoker writes the inbox. The outbox is flat, so that the agent has no folder to swap for a link.
    inbox: PurePosixPath
    outbox: PurePosixPath

    @staticmethod
    def under(folder: Path) -> "Places":
        names = ("workspace", "task-output", "transcript", "home", "in", "out")
        return Places(*(PurePosixPath(folder, name) for name in names))


class Sandbox(ABC):
    inside: Places
    # Shell code with which the wrapper ends every process here while the service is down.
    end_all: str
    # The same, to stop all but the wrapper's own group when a lease lapses.
    freeze_others: str
    # What its processes call the machine that runs Stoker.
    host_name: str
    # What programs that were built in it depend on. Known once it has started.
    platform: str

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.outside = Places.under(folder)
        # It holds all the folders that are worked in.
        self.work_folder = folder
        self.inbox = Path(self.outside.inbox)
        self.outbox = Path(self.outside.outbox)
        # While this file exists, the workspace is half made.
        self.rebuilding = folder / _REBUILDING

    @property
    def mcp_url(self) -> str | None:
        return agent_listener.url(self.host_name)

    def work_in(self, folder: Path) -> None:
        """Use another workspace and home. The name and the journals stay, so the task's controls still apply."""
        self.work_folder = folder
        self.outside = replace(Places.under(folder), inbox=self.outside.inbox, outbox=self.outside.outbox)

    def make_folders(self) -> None:
        for place in vars(self.outside).values():
            Path(place).mkdir(parents=True, exist_ok=True)

    def has_workspace(self) -> bool:
        return holds_workspace(self.folder)

    @abstractmethod
    async def can_start(self, image: str) -> bool:
        """False if the image must be fetched first. Raises Unavailable if this kind of sandbox cannot be had now."""

    @abstractmethod
    async def start(self, image: str, aliases: Sequence[str] = ()) -> str:
        """Make it ready for `spawn`, with more names for localhost.

        Returns an id that changes whenever the sandbox is made anew."""

    @abstractmethod
    def needs_rewiring(self, *, online: bool) -> bool:
        """Whether `start` found it with the network when it should be without, or the other way round."""

    @abstractmethod
    async def rewire(self, *, online: bool) -> None:
        """Give it the network or take that away. Processes that were denied the network end before it returns."""

    async def files_in_itself(self) -> list[str]:
        """What has been added outside its folders, and so is lost with it."""
        return []

    @abstractmethod
    async def locate(self, tool: Tool, announce: Announce) -> str:
        """The path, inside, of an agent CLI."""

    @abstractmethod
    async def spawn(self, argv: Sequence[str], environment: Mapping[str, str]) -> None:
        """Start a detached process, in a session of its own."""

    @abstractmethod
    async def runs(self, arguments: Sequence[str], likely_id: int | None = None) -> bool:
        """Whether a spawned process whose command line starts like this is alive. A wrong id costs only time."""

    @abstractmethod
    async def kill(self) -> None:
        """Returns once no process is left."""

    @abstractmethod
    async def freeze(self) -> None: ...

    @abstractmethod
    async def thaw(self) -> None: ...

    @abstractmethod
    async def continue_all(self) -> None:
        """Undo what the wrapper did when a lease lapsed."""

    @abstractmethod
    async def remove(self) -> None:
        """End it and free what it holds, but for its folder."""
