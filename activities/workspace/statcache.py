"""Remembers what each file held, so that a checkpoint reads only the files that were touched since."""

import json
import os
from pathlib import Path

from activities.workspace.areas import Entries
from activities.workspace.files import write_atomically

_SECOND = 1_000_000_000


class StatCache:
    """Make it before looking at the files. Losing its file costs time and nothing else."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._confirmed: dict[str, list[str]] = {}
        try:
            self._known: dict[str, list[str]] = json.loads(path.read_text())
        except (FileNotFoundError, ValueError):
            self._known = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        os.utime(path.parent)
        self._now = path.parent.stat().st_mtime_ns  # The file system's clock lags the system's.

    def unchanged(self, files: dict[str, os.stat_result]) -> Entries:
        self._confirmed = {
            path: known
            for path, status in files.items()
            if (known := self._known.get(path)) and known[0] == _signature(status)
        }
        return {path: entry for path, (_, entry) in self._confirmed.items()}

    def last_seen(self) -> Entries:
        return {path: entry for path, (_, entry) in self._known.items()}

    def save(self, entries: Entries, files: dict[str, os.stat_result]) -> None:
        known = {
            path: confirmed
            if (confirmed := self._confirmed.get(path)) and confirmed[1] == entry
            else [_signature(status) if (status := files.get(path)) and self._settled(status) else "", entry]
            for path, entry in entries.items()
        }
        if known != self._known:
            write_atomically(self._path, json.dumps(known), durable=False)

    def _settled(self, status: os.stat_result) -> bool:
        """A file written in this tick of the clock could be written again without its times changing."""
        coarse = status.st_ctime_ns % _SECOND == 0
        return status.st_ctime_ns + (2 * _SECOND if coarse else 0) < self._now


def _signature(status: os.stat_result) -> str:
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"
