"""Ties a home to the installation whose database it has opened."""

from typing import Any

from sqlalchemy import Connection, insert, inspect, select

from domain.errors import Unavailable
from store.home import Home
from store.settings import Settings
from store.tables import Installation
from store.vault import Vault

_SIGNED = b"installation"


def join(connection: Connection, settings: Settings, home: Home) -> Vault:
    vault = Vault(key_of(connection, settings, home))
    if installation := installation_in(connection):
        home.belong_to(installation)
    else:
        connection.execute(insert(Installation).values(id=home.installation, key_signature=vault.sign(_SIGNED)))
    return vault


def installation_in(connection: Connection) -> str | None:
    known = _row(connection)
    return known.id if known else None


def given_key(settings: Settings) -> bytes | None:
    return bytes.fromhex(settings.secret_key.get_secret_value()) if settings.secret_key else None


def key_of(connection: Connection, settings: Settings, home: Home) -> bytes:
    key = given_key(settings) or home.key
    if (known := _row(connection)) and known.key_signature != Vault(key).sign(_SIGNED):
        raise Unavailable(
            "The database's secrets are encrypted with another key. Set STOKER_SECRET_KEY to the key that the "
            "installation's other processes use: by default it is in the file `secret.key` of the first home."
        )
    return key


def _row(connection: Connection) -> Any:
    """An empty database has no such table, nor has one of an early schema."""
    has_table = inspect(connection).has_table(str(Installation.__tablename__))
    return connection.execute(select(Installation)).first() if has_table else None
