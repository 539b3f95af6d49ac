"""What webhooks and channels have in common."""

from collections.abc import Mapping
from typing import Any

from sqlmodel import col, select

from domain.errors import Conflict
from store import delivery_queue
from store.database import Tx
from store.rows import Page, Window, page_by_offset, revise
from store.tables import Channel, Delivery, Webhook

Receiver = Channel | Webhook


def edit(receiver: Receiver, changes: Mapping[str, Any], version: int | None) -> None:
    revise(receiver, changes, version)
    if "enabled" in changes or "sealed_address" in changes:
        receiver.disabled_reason, receiver.resting_until = None, None


def deliveries(tx: Tx, receiver: Receiver, window: Window, *conditions: Any) -> Page[Delivery]:
    """The newest first."""
    its_own = Delivery.webhook_id if isinstance(receiver, Webhook) else Delivery.channel_id
    query = select(Delivery).where(its_own == receiver.id, *conditions)
    ordered = query.order_by(col(Delivery.created_at).desc(), col(Delivery.id))
    return page_by_offset(lambda offset, limit: tx.exec(ordered.offset(offset).limit(limit)).all(), window)


def latest(tx: Tx, receiver: Receiver) -> Delivery | None:
    return next(iter(deliveries(tx, receiver, Window(1)).items), None)


def try_out(tx: Tx, receiver: Receiver, delivery: Delivery) -> Delivery:
    """It goes to one that is turned off too, to show whether that can be turned on again."""
    if deliveries(tx, receiver, Window(1), Delivery.trial, col(Delivery.due_at).is_not(None)).items:
        raise Conflict("A test message is still on its way. Wait for its result.")
    delivery.trial = True
    return delivery_queue.queue(tx, delivery)
