"""Where the service is, and which token may be sent there."""

import json
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from cli import presence
from domain.errors import Invalid, Unauthenticated, Unavailable
from domain.network import is_loopback

BRIEF_PATIENCE, LONG_PATIENCE = 5, 60


class Down(Unavailable):
    """The service does not answer. `patience` is how many seconds it is worth waiting for."""

    def __init__(self, message: str, patience: float) -> None:
        super().__init__(message)
        self.patience = patience


class Address(NamedTuple):
    url: str
    token: str


class Connection(NamedTuple):
    """Another Stoker, to which `stoker connect` has signed the command in."""

    url: str
    token: str
    # Of a token that was made for this, and so is revoked with it.
    token_id: str | None

    @staticmethod
    def file(home: Path) -> Path:
        return home / "connection.json"

    @classmethod
    def of(cls, home: Path) -> "Connection | None":
        try:
            return cls(**json.loads(cls.file(home).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, TypeError):
            raise Invalid(f"{cls.file(home)} is damaged. Delete it, and run `stoker connect` again.") from None


class Locator:
    """Asked anew for each attempt, because a restart may change the port."""

    def __init__(self, home: Path, url: str = "", token: str = "") -> None:
        self.home = home
        self.url = url and checked_url(url, "STOKER_URL")
        self._token = token

    @classmethod
    def from_environment(cls, home: Path | None = None) -> "Locator":
        url, token = (os.environ.get(name, "").strip() for name in ("STOKER_URL", "STOKER_TOKEN"))
        home = presence.find_home(home)
        connection = None if token else Connection.of(home)
        if connection and (not url or checked_url(url, "STOKER_URL") == connection.url):
            return cls(home, connection.url, connection.token)
        return cls(home, url, token)

    def locate(self) -> Address:
        url = self.url if self.url and self._token else self._own_service()
        token = self._token or self._read("token")
        if not token:
            raise Unauthenticated(f"{self.home / 'token'} is missing. Restart Stoker to get one, or set STOKER_TOKEN.")
        if not (token.isascii() and token.isprintable()):
            raise Unauthenticated("The token holds a character that no token has. Copy it again.")
        return Address(url, token)

    def _own_service(self) -> str:
        """Once the home's service has ended, any program may have its port. So the address alone proves nothing."""
        ready_at, processes = self._read("url"), presence.recorded(self.home)
        serving = [each.url for each in processes if each.alive and each.url]
        wanted = ready_at
        if self.url:
            wanted = next((url for url in (*serving, ready_at) if _same_loopback(self.url, url)), "")
            if not wanted:
                raise Unauthenticated(
                    f"STOKER_URL is not the service of {self.home}, so that home's token is not sent there. "
                    "Set STOKER_TOKEN to a token of that service, or STOKER_HOME to its home."
                )
        if ready_at and wanted in serving:
            return wanted
        if serving and not self.url and ready_at and self._read("token"):
            return serving[0]
        if serving:
            raise Down(f"Stoker is not ready yet on {self.home}. See its log.", LONG_PATIENCE)
        patience = BRIEF_PATIENCE if processes else 0
        raise Down(f"Stoker is not running on {self.home}. Start it with `stoker up`.", patience)

    def _read(self, name: str) -> str:
        try:
            return (self.home / name).read_text("utf-8-sig", "replace").strip()
        except FileNotFoundError:
            return ""


def _same_loopback(given: str, own: str) -> bool:
    first, second = urlsplit(given), urlsplit(own)
    same_host = first.hostname in (second.hostname, "localhost")
    return is_loopback(own) and same_host and (first.scheme, first.port, first.path) == ("http", second.port, "")


def checked_url(url: str, source: str) -> str:
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        well_formed = False
    if not well_formed or not url.isascii() or not url.isprintable() or set(url) & set(" @?#"):
        raise Invalid(f"{source} is not a plain http or https address. Write it like http://127.0.0.1:7865.")
    return url.rstrip("/").removesuffix("/api/v1")
