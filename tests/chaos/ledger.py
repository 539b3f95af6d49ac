"""What agents say that they received and did. They reach it by a socket file, past Stoker and whatever is broken."""

import shutil
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

RECEIPTS = ("received", "received_warned")


class Entry(NamedTuple):
    # By the monotonic clock, which every process on the host shares.
    at: float
    verb: str
    words: list[str]


@dataclass
class Agent:
    """One process."""

    pid: int
    task: str
    # The device that its workspace is on, which tells its machine.
    disk: int
    began: float
    entries: list[Entry] = field(default_factory=list)
    ended: float | None = None

    @property
    def in_mid_turn(self):
        return bool(self.entries) and self.entries[-1].verb != "finished"

    def words(self, *verbs):
        return [word for entry in self.entries if entry.verb in verbs for word in entry.words]


class Ledger:
    """Its folder also holds the agent, as `claude`."""

    def __init__(self, folder):
        folder.mkdir(mode=0o755, parents=True)
        self.folder = folder
        self.program = Path(shutil.copy(Path(__file__).with_name("agent.pl"), folder / "claude"))
        self.program.chmod(0o755)
        self.agents = []
        self._listener = socket.create_server(str(folder / "ledger"), family=socket.AF_UNIX, backlog=128)
        (folder / "ledger").chmod(0o777)
        threading.Thread(target=self._accept, daemon=True).start()

    def of(self, task):
        return sorted((agent for agent in self.agents if agent.task == task), key=lambda agent: agent.began)

    def at_work(self):
        """Those that have taken a step within the last second, and have more to take."""
        lately = time.monotonic() - 1
        return [each for each in self.agents if not each.ended and each.in_mid_turn and each.entries[-1].at > lately]

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._hear, args=[self._listener.accept()[0]], daemon=True).start()

    def _hear(self, connection):
        pid, _, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        with connection, connection.makefile() as lines:
            entries = (Entry(float(at), verb, words) for at, verb, *words in map(str.split, lines))
            if first := next(entries, None):
                agent = Agent(pid, first.words[0], int(first.words[1]), first.at)
                self.agents.append(agent)
                for entry in entries:
                    agent.entries.append(entry)
                agent.ended = time.monotonic()
