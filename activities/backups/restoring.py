"""Fills an empty home and database from a backup, as a new installation.

The home has a mark from before the first file until after the rows are committed. No service starts on it meanwhile.
"""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sqlalchemy import Connection, delete

from activities.backups.files import place
from activities.workspace import files
from domain.errors import Conflict, Invalid
from store import identity, revisions, schema
from store.backups import records
from store.backups.records import Deleted, File, Folder, Link, Manifest, TableHead
from store.backups.settling import Settled, settle
from store.backups.tables import Contents, Target, require_empty
from store.engines import SqlEngine, open_engine
from store.home import Home, create_once, sync_folder
from store.settings import Settings
from store.tables import Installation
from store.transaction import Tx

_FILLED = ("installation", "secret.key", "token", "stoker.db", "stoker.db-wal", "stoker.db-shm", "blobs", "git")
_OF_A_SERVICE = ("sandboxes", "temporal")


def require_empty_home(root: Path) -> None:
    if (root / Home.RESTORING).exists():
        return
    for path in (root / name for name in (*_FILLED, *_OF_A_SERVICE)):
        if any(path.iterdir()) if path.is_dir() else path.exists():
            raise Conflict(f"{root} is in use: it has {path.name}. A restore needs a new home: name one with --home.")


class Restore:
    def __init__(self, settings: Settings, stream: IO[bytes]) -> None:
        self._settings, self._records = settings, records.read(stream)
        manifest, _ = next(self._records, (None, None))
        if not isinstance(manifest, Manifest):
            raise records.malformed("it has no manifest")
        if manifest.revision not in revisions.KNOWN:
            raise Invalid("A newer Stoker took the backup. Upgrade Stoker to restore it.")
        if (given := identity.given_key(settings)) and given.hex() != manifest.key:
            raise Invalid("STOKER_SECRET_KEY is not the key of the backup's secrets. Unset it: the backup has the key.")
        self.manifest = manifest
        # With the original's id it would take that one's containers and task queues for its own.
        self.installation = secrets.token_hex(4)

    def run(self, advance: Callable[[], None], before_commit: Callable[[], None]) -> Settled:
        """The caller keeps other restores out of the home."""
        require_empty_home(self._settings.home)
        home = Home(self._settings.home)
        with self._marked(home) as sql, schema.transaction(sql, sql.begin_upkeep) as connection:
            require_empty(connection, sql)
            deleted = self._fill(home, Target(connection, self.manifest.revision), advance)
            settled = self._settle(connection, home, deleted)
            before_commit()
            # One call, in place of one for each of perhaps a million files.
            os.sync()
        return settled

    @contextmanager
    def _marked(self, home: Home) -> Iterator[SqlEngine]:
        if home.restoring.exists():
            self._undo(home)
        if self._settings.database_url:
            with self._postgres(home) as (connection, sql):
                require_empty(connection, sql)
        create_once(home.restoring, self.installation)
        try:
            create_once(home.root / "installation", self.installation)
            if not self._settings.secret_key:
                create_once(home.root / "secret.key", self.manifest.key)
            if self.manifest.token:
                create_once(home.token, self.manifest.token)
            sql = open_engine(self._settings, home)
            try:
                yield sql
            finally:
                sql.engine.dispose()
        except BaseException:
            self._undo(home)
            raise
        _unmark(home)

    @contextmanager
    def _postgres(self, home: Home) -> Iterator[tuple[Connection, SqlEngine]]:
        """As a writer, it waits for a commit that is under way."""
        sql = open_engine(self._settings, home)
        with schema.transaction(sql, sql.begin_upkeep) as connection:
            yield connection, sql
        sql.engine.dispose()

    def _undo(self, home: Home) -> None:
        """Of a restore that did not end. If PostgreSQL has committed its rows, it is whole, and stays."""
        if self._settings.database_url:
            with self._postgres(home) as (connection, _):
                committed = identity.installation_in(connection) == home.restoring.read_text()
            if committed:
                _unmark(home)
                raise Conflict(f"An earlier restore into {home.root} had done all its work. Start Stoker on it.")
        for path in (home.root / name for name in _FILLED):
            if path.is_dir():
                for inner in path.iterdir():
                    files.delete(inner)
            else:
                path.unlink(missing_ok=True)
        _unmark(home)

    def _fill(self, home: Home, target: Target, advance: Callable[[], None]) -> Deleted:
        for record, content in self._records:
            frames = _watched(content, advance)
            match record:
                case TableHead():
                    target.fill(Contents(record.name, record.columns, record.last_id, records.unpack(frames)))
                case Folder() | File() | Link():
                    place(home.root, record, frames)
                case Deleted() if next(self._records, None) is None:
                    target.finish()
                    return record
                case _:
                    break
        raise records.malformed("its records are out of order")

    def _settle(self, connection: Connection, home: Home, deleted: Deleted) -> Settled:
        connection.execute(delete(Installation))
        with Tx(connection, self._settings, identity.join(connection, self._settings, home)) as tx:
            settled = settle(tx, self.manifest, deleted)
            # This leaves the connection's own transaction open.
            tx.commit()
        return settled


def _watched(frames: Iterator[bytes], advance: Callable[[], None]) -> Iterator[bytes]:
    for frame in frames:
        advance()
        yield frame


def _unmark(home: Home) -> None:
    home.restoring.unlink()
    sync_folder(home.root)
