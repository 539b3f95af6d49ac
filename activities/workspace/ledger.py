"""What each task has landed on each branch. It outlives the task, whose work others may have started from."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from activities.workspace.files import write_atomically
from activities.workspace.store import TaskStore
from store.bucket import Bucket, Versioned


@dataclass(frozen=True)
class Entry:
    base: str | None
    tree: str
    """The task's files, as they were landed."""
    commit: str | None
    checkpoints: tuple[str, ...]
    """The one that landed, and those before it."""
    earlier: tuple[str, ...] = ()
    """The task's commits before `commit`, oldest first. A merge of its base stands for all before it."""

    @property
    def commits(self) -> tuple[str, ...]:
        return (*self.earlier, self.commit) if self.commit else ()


@dataclass(frozen=True)
class _Record:
    landed: Entry | None = None
    attempted: Entry | None = None
    earlier: tuple[Entry, ...] = ()
    """Attempts before that one. A machine that was frozen may yet push any of them."""

    @property
    def attempts(self) -> tuple[Entry, ...]:
        return (self.attempted, *self.earlier) if self.attempted else ()


LANDINGS = "landings"
_RECORD = TypeAdapter(_Record)
_MOST_OF_A_FAMILY = 20
_MOST_EARLIER = 8


def branch_of(task: str) -> str:
    return f"stoker/{task}"


class Ledger:
    """Written only under the repository's landing lock.

    In a bucket, a page is written only if it is still as this ledger first read it, which shuts out a stale machine.
    """

    def __init__(self, root: Path, repository: str, bucket: Bucket | None) -> None:
        self._root, self._repository, self._bucket = root, repository, bucket
        self._seen: dict[str, Versioned] = {}

    def landed(self, store: TaskStore, task: str, branch: str, tip: str | None) -> Entry | None:
        """An attempt whose outcome was never recorded counts if `tip` has its commit."""
        record = self._record(task, branch)
        return next((each for each in record.attempts if store.contains(tip, each.commit)), record.landed)

    def attempted_commit(self, task: str, branch: str) -> str | None:
        attempted = self._record(task, branch).attempted
        return attempted.commit if attempted else None

    def save(self, task: str, branch: str, landed: Entry | None, attempted: Entry | None = None) -> None:
        old = self._record(task, branch)
        open_ones = old.attempts if attempted and landed == old.landed else ()
        earlier = tuple(each for each in open_ones if each != attempted)[:_MOST_EARLIER]
        self._write(self._page(task, branch), _RECORD.dump_json(_Record(landed, attempted, earlier)).decode())

    def family(self, root: str, branch: str) -> list[str]:
        """The latest tasks to land whose first checkpoint is `root`, as that of a task and its forks is."""
        return self._read(self._page(root, branch)).split()

    def join_family(self, task: str, root: str, branch: str) -> None:
        tasks = [*dict.fromkeys([task, *self.family(root, branch)])]
        self._write(self._page(root, branch), " ".join(tasks[:_MOST_OF_A_FAMILY]))

    def _record(self, task: str, branch: str) -> _Record:
        text = self._read(self._page(task, branch))
        return _RECORD.validate_json(text) if text else _Record()

    def _read(self, page: str) -> str:
        if not self._bucket:
            return path.read_text() if (path := self._root / page).exists() else ""
        if page not in self._seen:
            self._seen[page] = self._bucket.read(page)
        return self._seen[page].text

    def _write(self, page: str, text: str) -> None:
        if self._bucket:
            self._seen[page] = self._bucket.replace(page, self._seen[page], text)
        else:
            write_atomically(self._root / page, text)

    def _page(self, task: str, branch: str) -> str:
        name = hashlib.sha256(json.dumps([task, branch]).encode()).hexdigest()[:32]
        return f"{LANDINGS}/{self._repository}/{name}"
