"""The folder that holds what an installation keeps on one machine."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from domain.errors import Unavailable
from domain.workers import FIRST


class Home:
    DATABASE, RESTORING = "stoker.db", "restoring"

    def __init__(self, root: Path) -> None:
        self.root = root
        self.database = root / self.DATABASE
        # It is there while a restore fills the home.
        self.restoring = root / self.RESTORING
        self.token = root / "token"
        self.url = root / "url"
        self.blobs = root / "blobs"
        self.git = root / "git"
        self.sandboxes = root / "sandboxes"
        # Packages on their way in or out.
        self.transfers = root / "transfers"
        self.doorbells = root / "doorbells"
        self.demo_repository = root / "demo" / "till"
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The home may be a folder that others can enter.
        for folder in (self.blobs, self.git, self.sandboxes, self.transfers, self.doorbells):
            folder.mkdir(mode=0o700, exist_ok=True)

    @classmethod
    def has_database(cls, root: Path) -> bool:
        """A start that failed may have left an empty file."""
        return (root / cls.DATABASE).exists() and (root / cls.DATABASE).stat().st_size > 0

    @cached_property
    def installation(self) -> str:
        return self._identity("installation", lambda: secrets.token_hex(4))

    @cached_property
    def key(self) -> bytes:
        return bytes.fromhex(self._identity("secret.key", lambda: secrets.token_hex(32)))

    @cached_property
    def worker(self) -> str:
        """Only a home that has joined an installation has the file."""
        path = self.root / "worker"
        return path.read_text().strip() if path.exists() else FIRST

    def create_database(self) -> None:
        """Once it exists, a missing id or key is never replaced by a new one."""
        if not self.database.exists():
            _ = self.installation, self.key
            self.database.touch(mode=0o600)

    def belong_to(self, installation: str) -> None:
        if not (self.root / "installation").exists() and not self.database.exists():
            create_once(self.root / "worker", secrets.token_hex(4))
        self.installation = self._identity("installation", lambda: installation)
        if self.installation != installation:
            raise Unavailable(f"{self.root} belongs to another installation than the database. Name a new home.")

    def _identity(self, name: str, make: Callable[[], str]) -> str:
        path = self.root / name
        if not path.exists() and not self.database.exists():
            create_once(path, make())
        if not path.exists() or not (text := path.read_text().strip()):
            raise Unavailable(f"{path} is missing or empty, and the database is of no use without it. Restore it.")
        return text


def create_once(path: Path, text: str) -> None:
    """Write a private file whole and durably. Of several processes that try, the first one wins."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
