"""A lock among machines. It only saves wasted work: whatever it covers must be safe if a frozen holder wakes."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from activities.workspace.files import locked, write_atomically
from activities.workspace.jobs import stop_if_cancelled
from domain.errors import BucketUnavailable
from store.bucket import Bucket, Overtaken, Versioned

LAPSE_SECONDS = 30.0
_RENEWALS_A_LAPSE, _POLL_SECONDS = 6, 0.2
_FREE = "free"


@contextmanager
def leased(bucket: Bucket, key: str, folder: Path) -> Iterator[None]:
    """`folder` is this machine's for the purpose. Holding its lock, it takes back at once a lease that it died with."""
    with locked(folder):
        if not (name := folder / "name").exists():
            write_atomically(name, secrets.token_hex(8))
        lease, ended = _Lease(bucket, key, name.read_text()), threading.Event()
        lease.take()
        renewing = threading.Thread(target=lease.hold_until, args=(ended,), name="lease")
        renewing.start()
        try:
            yield
        finally:
            ended.set()
            renewing.join()


class _Lease:
    def __init__(self, bucket: Bucket, key: str, holder: str) -> None:
        self._bucket, self._key, self._holder = bucket, key, holder
        self._seen = Versioned()

    def take(self) -> None:
        """It has lapsed once it has stayed the same for long enough, so no two clocks are compared."""
        since = time.monotonic()
        while True:
            stop_if_cancelled()
            if (now := self._bucket.read(self._key)) != self._seen:
                self._seen, since = now, time.monotonic()
            if now.text.partition(" ")[0] in ("", _FREE, self._holder) or time.monotonic() - since > LAPSE_SECONDS:
                with suppress(Overtaken):
                    return self._write(self._holder)
            time.sleep(_POLL_SECONDS)

    def hold_until(self, ended: threading.Event) -> None:
        while not ended.wait(LAPSE_SECONDS / _RENEWALS_A_LAPSE):
            with suppress(BucketUnavailable):
                self._write(self._holder)
        with suppress(BucketUnavailable):
            self._write(_FREE)

    def _write(self, holder: str) -> None:
        # A version is a hash of the text, so no text is used twice.
        self._seen = self._bucket.replace(self._key, self._seen, f"{holder} {secrets.token_hex(8)}")
