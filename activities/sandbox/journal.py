"""The files through which Stoker and the wrapper speak about one launch. `wrapper.sh` is the other side."""

import os
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from activities.sandbox import untrusted
from activities.sandbox.base import Sandbox
from activities.workspace.files import delete

_WRAPPER = Path(__file__).with_name("wrapper.sh").read_bytes()


class Journal:
    def __init__(self, sandbox: Sandbox, launch: str) -> None:
        self.sandbox = sandbox
        self.launch = launch
        inside = sandbox.inside
        self._wrapper = ["/bin/sh", str(inside.inbox / "wrapper.sh"), str(inside.inbox), str(inside.outbox), launch]
        self._output = self._out("journal")

    def give_input(self, data: bytes) -> None:
        """For a process that reads its standard input once."""
        publish(self._in("input"), data)

    def send(self, message_id: str, data: bytes) -> None:
        """For a process that is fed messages. One sent twice is delivered once."""
        publish(self._in(message_id), data)
        with self._in("inbox").open("a") as inbox:
            os.fchmod(inbox.fileno(), 0o644)
            inbox.write(f"{message_id}\n")

    def limit_time(self, turn: int, seconds: float) -> None:
        """The wrapper's count starts again when the turn's number changes."""
        publish(self._in("limit"), b"%d %d\n" % (turn, max(1, round(seconds))))

    async def spawn(
        self, turn: int, directory: PurePosixPath, argv: Sequence[str], environment: Mapping[str, str], *, agent: bool
    ) -> None:
        """Safe to repeat: the wrapper claims the launch. When an agent's time is up, the whole sandbox is emptied."""
        publish(self.sandbox.inbox / "wrapper.sh", _WRAPPER)
        end_all = self.sandbox.end_all if agent else ""
        await self.sandbox.spawn([*self._wrapper, str(turn), str(directory), end_all, *argv], environment)

    async def is_alive(self) -> bool:
        """A process whose folder is gone can never be heard from again, so it does not count."""
        return self.sandbox.outbox.exists() and await self.sandbox.runs(self._wrapper, self._number("claim"))

    async def was_launched(self) -> bool:
        """An agent can delete its claim, but cannot hide its wrapper."""
        return self.claimed() or (self._in("limit").exists() and await self.is_alive())

    def claimed(self) -> bool:
        return os.path.lexists(self._out("claim")) or os.path.lexists(self._output)

    def started(self) -> bool:
        """Unlike a claim, this shows that the process itself was run."""
        return os.path.lexists(self._output)

    def delivered(self, message_id: str) -> bool:
        return os.path.lexists(self._out(f"{message_id}.delivered"))

    def exit_status(self) -> int | None:
        return self._number("exit")

    def expired(self) -> int | None:
        """The turn whose time ran out."""
        return self._number("expired")

    def pulse(self) -> int | None:
        return self._number("pulse")

    def size(self) -> int:
        return untrusted.size(self._output)

    def read(self, offset: int, limit: int) -> bytes:
        return untrusted.read(self._output, limit, offset) or b""

    def _number(self, suffix: str) -> int | None:
        # The line's end shows that the write is whole.
        text = untrusted.read(self._out(suffix), 12) or b""
        return int(text) if text.endswith(b"\n") and text[:-1].isdigit() else None

    def _in(self, suffix: str) -> Path:
        return self.sandbox.inbox / f"{self.launch}.{suffix}"

    def _out(self, suffix: str) -> Path:
        return self.sandbox.outbox / f"{self.launch}.{suffix}"


def close_turn(sandbox: Sandbox, turn: int) -> None:
    """From now on no wrapper for this turn runs anything, however late a stale worker spawns it."""
    with suppress(FileNotFoundError):
        (sandbox.inbox / f"{turn}.closed").touch()


def list_journals(sandbox: Sandbox, but: str | None = None) -> list[Path]:
    """The files of every launch, and whatever else an agent has put among them.

    The app server's stay, and so does the lease while a launch does."""
    found = []
    for folder in (sandbox.outbox, sandbox.inbox):
        if folder.is_dir() and not folder.is_symlink():
            # An agent may have taken the owner's permissions away.
            folder.chmod(0o755)
            for entry in folder.iterdir():
                lasting = folder == sandbox.inbox and entry.name.endswith((".closed", "wrapper.sh", "attachments"))
                if not lasting and entry.name.partition(".")[0] not in (but, but and "lease", "app"):
                    found.append(entry)
    return found


def delete_journals(paths: Sequence[Path]) -> None:
    """Journals hold output before redaction, so they go as soon as they are stored."""
    for path in paths:
        delete(path)


def publish(path: Path, data: bytes) -> None:
    draft = path.with_name(f"draft.{secrets.token_hex(8)}")
    draft.write_bytes(data)
    draft.chmod(0o644)
    draft.replace(path)
