"""Follows a launched process through its journal, to whichever end it comes."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from enum import Enum, auto

from activities.live_turn import LiveTurn
from activities.sandbox.journal import Journal
from activities.sandbox.lines import CHUNK_BYTES, Lines
from domain.events import EventType
from domain.limits import MIB
from domain.status import Hold
from store import briefs
from store.doorbell import rung

# The wrapper's pulse comes every second. Only when it stays away is the sandbox asked, which costs far more.
_SUSPICION_SECONDS = 1.7
_DRAIN_SECONDS = 5
# A silent process gives empty batches, so that its launch, its state and its time are stored all the same.
_FIRST_SILENCE_SECONDS, _SILENCE_SECONDS = 0.9, 30


class Fate(Enum):
    HALTED = auto()
    EXPIRED = auto()
    LOST = auto()


# An exit status, or why there is none.
End = int | Fate


@dataclass(frozen=True)
class Batch:
    lines: list[bytes]
    cursor: int
    end: End | None


async def follow(turn: LiveTurn, journal: Journal, cursor: int, *, plain_text: bool) -> AsyncGenerator[Batch]:
    """The last batch, and only that one, has an end. In plain text, lines that may begin a secret are held back."""
    reader = Lines(journal, cursor, turn.redactor.settled if plain_text else len)
    give_up_at: float | None = None
    batch_due_at = time.monotonic() + _FIRST_SILENCE_SECONDS
    async with aclosing(_watch(turn, journal, cursor)) as changes:
        async for end, size in changes:
            while reader.read_to < size and (end is not None or not turn.halted.is_set()):
                if turn.halted.is_set():
                    give_up_at = give_up_at or time.monotonic() + _DRAIN_SECONDS
                    if time.monotonic() > give_up_at or turn.status.hold is Hold.OUTPUT_LIMIT:
                        unread = size - reader.cursor
                        turn.emit(EventType.WARNING, f"The last {unread:,} bytes of output were not stored.")
                        yield Batch([], size, Fate.HALTED)
                        return
                if end is not None and size - reader.read_to <= CHUNK_BYTES:
                    # The last lines go with the end, and are stored with what comes of it.
                    break
                before = reader.read_to
                if lines := reader.next(size, final=False):
                    turn.heard_at = time.monotonic()
                    batch_due_at = turn.heard_at + _SILENCE_SECONDS
                    yield Batch(lines, reader.cursor, None)
                elif reader.read_to == before:
                    break
                else:
                    await asyncio.sleep(0)
                await _check_size(turn, journal.size() - cursor)
            if end is not None:
                yield Batch(reader.next(size, final=True), reader.cursor, end)
            elif time.monotonic() > batch_due_at:
                batch_due_at = time.monotonic() + _SILENCE_SECONDS
                yield Batch([], reader.cursor, None)


async def wait_for_end(turn: LiveTurn, journal: Journal) -> End:
    async with aclosing(_watch(turn, journal, 0)) as changes:
        async for end, size in changes:
            if end is not None:
                return end
            await _check_size(turn, size)
    raise AssertionError("a watch ends with an end")


async def _watch(turn: LiveTurn, journal: Journal, known_size: int) -> AsyncGenerator[tuple[End | None, int]]:
    pulse, trusted_at = journal.pulse(), time.monotonic()
    with turn.machine.notifications.watch(turn.sandbox.outbox, turn.bell) as patience:
        while True:
            end = _recorded_end(turn, journal)
            if end is None and time.monotonic() - trusted_at > _SUSPICION_SECONDS:
                if pulse == (pulse := journal.pulse()) and not await journal.is_alive():
                    end = _recorded_end(turn, journal)
                    end = Fate.LOST if end is None else end
                trusted_at = time.monotonic()
            # Read after the end, so that no output is missed.
            size = journal.size()
            if size < known_size and end is not Fate.HALTED:
                end = Fate.LOST
            elif size > known_size:
                known_size, turn.heard_at = size, time.monotonic()
            yield end, size
            if end is not None:
                return
            await rung(turn.bell, patience)


def _recorded_end(turn: LiveTurn, journal: Journal) -> End | None:
    if turn.halted.is_set():
        return Fate.HALTED
    if turn.status.halt:
        # An exit now may be the stop's own doing.
        return None
    return Fate.EXPIRED if journal.expired() == turn.number else journal.exit_status()


async def _check_size(turn: LiveTurn, size: int) -> None:
    settings = turn.machine.settings
    if not turn.status.halt and (
        size > settings.turn_output_limit_mb * MIB or turn.event_count > settings.turn_output_limit_lines
    ):
        cause = (
            f"The agent printed more than {settings.turn_output_limit_mb:,} MiB or "
            f"{settings.turn_output_limit_lines:,} lines in one turn (STOKER_TURN_OUTPUT_LIMIT_MB, _LINES)."
        )
        await turn.machine.write(briefs.hold_turn, turn.task_id, turn.number, Hold.OUTPUT_LIMIT, cause)
