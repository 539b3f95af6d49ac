"""Moves a home's SQLite database to PostgreSQL. At no moment could both be started."""

from collections.abc import Callable

from sqlalchemy import Connection, text

from domain.errors import Conflict, Invalid
from store import identity, schema
from store.backups.progress import Progress
from store.backups.tables import Source, Target, require_empty
from store.engines import open_engine
from store.engines.sqlite import Sqlite
from store.home import Home
from store.settings import Settings


def move_to_postgres(
    settings: Settings, progress: Progress, stop: Callable[[], object], is_running: Callable[[], bool]
) -> None:
    """Whatever can be refused is refused before `stop` is called. Repeating it finishes one that was cut short."""
    if not settings.database_url:
        raise Invalid("Set STOKER_DATABASE_URL to the empty PostgreSQL database that is to take over.")
    if not Home.has_database(settings.home):
        raise Invalid(f"There is no SQLite database in {settings.home}. Name its home with --home.")
    home = Home(settings.home)
    old, new = Sqlite(home), open_engine(settings, home)
    with schema.transaction(old, old.begin_read) as sqlite:
        marked = schema.stored_revision(sqlite) or ""
        if marked == schema.MOVED:
            raise Conflict(f"{old.name} has been moved to PostgreSQL already, and is out of date.")
        revision = schema.require_known(marked.removeprefix(schema.MOVING), old)
        identity.key_of(sqlite, settings, home)
    with schema.transaction(new, new.begin_upkeep) as postgres:
        if not (marked != revision and identity.installation_in(postgres) == home.installation):
            require_empty(postgres, new)
            # This also finds out whether the user may create tables.
            target = Target(postgres, revision)
            stop()
            with schema.transaction(old, old.begin_upkeep) as sqlite:
                # A process that starts from now on waits for this transaction, and then finds the mark.
                if is_running() or schema.stored_revision(sqlite) != marked:
                    raise Conflict("Stoker was started again meanwhile. Stop whatever starts it, and run this again.")
                source = Source(sqlite)
                progress.begin("Copying rows", source.count(), "{:,}".format)
                for contents in source.contents(progress.advance):
                    target.fill(contents)
                target.finish()
                identity.join(postgres, settings, home)
                _mark(sqlite, schema.MOVING + revision)
    with schema.transaction(old, old.begin_upkeep) as sqlite:
        _mark(sqlite, schema.MOVED)


def _mark(connection: Connection, mark: str) -> None:
    """In place of the revision, so that an older Stoker refuses the file too."""
    connection.execute(text(f"UPDATE {schema.VERSION_TABLE} SET version_num = :mark"), {"mark": mark})
