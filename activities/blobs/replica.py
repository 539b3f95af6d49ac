"""Keeps a store's folder and the bucket in step.

In the bucket a store is a set of parts. A writer adds one with what no other has, and a reader takes those that it
lacks. None is ever changed, so two writers lose nothing of each other's, and a cache is right once it has them all.
"""

import json
import os
import secrets
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from activities.blobs import parts
from activities.blobs.history import History
from activities.blobs.parts import HEAVY, HISTORIC, LIGHT, SHALLOW, Index
from activities.blobs.transfers import side_by_side
from activities.workspace.files import discard, sync, write_atomically
from activities.workspace.mirrors import Snapshot
from store.bucket import Absent, Bucket

STORES = "checkpoints"
MOST_LIGHT_PARTS = 32
_LIGHT, _HEAVY = "light.tar", "heavy.tar"


class Replica:
    def __init__(self, bucket: Bucket, history: History, folder: Path) -> None:
        self._bucket, self._history, self._folder = bucket, history, folder
        self._prefix = f"{STORES}/{folder.name}"
        # The index of each part whose files are all here.
        self._indexes = folder / "parts"
        self._time = 0

    def listed(self) -> set[str]:
        return {each.key.rpartition("/")[2] for each in self._bucket.list(self._prefix)}

    def held(self) -> set[str]:
        return {path.name for path in self._indexes.glob("[!.]*")}

    def is_behind(self) -> bool:
        """Asking counts as a use, which keeps the folder in the cache."""
        with suppress(FileNotFoundError):
            os.utime(self._folder)
        return bool(self.listed() - self.held())

    def pull(self, work: Path) -> None:
        """For the holder of the store's lock."""
        began, held, stage = time.time_ns(), self.held(), work / ".arriving"
        arrived: dict[str, Index] = {}
        # A listing may show a part and miss an earlier one that it builds on. The next one cannot.
        while missing := (listed := self.listed()) - held - arrived.keys():
            found = side_by_side(lambda name: self._download(name, stage / name), missing)
            arrived |= {name: index for name, index in found.items() if index}
        if arrived:
            self._take(arrived, stage)
            discard(stage)
        # The next push makes up for a part that has gone with nothing in its place.
        self._forget((held | arrived.keys()) - listed)
        self._time = max([began, *(int(name.partition("-")[0]) + 1 for name in listed)])

    def push(self) -> None:
        """For the holder of the store's lock, after a pull."""
        held, paths = self.held(), set(parts.paths_in(self._folder))
        sent, light = self._sum(held), {name for name in held if name.endswith(_LIGHT)}
        new = paths - sent.files - sent.history
        shared, heavy = self._share({path for path in new if HEAVY.fullmatch(path)}, paths)
        if heavy:
            self._upload(_HEAVY, Index(files=heavy))
        index = self._state(sent, paths)
        same = (index.shallow, index.kept_out, index.inherited) == (sent.shallow, sent.kept_out, sent.inherited)
        index.files, index.history = set(filter(LIGHT.fullmatch, new)), shared
        if same and not index.files and not index.history:
            return
        # Git has packed most loose objects by now, so a new machine need not fetch every version of a transcript.
        if replaces := len(light) >= MOST_LIGHT_PARTS:
            index.files, index.history = set(filter(LIGHT.fullmatch, paths)), shared | sent.history
        self._upload(_LIGHT, index)
        if replaces:
            self._delete(light)
            self._forget(light)

    def remove(self) -> None:
        """From the bucket."""
        self._delete(self.listed())
        self._history.release(self._folder.name)

    def _download(self, name: str, folder: Path) -> Index | None:
        """None if it has just been replaced."""
        try:
            return parts.download(self._bucket, f"{self._prefix}/{name}", folder)
        except Absent:
            if name in self.listed():
                raise
            return None

    def _take(self, arrived: dict[str, Index], stage: Path) -> None:
        folder, whole = self._folder, self._sum(self.held())
        for index in arrived.values():
            whole.add(index)
        self._history.link([folder / path for path in whole.history if not (folder / path).exists()])
        sources = {path: stage / name / path for name, index in arrived.items() for path in index.files}
        sources = {path: source for path, source in sources.items() if not (folder / path).exists()}
        side_by_side(sync, sources.values())
        # What names an object comes after it.
        for path in sorted(sources, key=lambda path: ("refs/" in path or "bases/" in path, path.endswith(".idx"))):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            sources[path].rename(folder / path)
            if path.endswith("/HEAD"):
                for needed in ("refs", "objects/pack"):
                    ((folder / path).parent / needed).mkdir(parents=True, exist_ok=True)
        sync(*{folder / parent for path in (*sources, *whole.history) for parent in Path(path).parents})
        if any(name.endswith(_LIGHT) for name in arrived):
            self._write_state(whole)
        for name, index in arrived.items():
            write_atomically(self._indexes / name, index.model_dump_json())

    def _state(self, sent: Index, paths: Iterable[str]) -> Index:
        """The few files that change in place, which go in the index."""
        inherited = self._text("inherited")
        return Index(
            shallow={path: set(self._text(path).split()) for path in filter(SHALLOW.fullmatch, paths)},
            kept_out=set(json.loads(self._text("kept-out") or "[]")),
            inherited=sent.inherited if inherited == sent.inherited[1] else (self._time, inherited),
        )

    def _write_state(self, whole: Index) -> None:
        whole.add(self._state(whole, whole.shallow).model_copy(update={"inherited": whole.inherited}))
        texts = {path: "".join(f"{oid}\n" for oid in sorted(commits)) for path, commits in whole.shallow.items()}
        texts["kept-out"] = json.dumps(sorted(whole.kept_out)) if whole.kept_out else ""
        texts["inherited"] = whole.inherited[1]
        for path, text in texts.items():
            if text != self._text(path):
                write_atomically(self._folder / path, text)

    def _share(self, new: set[str], paths: Collection[str]) -> tuple[set[str], set[str]]:
        """Sorts large files into those that are now in the shared history, and those that the store must keep."""
        names = {path: path.rpartition("/")[2] for path in filter(HISTORIC.fullmatch, new)}
        historic = set(self._history.at_hand(set(names.values())))
        if set(names.values()) - historic:
            snapshots = (Snapshot.load(self._folder / path) for path in paths if "bases/" in path and "/." not in path)
            historic |= {name for snapshot in snapshots for name in snapshot.packs}
        files = {name: self._folder / path for path, name in names.items() if name in historic}
        safe = self._history.share(self._folder.name, files)
        shared = {path for path, name in names.items() if name in safe}
        # Whatever else a submodule's store has comes from files that no checkpoint takes.
        return shared, {path for path in new - shared if names.get(path) in files or "submodules/" not in path}

    def _upload(self, kind: str, index: Index) -> None:
        name = f"{self._time}-{secrets.token_hex(6)}.{kind}"
        parts.upload(self._bucket, f"{self._prefix}/{name}", self._folder, index)
        write_atomically(self._indexes / name, index.model_dump_json())

    def _sum(self, names: Iterable[str]) -> Index:
        whole = Index()
        for name in names:
            whole.add(Index.model_validate_json((self._indexes / name).read_bytes()))
        return whole

    def _delete(self, names: Iterable[str]) -> None:
        self._bucket.delete(f"{self._prefix}/{name}" for name in names)

    def _forget(self, names: Iterable[str]) -> None:
        for name in names:
            (self._indexes / name).unlink()

    def _text(self, path: str) -> str:
        return file.read_text() if (file := self._folder / path).exists() else ""
