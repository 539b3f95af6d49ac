"""What the commands for webhooks and for channels share."""

import time
from typing import Annotated

import typer

from cli.client import Client, Json
from cli.terminal import Styled, out, out_json, table
from domain.errors import Conflict, Unavailable

Enabled = Annotated[bool | None, typer.Option("--enable/--disable", help="Turn it on or off.", show_default=False)]

_STYLES = {"delivered": "green", "failed": "red", "pending": "yellow", "dropped": "dim"}
_PATIENCE_SECONDS = 60
_LOOK_SECONDS = 0.1


def show(client: Client, path: str, wanted: str, if_none: str, as_json: bool, empty: str) -> None:
    """`wanted` is the field that lists what each is sent."""
    found = [*client.items(path)]
    if as_json:
        return out_json(found)
    rows = [
        {
            "name": each["name"],
            "id": each["id"],
            "to": each["destination"],
            wanted: ",".join(each[wanted]) or if_none,
            "state": _standing(each),
        }
        for each in found
    ]
    return table(rows, empty)


def outcome(delivery: Json) -> Styled:
    error = _error_of(delivery)
    return Styled(f"{delivery['state']}: {error}" if error else delivery["state"], _STYLES[delivery["state"]])


def try_out(client: Client, path: str) -> None:
    sent, deadline = client.post(f"{path}/test"), time.monotonic() + _PATIENCE_SECONDS
    while sent["state"] == "pending":
        if time.monotonic() > deadline:
            raise Unavailable("The test message is still queued. Is a worker running? `stoker doctor` says.")
        time.sleep(_LOOK_SECONDS)
        sent = next(each for each in client.items(f"{path}/deliveries", 20) if each["id"] == sent["id"])
    if sent["state"] != "delivered":
        raise Conflict(f"It was not delivered. {_error_of(sent) or 'It was dropped before any attempt.'}")
    out("Delivered.")


def _error_of(delivery: Json) -> str | None:
    return delivery["attempts"][-1]["error"] if delivery["attempts"] else None


def _standing(receiver: Json) -> Styled:
    if not receiver["enabled"]:
        return Styled(f"off. {receiver['disabled_reason']}" if receiver["disabled_reason"] else "off", "dim")
    return outcome(receiver["latest_delivery"]) if receiver["latest_delivery"] else Styled("nothing sent yet")
