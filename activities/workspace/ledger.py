"""What each task has landed on each branch. It outlives the task, whose work others may have started from."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from activities.workspace.files import write_atomically
from activities.workspace.store import TaskStore


@dataclass(frozen=True)
class Entry:
    base: str | None
    tree: str
    """The task's files, as they were landed."""
    commit: str | None
    checkpoints: tuple[str, ...]
    """The one that landed, and those before it."""


@dataclass(frozen=True)
class _Record:
    landed: Entry | None = None
    attempted: Entry | None = None


_RECORD = TypeAdapter(_Record)
_MOST_OF_A_FAMILY = 20


def branch_of(task: str) -> str:
    return f"stoker/{task}"


class Ledger:
    """Written only under the repository's landing lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def landed(self, store: TaskStore, task: str, branch: str, tip: str | None) -> Entry | None:
        """An attempt whose outcome was never recorded counts if `tip` has its commit."""
        record = self._read(task, branch)
        attempted = record.attempted
        return attempted if attempted and store.contains(tip, attempted.commit) else record.landed

    def attempted_commit(self, task: str, branch: str) -> str | None:
        attempted = self._read(task, branch).attempted
        return attempted.commit if attempted else None

    def save(self, task: str, branch: str, landed: Entry | None, attempted: Entry | None = None) -> None:
        write_atomically(self._file(task, branch), _RECORD.dump_json(_Record(landed, attempted)).decode())

    def family(self, root: str, branch: str) -> list[str]:
        """The latest tasks to land whose first checkpoint is `root`, as that of a task and its forks is."""
        path = self._file(root, branch)
        return path.read_text().split() if path.exists() else []

    def join_family(self, task: str, root: str, branch: str) -> None:
        tasks = [*dict.fromkeys([task, *self.family(root, branch)])]
        write_atomically(self._file(root, branch), " ".join(tasks[:_MOST_OF_A_FAMILY]))

    def _read(self, task: str, branch: str) -> _Record:
        path = self._file(task, branch)
        return _RECORD.validate_json(path.read_text()) if path.exists() else _Record()

    def _file(self, task: str, branch: str) -> Path:
        return self._folder / hashlib.sha256(json.dumps([task, branch]).encode()).hexdigest()[:32]
