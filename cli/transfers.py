"""Progress bars for what takes long enough to need one. They show only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

from cli.sandboxes import size

if TYPE_CHECKING:
    from rich.progress import Progress

CHUNK_BYTES = 1 << 18


class Bar:
    def __init__(self, progress: "Progress") -> None:
        self._progress = progress

    def begin(self, label: str, total: int | None = None, amount: Callable[[int], str] = size) -> None:
        """With no total, it only shows that something is going on."""
        for earlier in self._progress.task_ids:
            self._progress.remove_task(earlier)
        self._task = self._progress.add_task(label, total=total, counted="")
        self.done, self._total, self._amount = 0, total, amount

    def advance(self, count: int) -> None:
        self.done += count
        counted = f"{self._amount(self.done)} of {self._amount(self._total or 0)}"
        self._progress.update(self._task, completed=self.done, counted=counted)


@contextmanager
def bar() -> Iterator[Bar]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[counted]}"), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        yield Bar(progress)


class Upload:
    """A file as a request's body. It is read from its start each time that the request is sent."""

    def __init__(self, file: IO[bytes], shown: Bar) -> None:
        self._file, self._shown = file, shown
        self.size = file.seek(0, 2)

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        self._shown.begin("Uploading", self.size)
        while chunk := self._file.read(CHUNK_BYTES):
            yield chunk
            self._shown.advance(len(chunk))
        self._shown.begin("Importing")
