"""Each user's own places to be notified at."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import col, select

from domain.channels import OWN_EMAIL
from domain.errors import Conflict, NotFound
from domain.notifications import MAX_CHANNELS
from store import receivers
from store.database import Tx
from store.tables import Channel, Delivery, User


def of(tx: Tx, user_id: str) -> Sequence[Channel]:
    return tx.exec(select(Channel).where(Channel.user_id == user_id).order_by(col(Channel.created_at))).all()


def get(tx: Tx, user_id: str, channel_id: str) -> Channel:
    channel = tx.get(Channel, channel_id)
    if channel is None or channel.user_id != user_id:
        raise NotFound("You have no such channel. `stoker notifications channels` lists yours.")
    return channel


def add(tx: Tx, user_id: str, address: str, destination: str, fields: Mapping[str, Any]) -> Channel:
    """The address has been checked, and `destination` is its service's name."""
    if len(of(tx, user_id)) >= MAX_CHANNELS:
        raise Conflict(f"You have {MAX_CHANNELS} channels, which is the most. Remove one first.")
    if address == OWN_EMAIL and (reason := why_no_email(tx, user_id)):
        raise Conflict(reason)
    channel = Channel(
        user_id=user_id,
        sealed_address=tx.vault.seal(address),
        destination=destination,
        created_at=tx.now,
        **{**fields, "name": fields.get("name") or destination},
    )
    tx.add(channel)
    return channel


def why_no_email(tx: Tx, user_id: str) -> str | None:
    if not tx.settings.email_url:
        return "This server sends no email. An administrator sets that up with STOKER_EMAIL_URL."
    if not tx.get_one(User, user_id).email:
        return "You have no email address. An administrator sets it with `stoker user edit --email`."
    return None


def try_out(tx: Tx, channel: Channel) -> Delivery:
    return receivers.try_out(tx, channel, Delivery(channel_id=channel.id, created_at=tx.now))
