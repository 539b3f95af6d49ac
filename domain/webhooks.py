"""The events that webhooks carry."""

from collections.abc import Iterator
from enum import StrEnum
from urllib.parse import urlsplit

from domain.status import Column, State, Status

MAX_WEBHOOKS = 50
PING = "webhook.ping"


class WebhookEvent(StrEnum):
    CREATED = "task.created"
    STARTED = "task.started"
    APPROVAL_REQUESTED = "task.approval_requested"
    QUESTION_ASKED = "task.question_asked"
    HELD = "task.held"
    FAILED = "task.failed"
    COMPLETED = "task.completed"
    DONE = "task.done"
    LANDED = "task.landed"
    COMMENTED = "task.commented"
    DELETED = "task.deleted"


def events_of(before: Status, after: Status) -> Iterator[WebhookEvent]:
    if after.in_progress and not before.in_progress:
        yield WebhookEvent.STARTED
    if after.state is State.AWAITING_APPROVAL and before.state is not after.state:
        yield WebhookEvent.APPROVAL_REQUESTED
    if before.in_progress and after.state is State.COMPLETED:
        yield WebhookEvent.COMPLETED
    if before.in_progress and after.state is State.FAILED:
        yield WebhookEvent.FAILED
    if after.hold and not before.hold:
        yield WebhookEvent.HELD
    if after.column is Column.DONE and before.column is not after.column:
        yield WebhookEvent.DONE


def origin_of(url: str) -> str:
    """All of an address that is shown again. The rest often holds a token."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
