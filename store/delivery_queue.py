"""Queues a message in the transaction that causes it. Its workflow is told once that has committed."""

from collections.abc import Iterator
from datetime import datetime

from sqlmodel import col, exists, select

from domain.commands import Errand, Wakeup
from domain.deliveries import DeliveryState
from store.database import Tx
from store.settings import Settings
from store.tables import Channel, Delivery, Webhook


def queue(tx: Tx, delivery: Delivery) -> Delivery:
    delivery.state, delivery.due_at, delivery.failures = DeliveryState.PENDING, tx.now, 0
    tx.add(delivery)
    tx.notices.append(Wakeup(Errand.DELIVER, delivery.id))
    return delivery


def due_by(tx: Tx, soon: datetime) -> Iterator[Wakeup]:
    due = select(Delivery.id).where(col(Delivery.due_at).is_not(None), col(Delivery.due_at) <= soon)
    for table, its_id in ((Webhook, Delivery.webhook_id), (Channel, Delivery.channel_id)):
        due = due.where(~exists().where(col(table.id) == its_id, col(table.resting_until) > soon))
    for delivery_id in tx.exec(due.order_by(col(Delivery.due_at))).all():
        yield Wakeup(Errand.DELIVER, delivery_id)


def link(settings: Settings, path: str) -> str:
    """An address on the board, for a message that answers no request."""
    return (settings.public_url or f"http://127.0.0.1:{settings.port}") + path
