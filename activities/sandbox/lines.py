"""Cuts a growing journal into whole lines."""

from collections.abc import Callable

from activities.sandbox.journal import Journal
from domain.limits import KIB, MAX_LINE_BYTES

CHUNK_BYTES = 64 * KIB


class Lines:
    """`cursor` is where the next line starts. It is all that a later reader needs in order to go on."""

    def __init__(self, journal: Journal, cursor: int, settled: Callable[[bytes], int] = len) -> None:
        self.cursor = cursor
        self.read_to = cursor
        self._journal = journal
        self._settled = settled
        self._pending = bytearray()

    def next(self, end: int, *, final: bool) -> list[bytes]:
        """Read one more chunk, up to `end`. If `final`, nothing more will come, so nothing is held back at the end."""
        chunk = self._journal.read(self.read_to, max(0, min(CHUNK_BYTES, end - self.read_to)))
        self.read_to += len(chunk)
        last = final and (self.read_to >= end or not chunk)
        if b"\n" not in chunk and not last:
            # Past the limit, the middle of a line is passed over.
            if len(self._pending) < MAX_LINE_BYTES:
                self._pending += chunk
            return []
        self._pending += chunk
        whole = bytes(self._pending if last else self._pending[: self._pending.rfind(b"\n") + 1])
        if not last and len(whole) < MAX_LINE_BYTES:
            whole = whole[: self._settled(whole)]
        if not whole:
            return []
        del self._pending[: len(whole)]
        self.cursor = self.read_to - len(self._pending)
        return whole.removesuffix(b"\n").split(b"\n")


def text_of(line: bytes) -> str:
    return line.removesuffix(b"\r").decode(errors="replace")
