"""Takes a backup of an installation that may be running. It changes nothing there, and migrates nothing."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, Table, select

from activities.backups.bucket_files import from_bucket
from activities.backups.files import Copier
from activities.blobs.moving import is_cache
from domain.errors import Invalid
from domain.keys import number_in, task_key
from store import identity, schema
from store.backups import records
from store.backups.progress import Progress
from store.backups.records import Deleted, Manifest, TableHead
from store.backups.tables import Source
from store.bucket import open_bucket
from store.engines import open_engine
from store.home import Home
from store.settings import Settings

_STORES_AT_ONCE = 32


@dataclass(frozen=True)
class _Owners:
    """What the rows say may have files."""

    # Of tasks and objectives, each task's with its checkpoint.
    stores: dict[str, str | None]
    blobs: set[str]

    @staticmethod
    def of(connection: Connection, tables: dict[str, Table]) -> "_Owners":
        task, objective = tables["task"].c, tables.get("objective")
        tasks = select(task.id, task.checkpoint).where(task.deleted_at.is_(None)).execution_options(yield_per=1000)
        stores = {task_key(number): checkpoint for number, checkpoint in connection.execute(tasks)}
        stores |= {} if objective is None else dict.fromkeys(connection.scalars(select(objective.c.id)))
        return _Owners(stores, set(connection.scalars(select(tables["attachment"].c.blob))))


class Backup:
    def __init__(self, settings: Settings) -> None:
        if not (settings.database_url or Home.has_database(settings.home)):
            raise Invalid(f"There is nothing to back up in {settings.home}. Give --home, or set STOKER_DATABASE_URL.")
        self._settings, self._home = settings, Home(settings.home)
        self._bucket = open_bucket(settings)
        if not self._bucket and is_cache(self._home):
            raise Invalid(f"{settings.home} keeps its files in a bucket. Set the service's STOKER_BLOB_ settings.")
        self._sql = open_engine(settings, self._home)
        with schema.transaction(self._sql, self._sql.begin_read) as connection:
            self._manifest(connection)
        # Known once the content has been read to its end.
        self.tasks = 0
        # What the rows name, but the installation itself has lost.
        self.missing: list[str] = []

    def content(self, progress: Progress) -> Iterator[bytes]:
        """The rows come first, since a file is in place before any row names it."""
        with schema.transaction(self._sql, self._sql.begin_read) as connection:
            yield from records.write(self._manifest(connection))
            source = Source(connection)
            before = _Owners.of(connection, source.tables)
            progress.begin("Copying rows", source.count(), "{:,}".format)
            for each in source.contents(progress.advance):
                head = TableHead(name=each.name, columns=each.columns, last_id=each.last_id)
                yield from records.write(head, records.pack(each.rows))
        home, absent = self._home, set[str]()
        with from_bucket(home, self._bucket) if self._bucket else nullcontext(Copier(home.root)) as copier:
            yield from _files(copier, before, absent, progress)
        # A row is deleted before its files are, so whatever still has its row was whole while it was copied.
        with schema.transaction(self._sql, self._sql.begin_read) as connection:
            after = _Owners.of(connection, source.tables)
        self.tasks = sum((number_in(name) or 0) > 0 for name in before.stores if name in after.stores)
        self.missing = sorted(name for name in absent if name in after.stores or name in after.blobs)
        gone = [name for name in before.stores if name not in after.stores]
        yield from records.write(
            Deleted(
                tasks=[number for name in gone if (number := number_in(name))],
                objectives=[name for name in gone if not number_in(name)],
                blobs=sorted((before.blobs & absent) - after.blobs),
            )
        )

    def _manifest(self, connection: Connection) -> Manifest:
        if (revision := schema.revision_of(connection, self._sql)) is None:
            raise Invalid(f"There is nothing to back up in {self._sql.name}. Check STOKER_DATABASE_URL and --home.")
        return Manifest(
            revision=revision,
            taken_at=datetime.now(UTC),
            installation=identity.installation_in(connection) or self._home.installation,
            key=identity.key_of(connection, self._settings, self._home).hex(),
            token=self._home.token.read_text() if self._home.token.exists() else None,
        )


def _files(copier: Copier, owners: _Owners, absent: set[str], progress: Progress) -> Iterator[bytes]:
    stores = list(owners.stores)
    progress.begin("Copying checkpoints and attachments", len(stores) + len(owners.blobs), "{:,}".format)
    # The ledger names commits in the stores.
    yield from copier.ledger()
    for first in range(0, len(stores), _STORES_AT_ONCE):
        with copier.at_hand(batch := stores[first : first + _STORES_AT_ONCE]):
            for name in batch:
                yield from copier.store(name)
                if (checkpoint := owners.stores[name]) and not copier.has(name, checkpoint):
                    absent.add(name)
        progress.advance(len(batch))
    for blob in owners.blobs:
        try:
            yield from copier.attachment(blob)
        except FileNotFoundError:
            absent.add(blob)
        progress.advance(1)
