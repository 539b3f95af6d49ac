"""Reads a sandbox's files for a person. It follows no link, caps every size, and redacts what it gives out."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

from activities.workspace.untrusted import Unreadable, UntrustedFolder
from domain.browsing import MAX_DOWNLOAD_BYTES, MAX_ENTRIES, MAX_SHOWN_BYTES, ROOTS, Entry, FileKind, Found
from domain.errors import Conflict, NotFound, TooLarge
from domain.limits import MIB, storable
from domain.redaction import Redactor

_KINDS = {stat.S_IFDIR: FileKind.FOLDER, stat.S_IFREG: FileKind.FILE, stat.S_IFLNK: FileKind.LINK}
# Read and then dropped, since the end of a read may fall inside a secret.
_MARGIN_BYTES = MIB // 4
_COPIED_IN = "The project copies this file in, and it may hold secrets, so it is not shown."


class Browser(UntrustedFolder):
    def __init__(self, folder: Path, copied_in: Collection[str], redactor: Redactor) -> None:
        super().__init__(folder, ".")
        # macOS ignores the case of a name.
        self._copied_in = {path.casefold() for path in copied_in}
        self._redactor = redactor

    def show(self, path: str) -> Found:
        if not path:
            return Found("/", FileKind.FOLDER, entries=[Entry(root, FileKind.FOLDER, 0) for root in ROOTS])
        try:
            return self._show(path, f"/{self._shown(path)}", self._status(path))
        except Unreadable as cause:
            raise _not_found(cause) from None

    def download(self, path: str) -> bytes:
        try:
            status = self._status(path)
            if path.casefold() in self._copied_in:
                raise Conflict(_COPIED_IN)
            if not stat.S_ISREG(status.st_mode):
                raise Conflict("Only a regular file can be downloaded.")
            if status.st_size > MAX_DOWNLOAD_BYTES:
                raise TooLarge(f"A download is {MAX_DOWNLOAD_BYTES // MIB} MiB at most. Export the workspace instead.")
            return self._redactor.redact_bytes(self._head(path, MAX_DOWNLOAD_BYTES))
        except Unreadable as cause:
            raise _not_found(cause) from None

    def _show(self, path: str, shown: str, status: os.stat_result) -> Found:
        kind, size = _kind_of(status), status.st_size
        if kind is FileKind.FOLDER:
            entries = self._some_entries(path)
            return Found(shown, kind, entries=entries[:MAX_ENTRIES], cut=len(entries) > MAX_ENTRIES)
        if kind is FileKind.LINK:
            return Found(
                shown, kind, text=self._shown(os.fsdecode(self.link_target(path))), note="Links are not followed."
            )
        if kind is FileKind.OTHER:
            return Found(shown, kind, note="This is a pipe, a socket or a device.")
        if path.casefold() in self._copied_in:
            return Found(shown, kind, size, note=_COPIED_IN)
        content = self._head(path, MAX_SHOWN_BYTES + _MARGIN_BYTES)
        if b"\0" in content:
            return Found(shown, kind, size, note="This file is not text.")
        redacted, cut = self._redactor.redact_bytes(content), len(content) == MAX_SHOWN_BYTES + _MARGIN_BYTES
        text = redacted[:-_MARGIN_BYTES] if cut else redacted
        return Found(shown, kind, size, text=text.decode(errors="replace"), cut=cut)

    def _status(self, path: str) -> os.stat_result:
        directory, _, name = path.rpartition("/")
        with self._open(directory) as parent:
            return os.stat(name or ".", dir_fd=parent, follow_symlinks=False)

    def _some_entries(self, path: str) -> list[Entry]:
        found = []
        with self._open(path) as descriptor, os.scandir(descriptor) as listing:
            for entry in islice(listing, MAX_ENTRIES + 1):
                with suppress(FileNotFoundError):
                    kind = _kind_of(status := entry.stat(follow_symlinks=False))
                    found.append(Entry(self._shown(entry.name), kind, status.st_size if kind is FileKind.FILE else 0))
        return sorted(found, key=lambda each: (each.kind is not FileKind.FOLDER, each.name.casefold()))

    def _head(self, path: str, limit: int) -> bytes:
        content = bytearray()
        for chunk in self.chunks(path, capped=False):
            content += chunk
            if len(content) >= limit:
                break
        return bytes(content[:limit])

    def _shown(self, name: str) -> str:
        return self._redactor.redact(storable(name))


def _kind_of(status: os.stat_result) -> FileKind:
    return _KINDS.get(stat.S_IFMT(status.st_mode), FileKind.OTHER)


def _not_found(cause: Unreadable) -> NotFound:
    return NotFound(f"That path cannot be read: {str(cause).lower()}. Links are not followed.")
