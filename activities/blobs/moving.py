"""Moves a home's blobs into the bucket when it is first given one."""

import secrets
from contextlib import suppress
from pathlib import Path

import structlog

from activities.blobs.transfers import side_by_side
from activities.workspace.files import write_atomically
from activities.workspace.jobs import in_thread
from activities.workspace.ledger import LANDINGS
from activities.workspace.workspaces import Workspaces
from domain.errors import Invalid
from store import attachment_files, attachments, storage
from store.bucket import Bucket, Overtaken, Versioned
from store.database import Database
from store.home import Home

_OWNER, _PROBES = "installation", "probes"

log = structlog.get_logger()


async def join_bucket(database: Database) -> None:
    """At every start. An upload that was cut short goes on from there."""
    home, bucket = database.home, database.bucket
    if bucket is None:
        # What is made from now on is in the home alone.
        _mark(home).unlink(missing_ok=True)
        return
    owner = await in_thread(lambda: _own(bucket, home.installation))
    if is_cache(home) and _mark(home).read_text() == owner:
        return
    _mark(home).unlink(missing_ok=True)
    stores, blobs = await database.read(lambda tx: (storage.owners(tx), attachments.all_in_use(tx)))
    await in_thread(lambda: _upload(database, bucket, stores, blobs))
    write_atomically(_mark(home), owner)


def is_cache(home: Home) -> bool:
    """Whether all that the home holds has gone up."""
    return _mark(home).exists()


def check_bucket(bucket: Bucket, installation: str | None) -> None:
    """Tries each kind of request that Stoker makes."""
    probe = f"{_PROBES}/{secrets.token_hex(8)}"
    next(bucket.list(_PROBES), None)
    _require_ours(bucket, installation)
    first = bucket.replace(probe, Versioned(), "first")
    try:
        bucket.replace(probe, first, "second")
        for stale in (Versioned(), first):
            with suppress(Overtaken):
                bucket.replace(probe, stale, "stale")
                raise Invalid(f"The server of {bucket.url} ignores conditions on writes. Use one that honours them.")
    finally:
        bucket.delete([probe])


def _require_ours(bucket: Bucket, installation: str | None) -> str:
    owner = bucket.read(_OWNER).text
    if installation and owner and owner.partition(" ")[0] != installation:
        raise Invalid(f"{bucket.url} holds another installation's blobs. Give STOKER_BLOB_URL a prefix of its own.")
    return owner


def _own(bucket: Bucket, installation: str) -> str:
    """Returns a text that no other bucket has, nor this one if it is emptied."""
    check_bucket(bucket, installation)
    with suppress(Overtaken):
        bucket.replace(_OWNER, Versioned(), f"{installation} {secrets.token_hex(8)}")
    return _require_ours(bucket, installation)


def _upload(database: Database, bucket: Bucket, stores: set[str], blobs: set[str]) -> None:
    home, workspaces = database.home, Workspaces(database.home.git, bucket=bucket)
    stores = {name for name in stores if workspaces.store(name).folder.exists()}
    blobs = {blob for blob in blobs if (home.blobs / blob).exists()}
    if stores or blobs:
        log.warning("uploading the home's blobs before the start", tasks=len(stores), attachments=len(blobs))

    def upload_store(name: str) -> None:
        with workspaces.store(name).writing():
            pass

    def upload_page(page: Path) -> None:
        # One that is there already is the newer.
        with suppress(Overtaken):
            bucket.replace(str(page.relative_to(home.git)), Versioned(), page.read_text())

    side_by_side(upload_page, home.git.glob(f"{LANDINGS}/*/[!.]*"))
    side_by_side(upload_store, stores)
    if blobs:
        blobs -= {each.key.rpartition("/")[2] for each in bucket.list(attachment_files.ATTACHMENTS)}
    side_by_side(lambda blob: attachment_files.send(database, blob, home.blobs / blob), blobs)


def _mark(home: Home) -> Path:
    return home.root / "bucket"
