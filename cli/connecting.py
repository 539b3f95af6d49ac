"""Signs the command in to a Stoker on another machine."""

import json
import os
import socket
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cli.address import Connection, Locator, checked_url
from cli.client import Client, Json
from cli.inputs import read_secret
from cli.terminal import say
from domain.errors import Invalid, StokerError
from domain.network import is_loopback


def connect(home: Path, url: str, email: str | None, days: int, allow_http: bool) -> Json:
    """Returns the user."""
    url = checked_url(url, "The address")
    if not (url.startswith("https:") or is_loopback(url) or allow_http):
        raise Invalid("Over http, anyone on the network can read your sign-in. Use https, or pass --allow-http.")
    if email:
        body = {
            "email": email,
            "password": read_secret("Password (hidden)", None),
            "name": f"stoker on {socket.gethostname()}",
            "expires_at": (datetime.now(UTC) + timedelta(days=days)).isoformat(),
        }
        # The route asks for no token, and the home's own must not go there.
        issued = Client(Locator(home, url, "none")).post("/tokens/by-password", body)
        connection = Connection(url, issued["token"], issued["id"])
    else:
        connection = Connection(url, read_secret("Token (hidden)", None).strip(), None)
    user = Client(Locator(home, url, connection.token)).get("/me")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as draft:
        json.dump(connection._asdict(), draft)
        draft.flush()
        os.fsync(draft.fileno())
    earlier = None
    # Connecting again is the way to mend a damaged file.
    with suppress(Invalid):
        earlier = Connection.of(home)
    Path(draft.name).replace(Connection.file(home))
    if earlier and earlier.token != connection.token:
        revoke(home, earlier)
    return user


def revoke(home: Path, connection: Connection) -> None:
    """Only a token that `connect` made. One that was pasted may be in use elsewhere."""
    if connection.token_id:
        try:
            client = Client(Locator(home, connection.url, connection.token), patient=False)
            client.call("DELETE", f"/tokens/{connection.token_id}")
        except StokerError as error:
            say(f"The token for {connection.url} was not revoked. {error}")
