"""Puts files into a package, from wherever they are, and notes each that holds a known secret."""

import os
from collections.abc import Iterable, Iterator

from activities.packages import large_files
from activities.packages.manifest import LFS, Item, Kind
from activities.packages.objects import KINDS, blobs_of
from activities.packages.reader import Package
from activities.packages.writer import Writer, as_text, chunks_of
from activities.workspace.areas import LINK, Entries
from activities.workspace.jobs import stop_if_cancelled
from activities.workspace.store import TaskStore
from domain.errors import Conflict
from domain.redaction import MAX_HELD_BYTES, Redactor
from domain.workspace import some_of


class Packer:
    def __init__(self, writer: Writer, redactor: Redactor) -> None:
        self._writer, self._redactor = writer, redactor
        self._tainted: dict[str, None] = {}

    def add_file(self, path: str, kind: Kind, size: int, chunks: Iterable[bytes], *, ignored: bool = False) -> None:
        self._writer.add_file(path, kind, size, self._searched(path, chunks), ignored=ignored)

    def add_mention(self, path: str, kind: Kind, target: str = "", *, ignored: bool = False) -> None:
        self._search(path, os.fsencode(f"{path}\0{target}"))
        self._writer.add_mention(path, kind, target, ignored=ignored)

    def add_entries(self, store: TaskStore, entries: Entries) -> None:
        if not entries:
            return
        with blobs_of(store) as blobs:
            for path, entry in entries.items():
                kind = KINDS[entry[:6]]
                if kind is Kind.SUBMODULE:
                    self.add_mention(path, kind, entry[-40:])
                elif kind is Kind.LINK:
                    self.add_mention(path, kind, os.fsdecode(b"".join(blobs.read(entry)[1])))
                else:
                    self.add_file(path, kind, *blobs.read(entry))
        for file, path in large_files.behind(store, entries).items():
            content = self._searched(path, chunks_of(file))
            self._writer.add_file(f"{LFS}/{file.name}", Kind.FILE, file.stat().st_size, content)

    def add_items(self, package: Package, items: Iterable[Item], *, ignored: bool = False) -> None:
        for item in items:
            if item.has_content:
                self.add_file(item.path, item.kind, item.size, package.chunks(item.member), ignored=ignored)
            else:
                self.add_mention(item.path, item.kind, item.target, ignored=ignored)

    def refuse_secrets(self) -> None:
        if self._tainted:
            names = self._redactor.redact(some_of([*map(as_text, self._tainted)]))
            raise Conflict(
                f"Nothing was exported, because a secret that Stoker knows is in: {names}. Take it out, and export "
                "again. The workspace's files can be left out with workspace=none."
            )

    def _searched(self, path: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        self._search(path, os.fsencode(path))
        before = b""
        for chunk in chunks:
            stop_if_cancelled()
            # A secret may lie across two chunks.
            self._search(path, before + chunk)
            before = chunk[-MAX_HELD_BYTES:]
            yield chunk

    def _search(self, path: str, data: bytes) -> None:
        if path not in self._tainted and self._redactor.holds_known_secret(data):
            self._tainted[path] = None


def links_in(store: TaskStore, entries: Entries) -> dict[str, str]:
    if not (links := {path: entry for path, entry in entries.items() if entry.startswith(LINK)}):
        return {}
    with blobs_of(store) as blobs:
        return {path: os.fsdecode(b"".join(blobs.read(entry)[1])) for path, entry in links.items()}
