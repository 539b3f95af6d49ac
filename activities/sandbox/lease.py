"""The files by which a sandbox's wrapper freezes it once its worker has gone unheard. `wrapper.sh` reads them."""

import time
from contextlib import suppress
from pathlib import Path

from activities.sandbox.base import Places, Sandbox
from activities.sandbox.journal import publish

_LEASE = "lease"


def grant(sandbox: Sandbox, lapses_at: int) -> None:
    # With no folder, nothing can be launched.
    with suppress(FileNotFoundError):
        publish(sandbox.inbox / f"{_LEASE}.freeze", sandbox.freeze_others.encode())
        renew(sandbox.folder, lapses_at)


def renew(folder: Path, lapses_at: int) -> None:
    publish(Path(Places.under(folder).inbox, _LEASE), b"%d\n" % lapses_at)


def withdraw(sandbox: Sandbox) -> None:
    (sandbox.inbox / _LEASE).unlink(missing_ok=True)


def holders(sandboxes: Path) -> list[Path]:
    return [path.parents[1] for path in sandboxes.glob(f"*/in/{_LEASE}")]


def may_be_frozen(folder: Path) -> bool:
    """On a full disk the wrapper can leave no mark."""
    places = Places.under(folder)
    lapses_at = Path(places.inbox, _LEASE).read_bytes().strip()
    has_lapsed = not lapses_at.isdigit() or int(lapses_at) <= time.time()
    return has_lapsed or Path(places.outbox, f"{_LEASE}.lapsed").exists()
