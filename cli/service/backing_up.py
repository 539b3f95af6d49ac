"""`stoker backup` and `stoker to-postgres`. They work on the home and the database, and not through the API."""

import asyncio
import os
import shlex
from contextlib import closing
from pathlib import Path

from activities.backups.taking import Backup
from cli import presence, transfers
from cli.exits import Failed
from cli.inputs import ask_hidden
from cli.outputs import STANDARD_STREAM, check_target, writing
from cli.sandboxes import size
from cli.service import background
from cli.service.boot import read_settings
from cli.terminal import interactive, out
from cli.wording import counted
from domain.errors import Invalid
from domain.projects import SandboxKind
from domain.workspace import some_of
from store.backups.envelope import seal
from store.backups.move import move_to_postgres
from store.database import Database
from store.home import Home, sync_folder
from store.settings import Settings
from store.tables import Worker

_SHORTEST_PASSPHRASE = 12


def back_up(home: Path | None, target: Path, *, force: bool) -> None:
    check_target(target, "A backup", force=force)
    backup = Backup(read_settings(home=home))
    passphrase = ask_passphrase(new=True)
    with writing(target, 0o600) as file, transfers.bar() as shown:
        written = sum(map(file.write, seal(backup.content(shown), passphrase)))
    if target != STANDARD_STREAM:
        sync_folder(target.parent)
        out(f"Wrote {target} ({size(written)}), with {counted(backup.tasks, 'task')}.")
    if backup.missing:
        raise Failed(
            f"The backup has everything but the files of {some_of(backup.missing)}, which are not where Stoker keeps "
            "them. Check that this ran with the service's home and STOKER_ settings."
        )


def move(home: Path | None) -> None:
    settings = read_settings(home=home)
    with transfers.bar() as shown:
        move_to_postgres(
            settings, shown, lambda: background.end(settings.home), lambda: bool(presence.living(settings.home))
        )
    out("The database has moved to PostgreSQL. Stoker is not running, and its agents work on.")
    start = ["stoker", "up", "--home", str(settings.home)]
    if (sandbox := asyncio.run(_last_sandbox(settings))) is not SandboxKind.DOCKER:
        start += ["--sandbox", sandbox]
    out(f"Start it with STOKER_DATABASE_URL set, as it is now: {shlex.join(start)}")


async def _last_sandbox(settings: Settings) -> SandboxKind:
    with closing(Database(settings, home := Home(settings.home))) as database:
        worker = await database.read(lambda tx: tx.get(Worker, home.worker))
    return worker.sandbox if worker and worker.check_ins else settings.sandbox


def ask_passphrase(*, new: bool) -> str:
    passphrase = os.environ.get("STOKER_BACKUP_PASSPHRASE", "")
    if not passphrase and interactive():
        question = "A passphrase, without which nobody can restore it (hidden)" if new else "Its passphrase (hidden)"
        passphrase = ask_hidden(question, twice=new)
    if not passphrase:
        raise Invalid(
            "A backup holds the key to every secret, so it is encrypted. Set STOKER_BACKUP_PASSPHRASE to "
            + ("a passphrase that you keep off this machine." if new else "the one that it was taken with.")
        )
    if new and len(passphrase) < _SHORTEST_PASSPHRASE:
        raise Invalid(f"The passphrase is too short. Give one of {_SHORTEST_PASSPHRASE} characters or more.")
    return passphrase
