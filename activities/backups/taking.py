"""Takes a backup of an installation that may be running. It changes nothing there, and migrates nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, Table, select

from activities.backups.files import Copier
from domain.errors import Invalid
from domain.keys import task_key
from store import identity, schema
from store.backups import records
from store.backups.progress import Progress
from store.backups.records import ATTACHMENTS, CHECKPOINTS, LEDGER, Deleted, Manifest, TableHead
from store.backups.tables import Source
from store.engines import open_engine
from store.home import Home
from store.settings import Settings


@dataclass(frozen=True)
class _Owners:
    """The rows that may have files, and for each task its checkpoint."""

    tasks: dict[int, str | None]
    objectives: set[str]
    blobs: set[str]

    @staticmethod
    def of(connection: Connection, tables: dict[str, Table]) -> "_Owners":
        task, objective = tables["task"].c, tables.get("objective")
        return _Owners(
            dict(connection.execute(select(task.id, task.checkpoint).where(task.deleted_at.is_(None))).all()),
            set() if objective is None else set(connection.scalars(select(objective.c.id))),
            set(connection.scalars(select(tables["attachment"].c.blob))),
        )


class Backup:
    def __init__(self, settings: Settings) -> None:
        if not (settings.database_url or Home.has_database(settings.home)):
            raise Invalid(f"There is nothing to back up in {settings.home}. Give --home, or set STOKER_DATABASE_URL.")
        self._settings, self._home = settings, Home(settings.home)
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
        absent: set[str] = set()
        yield from self._files(before, absent, progress)
        # A row is deleted before its files are, so whatever still has its row was whole while it was copied.
        with schema.transaction(self._sql, self._sql.begin_read) as connection:
            after = _Owners.of(connection, source.tables)
        kept = sorted(before.tasks.keys() & after.tasks.keys())
        needed = [*(task_key(each) for each in kept if before.tasks[each]), *sorted(after.blobs)]
        self.tasks, self.missing = sum(each > 0 for each in kept), [name for name in needed if name in absent]
        yield from records.write(
            Deleted(
                tasks=sorted(before.tasks.keys() - after.tasks.keys()),
                objectives=sorted(before.objectives - after.objectives),
                blobs=sorted((before.blobs & absent) - after.blobs),
            )
        )

    def _files(self, owners: _Owners, absent: set[str], progress: Progress) -> Iterator[bytes]:
        copier, stores = Copier(self._home.root), [*map(task_key, owners.tasks), *owners.objectives]
        progress.begin("Copying checkpoints and attachments", len(stores) + len(owners.blobs), "{:,}".format)
        # The ledger names commits in the stores.
        for folder in (self._home.root / LEDGER).glob("*"):
            yield from copier.folder(f"{LEDGER}/{folder.name}")
        for name in stores:
            if (self._home.root / CHECKPOINTS / name).exists():
                yield from copier.folder(f"{CHECKPOINTS}/{name}")
            else:
                absent.add(name)
            progress.advance(1)
        for blob in owners.blobs:
            try:
                yield from copier.file(f"{ATTACHMENTS}/{blob}")
            except FileNotFoundError:
                absent.add(blob)
            progress.advance(1)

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
