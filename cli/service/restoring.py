"""`stoker restore`."""

import asyncio
import shlex
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING

from activities.backups.original import end_agents
from activities.backups.restoring import Restore, require_empty_home
from activities.blobs.moving import check_bucket, join_bucket
from cli import presence, transfers
from cli.outputs import STANDARD_STREAM
from cli.service.backing_up import ask_passphrase
from cli.service.boot import read_settings
from cli.terminal import Styled, out, say
from domain.errors import Unavailable
from domain.workspace import some_of
from store.backups.envelope import Envelope
from store.backups.records import Manifest
from store.backups.settling import Settled
from store.bucket import open_bucket
from store.database import Database
from store.home import Home
from store.settings import Settings

if TYPE_CHECKING:
    from temporalio.client import Client


def restore(home: Path | None, source: Path, *, retire_original: bool) -> None:
    settings = read_settings(home=home)
    require_empty_home(settings.home)
    with nullcontext(sys.stdin.buffer) if source == STANDARD_STREAM else source.open("rb") as file:
        restoring = Restore(settings, Envelope(file).open(ask_passphrase(new=False)))
        original = restoring.manifest.installation
        if settings.temporal_address:
            _require_namespace(settings, original if retire_original else None)
        if bucket := open_bucket(settings):
            check_bucket(bucket, restoring.installation)
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with presence.one_at_a_time(settings.home), transfers.bar() as shown:
            shown.begin("Restoring", source.stat().st_size if file.seekable() and source != STANDARD_STREAM else None)
            settled = restoring.run(
                _follower(file, shown), lambda: _retire(settings, original) if retire_original else None
            )
            if bucket:
                shown.begin("Uploading to the bucket")
                asyncio.run(_upload(settings))
    _report(settings, restoring.manifest, settled, retire_original)


def _follower(file: IO[bytes], shown: transfers.Bar) -> Callable[[], None]:
    return (lambda: shown.advance(file.tell() - shown.done)) if file.seekable() else lambda: None


async def _upload(settings: Settings) -> None:
    """Until it is done, only this home has the files."""
    try:
        with closing(Database(settings, Home(settings.home))) as database:
            await join_bucket(database)
    except Unavailable as error:
        raise Unavailable(f"{error} The restore is whole, and a start on {settings.home} uploads the rest.") from None


def _require_namespace(settings: Settings, original: str | None) -> None:
    from worker.temporal_namespace import require_vacant

    _in_temporal(settings, lambda client: require_vacant(client, original))


def _retire(settings: Settings, original: str) -> None:
    if settings.temporal_address:
        from worker.temporal_namespace import clear

        _in_temporal(settings, lambda client: clear(client, original))
    if not asyncio.run(end_agents(settings, original)):
        say(Styled("Docker cannot be reached, so no container of the original was looked for.", "yellow"))


def _in_temporal(settings: Settings, work: "Callable[[Client], Awaitable[None]]") -> None:
    from temporalio.service import RPCError

    from worker.temporal_client import connect

    async def run() -> None:
        await work(await connect(settings, None))

    try:
        asyncio.run(run())
    except RPCError as error:
        raise Unavailable(f"Temporal answered: {error.message.rstrip('.')}. Check STOKER_TEMPORAL_NAMESPACE.") from None


def _report(settings: Settings, manifest: Manifest, settled: Settled, retired: bool) -> None:
    out(f"Restored the backup of {manifest.taken_at:%Y-%m-%d %H:%M} UTC into {settings.home}.")
    for keys, what in (
        (settled.held, "In progress then, and held until you start them again"),
        (settled.overdue, "With a follow-up that has fallen due since, and so with their queue on hold"),
        (settled.landings, "Being landed then, and to be landed again if that did not finish"),
    ):
        if keys:
            out(f"{what}: {some_of(keys)}.")
    fate = "is retired" if retired else "is left alone, and may still be at the same tasks"
    out(f"This is a new installation. The original, {manifest.installation}, {fate}.")
    out("Everything is paused, so that nothing is done twice. To go on:")
    out(f"  stoker up --detach --home {shlex.quote(str(settings.home))}")
    out(f"  stoker --home {shlex.quote(str(settings.home))} resume --all")
