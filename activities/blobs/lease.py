"""A lock among machines. Whatever it covers must be safe if a frozen holder wakes.

Each machine that wants it writes a key of its own, and holds it if a listing then shows no other. A conditional write
would be shorter, but some servers let several that arrive together succeed, as SeaweedFS does before 4.18.
"""

import random
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from activities.workspace.files import locked, write_atomically
from activities.workspace.jobs import stop_if_cancelled
from domain.errors import BucketUnavailable
from store.bucket import Bucket, Listed

LAPSE_SECONDS = 30.0
_RENEWALS_A_LAPSE, _POLL_SECONDS = 6, 0.2


@contextmanager
def leased(bucket: Bucket, prefix: str, folder: Path) -> Iterator[None]:
    """`folder` is this machine's for the purpose. Holding its lock, it takes back at once a lease that it died with."""
    with locked(folder):
        if not (name := folder / "name").exists():
            write_atomically(name, secrets.token_hex(8))
        lease, ended = _Lease(bucket, prefix, name.read_text()), threading.Event()
        lease.take()
        renewing = threading.Thread(target=lease.hold_until, args=(ended,), name="lease")
        renewing.start()
        try:
            yield
        finally:
            ended.set()
            renewing.join()


class _Lease:
    def __init__(self, bucket: Bucket, prefix: str, holder: str) -> None:
        self._bucket, self._prefix, self._key = bucket, prefix, f"{prefix}/{holder}"
        self._first_seen: dict[Listed, float] = {}

    def take(self) -> None:
        while True:
            self._write()
            if not self._has_rival():
                return
            self._bucket.delete([self._key])
            _pause()
            while self._has_rival():
                _pause()

    def hold_until(self, ended: threading.Event) -> None:
        while not ended.wait(LAPSE_SECONDS / _RENEWALS_A_LAPSE):
            with suppress(BucketUnavailable):
                self._write()
        with suppress(BucketUnavailable):
            self._bucket.delete([self._key])

    def _has_rival(self) -> bool:
        """A key has lapsed once it has stayed the same for long enough, so no two clocks are compared."""
        rivals, now = [each for each in self._bucket.list(self._prefix) if each.key != self._key], time.monotonic()
        self._first_seen = {each: self._first_seen.get(each, now) for each in rivals}
        lapsed = [each.key for each, since in self._first_seen.items() if now - since > LAPSE_SECONDS]
        self._bucket.delete(lapsed)
        return len(lapsed) < len(rivals)

    def _write(self) -> None:
        # A version is a hash of the text, so no text is used twice.
        text = secrets.token_hex(8).encode()
        self._bucket.put(self._key, [text], len(text))


def _pause() -> None:
    """Of a random length, so that two who met do not meet again."""
    time.sleep(random.uniform(0, 2 * _POLL_SECONDS))
    stop_if_cancelled()
