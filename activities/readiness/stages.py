"""The steps of getting ready, as a task's events tell them, and the commands that they run."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import aclosing
from typing import Literal

from pydantic import BaseModel

from activities.following import End, Fate, follow
from activities.live_turn import Halted, LiveTurn
from activities.sandbox.base import Sandbox
from activities.sandbox.journal import Journal
from activities.sandbox.lines import text_of
from domain.errors import SetupFailed
from domain.events import EventType
from domain.limits import cut
from domain.network import Offline, is_offline

Step = Literal["image", "setup", "keeping", "services", "seed"]

_LOG_LINES_IN_CAUSE, _LOG_LINE_CHARS = 10, 150
_DONE = {
    "image": "The image is ready",
    "setup": "Set up",
    "keeping": "Kept",
    "services": "The services are ready",
    "seed": "Seeded",
}


class Stage:
    """With no text, the beginning has been told already."""

    def __init__(self, turn: LiveTurn, step: Step, text: str | None) -> None:
        self._turn, self._step, self._text = turn, step, text

    async def __aenter__(self) -> None:
        self._began = time.monotonic()
        if self._text:
            self._turn.emit(EventType.STAGE, self._text, {"stage": self._step, "state": "begun"})
            await self._turn.commit()

    async def __aexit__(self, failure: object, *_: object) -> None:
        if failure is None:
            took = f" in {time.monotonic() - self._began:,.1f} s" if self._text else ""
            self._turn.emit(EventType.STAGE, f"{_DONE[self._step]}{took}.", {"stage": self._step, "state": "done"})


class LogTail:
    def __init__(self, turn: LiveTurn) -> None:
        self._turn = turn
        self._lines: deque[str] = deque(maxlen=_LOG_LINES_IN_CAUSE)

    @property
    def ending(self) -> str:
        return "Its log ends:\n{}\n".format("\n".join(self._lines)) if self._lines else "It printed nothing."

    def add(self, lines: list[str]) -> None:
        for line in lines:
            self._turn.emit(EventType.LOG, line)
        if lines:
            # Redacted first, since the tail may begin in the middle of a secret.
            redacted = self._turn.redactor.redact("\n".join(lines)).split("\n")
            self._lines.extend(cut(line, _LOG_LINE_CHARS) for line in redacted[-_LOG_LINES_IN_CAUSE:])

    async def tell(self, lines: list[str]) -> None:
        self.add(lines)
        await self._turn.commit()


class CommandMark(BaseModel):
    launch: str
    cursor: int = 0
    # Each time that it has found no network, it runs afresh.
    times_offline: int = 0


async def run_command(
    turn: LiveTurn, sandbox: Sandbox, incarnation: str, step: Step, command: str, environment: Mapping[str, str]
) -> None:
    """Once in a turn and a container: after a crash, this follows the same process. Raises SetupFailed."""
    launch, title = f"{step}-{turn.number}-{incarnation[:12]}", "set-up" if step == "setup" else step
    mark, text = turn.mark(step, CommandMark), None
    if mark is None or mark.launch != launch:
        mark, text = CommandMark(launch=launch), f"Running the project's {title} command."
        turn.set_mark(step, mark)
    journal, log = Journal(sandbox, f"{launch}-{mark.times_offline}" if mark.times_offline else launch), LogTail(turn)
    async with Stage(turn, step, text):
        if not mark.cursor and not await journal.was_launched():
            directory = sandbox.inside.workspace / turn.directory.relative_to(turn.sandbox.inside.workspace)
            async with turn.gate():
                journal.give_input(b"")
                journal.limit_time(turn.number, turn.machine.settings.setup_time_limit_seconds)
                await journal.spawn(turn.number, directory, ["sh", "-c", command], environment, agent=False)
        async with aclosing(follow(turn, journal, mark.cursor, plain_text=True)) as batches:
            async for batch in batches:
                log.add(list(map(text_of, batch.lines)))
                mark.cursor = batch.cursor
                turn.set_mark(step, mark)
                if batch.end is None:
                    await turn.commit()
                elif batch.end != 0:
                    if is_offline(log.ending) and isinstance(batch.end, int):
                        turn.set_mark(step, CommandMark(launch=launch, times_offline=mark.times_offline + 1))
                        await turn.commit()
                        raise Offline(f"The project's {title} command could not reach it. {log.ending}")
                    raise _failure(turn, title, batch.end, log)


async def wire(turn: LiveTurn, sandbox: Sandbox, *, online: bool) -> None:
    if sandbox.needs_rewiring(online=online):
        # The gate stores that set-up is over, and keeps a worker that has fallen behind from rewiring a later turn.
        async with turn.gate():
            await sandbox.rewire(online=online)


def _failure(turn: LiveTurn, title: str, end: End, log: LogTail) -> Exception:
    match end:
        case Fate.HALTED:
            return Halted()
        case Fate.EXPIRED:
            what = f"ran for more than {turn.machine.settings.setup_time_limit_seconds} s"
        case Fate.LOST:
            what = "was lost with its sandbox"
        case _:
            what = f"failed with exit status {end}"
    return SetupFailed(f"The project's {title} command {what}. Mend the command. {log.ending}")
