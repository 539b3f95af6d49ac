"""Measures what folders take on disk."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from activities.workspace.jobs import stop_if_cancelled

_BLOCK = 512


class Meter:
    def __init__(self) -> None:
        self._seen: set[object] = set()

    def measure(self, *roots: Path) -> int:
        """Follows no link, and passes over what it has measured before."""
        total, paths = 0, [str(root) for root in roots if str(root) not in self._seen]
        self._seen.update(paths)
        while paths:
            with suppress(OSError):
                status = os.lstat(path := paths.pop())
                if stat.S_ISDIR(status.st_mode):
                    stop_if_cancelled()
                    with os.scandir(path) as entries:
                        paths += [entry.path for entry in entries if entry.path not in self._seen]
                elif status.st_nlink > 1:
                    if status.st_ino in self._seen:
                        continue
                    self._seen.add(status.st_ino)
                total += status.st_blocks * _BLOCK
        return total
