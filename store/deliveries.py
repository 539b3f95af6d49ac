"""The steps of a delivery's workflow: when it is due, what to send, and what came of it."""

import random
from dataclasses import dataclass, field
from datetime import timedelta

from sqlmodel import col, delete

from domain.channels import OWN_EMAIL
from domain.deliveries import GONE, MAX_ATTEMPTS_KEPT, DeliveryAttempt, DeliveryState, next_wait, respite
from domain.keys import task_key
from domain.notifications import Occasion
from domain.status import State
from store import audit, channels, delivery_queue, notifications, receivers, webhooks
from store.database import Tx
from store.tables import Channel, Delivery, Notification, Task, User, Webhook

_KEPT = timedelta(days=30)


@dataclass(frozen=True)
class Post:
    """For a webhook."""

    id: str
    payload: str
    url: str = field(repr=False)
    secrets: list[str] = field(repr=False)


@dataclass(frozen=True)
class Letter:
    """For a channel."""

    subject: str
    body: str = field(repr=False)
    address: str = field(repr=False)
    # Set when the address is the server's own relay.
    email: str | None
    # The address is an administrator's, or the server's.
    trusted: bool


def seconds_left(tx: Tx, delivery_id: str) -> float | None:
    """Until its next attempt, or None if there is to be none."""
    delivery = tx.get(Delivery, delivery_id)
    if delivery is None or delivery.due_at is None:
        return None
    resting_until = None if delivery.trial else _receiver(tx, delivery).resting_until
    return max((max(delivery.due_at, resting_until or delivery.due_at) - tx.now).total_seconds(), 0)


def receiver_id(tx: Tx, delivery_id: str) -> str | None:
    delivery = tx.get(Delivery, delivery_id)
    return delivery.webhook_id or delivery.channel_id if delivery else None


def prepare(tx: Tx, delivery_id: str) -> Post | Letter | str | None:
    """What to send, or why it is to be dropped, or None if it is not due. Access is checked here, at each attempt."""
    if seconds_left(tx, delivery_id) != 0:
        return None
    delivery = tx.get_one(Delivery, delivery_id)
    receiver = _receiver(tx, delivery)
    if not receiver.enabled and not delivery.trial:
        return "It was turned off by then."
    address = tx.vault.unseal(receiver.sealed_address)
    if isinstance(receiver, Webhook):
        return Post(delivery.id, delivery.payload or "", address, webhooks.signing_secrets(tx, receiver))
    if (words := _words(tx, delivery, receiver)) is None:
        return "It was no longer news, or no longer yours to see."
    user = tx.get_one(User, receiver.user_id)
    if address != OWN_EMAIL:
        return Letter(*words, address, None, user.administrator)
    if reason := channels.why_no_email(tx, user.id):
        return reason
    assert tx.settings.email_url, "or there would be a reason"
    return Letter(*words, tx.settings.email_url.get_secret_value(), user.email, True)


def drop(tx: Tx, delivery_id: str, reason: str) -> None:
    if delivery := tx.get(Delivery, delivery_id):
        _log(delivery, DeliveryAttempt(tx.now, error=reason))
        delivery.state, delivery.due_at = DeliveryState.DROPPED, None


def conclude(tx: Tx, delivery_id: str, attempt: DeliveryAttempt) -> None:
    if (delivery := tx.get(Delivery, delivery_id)) is None:
        return
    receiver, schedule = _receiver(tx, delivery), tx.settings.delivery_retry_seconds
    _log(delivery, attempt)
    if attempt.error is None:
        delivery.state, delivery.due_at, receiver.delivered_at = DeliveryState.DELIVERED, None, tx.now
        return
    delivery.failures += 1
    if rest := respite(schedule, attempt):
        receiver.resting_until = tx.now + rest
    wait = None if delivery.trial else next_wait(schedule, delivery.failures, attempt, random.random())
    if wait is not None:
        delivery.due_at = tx.now + wait
        return
    delivery.state, delivery.due_at = DeliveryState.FAILED, None
    first_failure = delivery.attempts[-delivery.failures :][0].at
    if attempt.status == GONE:
        _turn_off(tx, receiver, "It answered 410 Gone.")
    elif not delivery.trial and not (receiver.delivered_at and receiver.delivered_at > first_failure):
        _turn_off(tx, receiver, "Every attempt at a message failed, and no other got through meanwhile.")


def forget_old(tx: Tx) -> None:
    notifications.forget_old(tx)
    tx.exec(delete(Delivery).where(col(Delivery.created_at) < tx.now - _KEPT, col(Delivery.due_at).is_(None)))


def _receiver(tx: Tx, delivery: Delivery) -> receivers.Receiver:
    if delivery.webhook_id:
        return tx.get_one(Webhook, delivery.webhook_id)
    return tx.get_one(Channel, delivery.channel_id)


def _words(tx: Tx, delivery: Delivery, channel: Channel) -> tuple[str, str] | None:
    """A subject and a body."""
    if delivery.notification_id is None:
        return "A test from Stoker", f"This channel works.\n\n{delivery_queue.link(tx.settings, '/')}"
    notification = tx.get_one(Notification, delivery.notification_id)
    occasion, task = notification.occasion, tx.get_one(Task, notification.task_id)
    if occasion not in channel.occasions or (occasion is Occasion.APPROVAL and not _may_approve(tx, channel, task)):
        return None
    if (wording := notifications.for_sending(tx, notification)) is None:
        return None
    link = delivery_queue.link(tx.settings, f"/tasks/{task_key(task.id)}")
    return wording.headline, "\n\n".join(filter(None, (wording.title, wording.excerpt, link)))


def _may_approve(tx: Tx, channel: Channel, task: Task) -> bool:
    return task.state is State.AWAITING_APPROVAL and channel.user_id in notifications.approvers(tx, task)


def _log(delivery: Delivery, attempt: DeliveryAttempt) -> None:
    delivery.attempts = [*delivery.attempts, attempt][-MAX_ATTEMPTS_KEPT:]


def _turn_off(tx: Tx, receiver: receivers.Receiver, reason: str) -> None:
    if receiver.enabled:
        receivers.edit(receiver, {"enabled": False}, None)
        receiver.disabled_reason = reason
        audit.record(tx, type(receiver).__name__.lower(), "turned off", receiver.name, {"reason": reason})
