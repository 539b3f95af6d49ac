"""Notifications, the places that messages are sent to, and each message on its way."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from domain.deliveries import DeliveryAttempt, DeliveryState
from domain.notifications import Occasion
from domain.webhooks import WebhookEvent
from store.tables.columns import choice, partial_index, random_id, task_id, value


class Notification(SQLModel, table=True):
    """It holds none of the task's text: that is read when it is shown, by what its user may see then."""

    __table_args__ = (
        Index(None, "user_id", "id"),
        partial_index("ix_notification_unread", "user_id", "id", where="read_at IS NULL"),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True)
    user_id: str = Field(foreign_key="user.id")
    task_id: int = task_id(index=True)
    occasion: Occasion = choice(Occasion)
    # Who mentioned them, or what kind of hold it is.
    detail: str | None = None
    comment_seq: int | None = None
    # Otherwise it is there only for the user's channels.
    in_app: bool
    at: datetime
    read_at: datetime | None = None


class Muted(SQLModel, table=True):
    """An occasion that a user does not want in the app."""

    user_id: str = Field(primary_key=True, foreign_key="user.id")
    occasion: Occasion = choice(Occasion, primary_key=True)


class Receiver(SQLModel):
    name: str
    sealed_address: bytes
    # What may be shown of the address.
    destination: str
    enabled: bool = True
    # Set when Stoker turned it off.
    disabled_reason: str | None = None
    # It is under load, and gets nothing until then.
    resting_until: datetime | None = None
    delivered_at: datetime | None = None
    version: int = 1
    created_at: datetime


class Channel(Receiver, table=True):
    """A place outside Stoker where one user is notified."""

    id: str = random_id("chn")
    user_id: str = Field(foreign_key="user.id", index=True)
    occasions: list[Occasion] = value(list[Occasion])


class Webhook(Receiver, table=True):
    id: str = random_id("whk")
    # Empty means all, in both.
    events: list[WebhookEvent] = value(list[WebhookEvent], default=[])
    project_ids: list[str] = value(list[str], default=[])
    sealed_secret: bytes
    sealed_old_secret: bytes | None = None
    old_secret_expires_at: datetime | None = None


class Delivery(SQLModel, table=True):
    __table_args__ = (
        Index(None, "webhook_id", "created_at"),
        Index(None, "channel_id", "created_at"),
        partial_index("ix_delivery_due", "due_at", where="due_at IS NOT NULL"),
    )

    id: str = random_id("msg")
    webhook_id: str | None = Field(default=None, foreign_key="webhook.id", ondelete="CASCADE")
    channel_id: str | None = Field(default=None, foreign_key="channel.id", ondelete="CASCADE")
    notification_id: int | None = Field(default=None, foreign_key="notification.id", ondelete="CASCADE", index=True)
    # A webhook's body, as it is signed.
    payload: str | None = None
    # Someone is trying the address out, so it gets one attempt.
    trial: bool = False
    state: DeliveryState = choice(DeliveryState, default=DeliveryState.PENDING)
    # Set while it is pending.
    due_at: datetime | None = None
    # Since it was last queued.
    failures: int = 0
    attempts: list[DeliveryAttempt] = value(list[DeliveryAttempt], default=[])
    created_at: datetime
