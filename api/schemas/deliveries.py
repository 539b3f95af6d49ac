import json
from datetime import datetime
from typing import Any

from pydantic import Field

from api.schemas.common import View
from domain.deliveries import DeliveryAttempt, DeliveryState
from store import receivers
from store.database import Tx
from store.tables import Delivery


class DeliveryView(View):
    id: str = Field(description="For a webhook, the `webhook-id` of every attempt.")
    state: DeliveryState
    payload: dict[str, Any] | None = Field(description="A webhook's body.")
    attempts: list[DeliveryAttempt]
    due_at: datetime | None = Field(description="The earliest time of its next attempt.")
    created_at: datetime


class ReceiverView(View):
    id: str
    name: str
    destination: str = Field(description="As much of its address as is no secret.")
    enabled: bool
    disabled_reason: str | None = Field(description="Why Stoker turned it off.")
    latest_delivery: DeliveryView | None
    version: int
    created_at: datetime


def delivery_view(delivery: Delivery) -> DeliveryView:
    return DeliveryView.of(delivery, payload=delivery.payload and json.loads(delivery.payload))


def latest_of(tx: Tx, receiver: receivers.Receiver) -> DeliveryView | None:
    latest = receivers.latest(tx, receiver)
    return delivery_view(latest) if latest else None
