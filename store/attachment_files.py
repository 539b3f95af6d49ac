"""An attachment's bytes: in the home, and in the bucket if there is one. Every call blocks."""

import os
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from domain.errors import BucketUnavailable
from store.bucket import chunks_in
from store.database import Database

ATTACHMENTS = "attachments"


def send(database: Database, blob: str, file: Path) -> None:
    """Call before any row names it."""
    if database.bucket:
        database.bucket.put(f"{ATTACHMENTS}/{blob}", chunks_in(file), file.stat().st_size)


def fetch(database: Database, blob: str) -> Path:
    path = database.home.blobs / blob
    if not database.bucket:
        return path
    try:
        # This keeps it in the cache.
        os.utime(path)
    except FileNotFoundError:
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
            draft.writelines(database.bucket.chunks(f"{ATTACHMENTS}/{blob}"))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path


def delete(database: Database, blobs: Collection[str]) -> None:
    """Call once no row names them. The tidying takes what a crash or an outage leaves."""
    for blob in blobs:
        (database.home.blobs / blob).unlink(missing_ok=True)
    if database.bucket:
        with suppress(BucketUnavailable):
            database.bucket.delete(f"{ATTACHMENTS}/{blob}" for blob in blobs)
