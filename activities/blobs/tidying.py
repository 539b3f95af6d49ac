"""Bounds the home's caches of the bucket, and deletes from the bucket what nothing names."""

import asyncio
import itertools
import time
from collections.abc import Set
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import structlog

from activities.blobs.history import History
from activities.blobs.moving import is_cache
from activities.blobs.replica import STORES, Replica
from activities.workspace.files import DOOMED, discard, locked
from activities.workspace.jobs import in_thread
from activities.workspace.meter import Meter
from domain.errors import Unavailable
from domain.limits import MIB
from store import attachments, storage
from store.attachment_files import ATTACHMENTS
from store.bucket import Bucket
from store.database import Database
from store.home import Home

# Whoever asked for a file may still be reading it.
IN_USE_SECONDS = 3600
# A blob goes up before the row that names it is written.
SETTLED = timedelta(days=1)
_ROUND_SECONDS, _ROUNDS_A_DAY = 600, 144

log = structlog.get_logger()


async def keep_tidy(database: Database, bucket: Bucket) -> None:
    for round_ in itertools.count(1):
        await asyncio.sleep(_ROUND_SECONDS)
        try:
            await trim_caches(database, bucket, database.settings.blob_cache_mb * MIB)
            if round_ % _ROUNDS_A_DAY == 1:
                await collect(database, bucket, thorough=False)
        except Unavailable as error:
            log.warning("the blobs are not tidied", cause=str(error))


async def trim_caches(database: Database, bucket: Bucket, limit: int) -> int:
    """Drops what was erased elsewhere, and then the least recently used, down to `limit` bytes. Returns the bytes."""
    stores, blobs = await database.read(lambda tx: (storage.owners(tx), attachments.all_in_use(tx)))
    if not is_cache(database.home):
        return 0
    return await in_thread(lambda: _Cache(database.home, bucket, stores | blobs).trim(limit))


async def collect(database: Database, bucket: Bucket, *, thorough: bool) -> int:
    """Checkpoints with no task go only if `thorough`, when a person asks: the database may be a backup."""
    history, cutoff = History(bucket, database.home.git), datetime.now(UTC) - SETTLED
    stores, blobs = await database.read(lambda tx: (storage.owners(tx), attachments.all_in_use(tx)))

    def delete() -> int:
        old = (each for each in bucket.list(ATTACHMENTS) if each.written_at <= cutoff)
        unused = [each for each in old if each.key.rpartition("/")[2] not in blobs]
        if thorough:
            parts = [each for each in bucket.list(STORES) if each.key.split("/")[1] not in stores]
            written = [*history.claimants().items(), *((each.key.split("/")[1], each.written_at) for each in parts)]
            strays = {name for name, _ in written} - stores - {name for name, at in written if at > cutoff}
            unused += (each for each in parts if each.key.split("/")[1] in strays)
        bucket.delete(each.key for each in unused)
        for name in strays if thorough else ():
            history.release(name)
        return sum(each.size for each in unused) + history.collect(timedelta() if thorough else SETTLED)

    return await in_thread(delete)


class _Cache:
    def __init__(self, home: Home, bucket: Bucket, named: Set[str]) -> None:
        self._home, self._bucket, self._named = home, bucket, named
        self._history = History(bucket, home.git)

    def trim(self, limit: int) -> int:
        home, meter = self._home, Meter()
        paths = [*(home.git / STORES).glob("[!.]*"), *home.blobs.glob("att_*")]
        # What a mirror or a sandbox's task holds on to is not the cache's to free.
        meter.measure(home.git / "mirrors", *(path for path in paths if self._has_sandbox(path)))
        total = freed = 0
        for path in sorted(paths, key=_used_at, reverse=True):
            total += (size := meter.measure(path))
            if (total > limit or path.name not in self._named) and self._drop(path):
                total, freed = total - size, freed + size
        for leftover in (home.git / STORES).glob(f"{DOOMED}*"):
            discard(leftover)
        self._history.drop_unused()
        return freed

    def _drop(self, path: Path) -> bool:
        """Never the only copy of what SQL names."""
        named = path.name in self._named
        if path.parent == self._home.blobs:
            if dropped := _is_idle(path) and (not named or self._bucket.has(f"{ATTACHMENTS}/{path.name}")):
                path.unlink(missing_ok=True)
            return dropped
        replica = Replica(self._bucket, self._history, path)
        if self._has_sandbox(path) or not replica.held() or (named and not _is_idle(path)):
            return False
        with locked(path):
            in_bucket = replica.listed()
            if dropped := _is_idle(path) if in_bucket else not named:
                discard(doomed := path.with_name(f"{DOOMED}{path.name}"))
                path.rename(doomed)
        return dropped

    def _has_sandbox(self, path: Path) -> bool:
        return (self._home.sandboxes / path.name).exists()


def _used_at(path: Path) -> float:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime
    return time.time()


def _is_idle(path: Path) -> bool:
    return time.time() - _used_at(path) >= IN_USE_SECONDS
