"""Repositories' packs and Git LFS files, which many tasks have in common. Each is named after its content.

A store claims the files that it needs, and then looks whether any is condemned. A collector condemns the files that
nobody claims, and then looks at the claims again. Whichever comes second sees the other, so they need no lock.
"""

import hashlib
import os
import secrets
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from activities.blobs.transfers import cancellable, side_by_side
from activities.workspace.files import locked, sync
from store.bucket import Bucket, chunks_in

_FILES, _CLAIMS, _CONDEMNED = "history", "claims", "condemned"
_MOST_ASKED_ONE_BY_ONE = 100
# A collector that has been held up gives up, long before another takes its list for abandoned.
_COLLECTOR_GIVES_UP, _ABANDONED = timedelta(hours=1), timedelta(days=1)


class History:
    def __init__(self, bucket: Bucket, root: Path) -> None:
        self._bucket, self._mirrors = bucket, root / "mirrors"
        # What has come down. Stores hold on to it by hard link.
        self.cache = root / "history"

    def at_hand(self, names: Collection[str]) -> dict[str, Path]:
        """Those of which this machine has a copy outside any store."""
        mirrors = list(self._mirrors.glob("*")) if names else []
        places = {name: [self.cache / name, *(mirror / _in_mirror(name) for mirror in mirrors)] for name in names}
        return {name: path for name, paths in places.items() for path in paths if path.exists()}

    def share(self, store: str, files: Mapping[str, Path]) -> set[str]:
        """Returns the names that are now safe in the bucket for as long as the store is. It must keep the rest."""
        if not files:
            return set()
        claim = " ".join(sorted(files)).encode()
        self._bucket.put(f"{_CLAIMS}/{store}/{hashlib.sha256(claim).hexdigest()}", [claim], len(claim))
        lists = [self._bucket.read(each.key).text for each in self._bucket.list(_CONDEMNED)]
        names = files.keys() - {name for text in lists for name in text.split()}
        many = len(names) > _MOST_ASKED_ONE_BY_ONE
        present = {_name(each.key) for each in self._bucket.list(_FILES)} if many else set()
        side_by_side(lambda name: self._upload(name, files[name]), names - present)
        return names

    def link(self, targets: Collection[Path]) -> None:
        """Make each of these paths, from the file of the same name."""
        found = self.at_hand({target.name for target in targets})

        def one(target: Path) -> None:
            target.parent.mkdir(parents=True, exist_ok=True)
            # A mirror drops a pack when it likes.
            with suppress(KeyError, FileNotFoundError):
                os.link(found[target.name], target)
            if not target.exists():
                with self._locked(target.name):
                    os.link(self._download(target.name), target)

        side_by_side(one, targets)

    def release(self, store: str) -> None:
        self._bucket.delete(each.key for each in self._bucket.list(f"{_CLAIMS}/{store}"))

    def claimants(self) -> dict[str, datetime]:
        """Each store, with the time of its latest claim."""
        claims = sorted(self._bucket.list(_CLAIMS), key=lambda each: each.written_at)
        return {each.key.split("/")[1]: each.written_at for each in claims}

    def collect(self, older_than: timedelta) -> int:
        """Delete from the bucket what no store claims. Returns its size."""
        bucket, began = self._bucket, datetime.now(UTC)
        bucket.delete(each.key for each in bucket.list(_CONDEMNED) if began - each.written_at > _ABANDONED)
        sizes = {_name(each.key): each.size for each in bucket.list(_FILES) if each.written_at <= began - older_than}
        claims: dict[str, str] = {}
        if not (unclaimed := sizes.keys() - self._claimed(claims)):
            return 0
        mark, text = f"{_CONDEMNED}/{secrets.token_hex(8)}", " ".join(unclaimed).encode()
        bucket.put(mark, [text], len(text))
        unclaimed -= self._claimed(claims)
        if datetime.now(UTC) - began > _COLLECTOR_GIVES_UP:
            unclaimed = set()
        bucket.delete(f"{_FILES}/{name}" for name in unclaimed)
        # After a failure the list stays, since the request to delete may yet arrive.
        bucket.delete([mark])
        return sum(sizes[name] for name in unclaimed)

    def drop_unused(self) -> None:
        """From the cache, what no store on this machine links to."""
        for file in self.cache.glob("[!.]*"):
            with self._locked(file.name), suppress(FileNotFoundError):
                if file.stat().st_nlink == 1:
                    file.unlink()

    def _claimed(self, read: dict[str, str]) -> set[str]:
        """Many stores make the same claim, which is read once and kept in `read`."""
        copies = defaultdict(list)
        for each in self._bucket.list(_CLAIMS):
            copies[_name(each.key)].append(each.key)

        def text(digest: str) -> str:
            return read.get(digest) or next(filter(None, (self._bucket.read(key).text for key in copies[digest])), "")

        read |= side_by_side(text, copies)
        return {name for digest in copies for name in read[digest].split()}

    def _upload(self, name: str, file: Path) -> None:
        if not self._bucket.has(key := f"{_FILES}/{name}"):
            # Of several tasks that begin at once, one uploads.
            with self._locked(name):
                if not self._bucket.has(key):
                    self._bucket.put(key, cancellable(chunks_in(file)), file.stat().st_size)

    def _download(self, name: str) -> Path:
        if not (file := self.cache / name).exists():
            with (draft := self._drafts(name) / "draft").open("wb") as output:
                output.writelines(cancellable(self._bucket.chunks(f"{_FILES}/{name}")))
            sync(draft)
            draft.replace(file)
        return file

    def _locked(self, name: str) -> AbstractContextManager[None]:
        return locked(self._drafts(name))

    def _drafts(self, name: str) -> Path:
        return self.cache / ".drafts" / name.removeprefix("pack-")[:2]


def _name(key: str) -> str:
    return key.rpartition("/")[2]


def _in_mirror(name: str) -> str:
    return f"objects/pack/{name}" if name.startswith("pack-") else f"lfs/objects/{name[:2]}/{name[2:4]}/{name}"
