"""Ties a home to the installation whose database it has opened."""

from sqlalchemy import Connection, insert, select

from domain.errors import Unavailable
from store.home import Home
from store.settings import Settings
from store.tables import Installation
from store.vault import Vault


def join(connection: Connection, settings: Settings, home: Home) -> Vault:
    vault = Vault(bytes.fromhex(settings.secret_key.get_secret_value()) if settings.secret_key else home.key)
    signature = vault.sign(b"installation")
    if (known := connection.execute(select(Installation)).first()) is None:
        connection.execute(insert(Installation).values(id=home.installation, key_signature=signature))
    elif known.key_signature != signature:
        raise Unavailable(
            "The database's secrets are encrypted with another key. Set STOKER_SECRET_KEY to the key that the "
            "installation's other processes use: by default it is in the file `secret.key` of the first home."
        )
    else:
        home.belong_to(known.id)
    return vault
