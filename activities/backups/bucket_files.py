"""Copies the files of an installation that keeps them in a bucket. The home's caches are neither trusted nor filled."""

import asyncio
import fcntl
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from activities.backups.files import Copier
from activities.blobs.transfers import side_by_side
from activities.workspace.files import discard
from activities.workspace.jobs import in_thread
from activities.workspace.ledger import LANDINGS
from activities.workspace.workspaces import Workspaces
from store import attachment_files
from store.backups import records
from store.backups.records import ATTACHMENTS, File, Folder
from store.bucket import Absent, Bucket
from store.home import Home

_PRIVATE = 0o600


class BucketCopier(Copier):
    """Its root is a scratch folder, with a few stores at a time and the packs that stores share."""

    def __init__(self, root: Path, bucket: Bucket) -> None:
        super().__init__(root)
        self._bucket, self._fetching = bucket, Workspaces(root / "git", bucket=bucket)

    def ledger(self) -> Iterator[bytes]:
        for page in self._bucket.list(LANDINGS):
            yield from records.write(Folder(path=f"git/{page.key.rpartition('/')[0]}"))
            yield from records.write(File(path=f"git/{page.key}", mode=_PRIVATE), self._bucket.chunks(page.key))

    @contextmanager
    def at_hand(self, stores: Sequence[str]) -> Iterator[None]:
        asyncio.run(in_thread(lambda: side_by_side(lambda name: self._fetching.store(name).refresh(), stores)))
        yield
        for name in stores:
            discard(self._fetching.store(name).folder)

    def attachment(self, blob: str) -> Iterator[bytes]:
        chunks = self._bucket.chunks(f"{attachment_files.ATTACHMENTS}/{blob}")
        try:
            first = next(chunks, b"")
        except Absent:
            raise FileNotFoundError from None
        yield from records.write(File(path=f"{ATTACHMENTS}/{blob}", mode=_PRIVATE), chain([first], chunks))


@contextmanager
def from_bucket(home: Home, bucket: Bucket) -> Iterator[Copier]:
    folder = Path(tempfile.mkdtemp(dir=home.transfers))
    # The service clears away a folder there once nobody holds its lock.
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield BucketCopier(folder, bucket)
    finally:
        discard(folder)
        os.close(descriptor)
