"""Webhooks, and the events that are queued for them."""

import secrets
from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from pydantic_core import to_json
from sqlmodel import col, select, update

from domain.errors import Conflict, Invalid, NotFound, about
from domain.status import Status
from domain.webhooks import MAX_WEBHOOKS, PING, WebhookEvent, origin_of
from store import delivery_queue, receivers
from store.database import Tx
from store.rows import find, revise
from store.tables import Delivery, Project, Task, Webhook

_EVERY = select(Webhook).order_by(col(Webhook.created_at))


def every(tx: Tx) -> Sequence[Webhook]:
    return tx.all(_EVERY)


def create(tx: Tx, fields: Mapping[str, Any]) -> tuple[Webhook, str]:
    """Also returns its signing secret."""
    if len(every(tx)) >= MAX_WEBHOOKS:
        raise Conflict(f"There are {MAX_WEBHOOKS} webhooks, which is the most. Remove one first.")
    secret = _new_secret()
    webhook = Webhook(**_as_stored(tx, fields), sealed_secret=tx.vault.seal(secret), created_at=tx.now)
    tx.add(webhook)
    _have_projects_look_again(tx)
    return webhook, secret


def edit(tx: Tx, webhook: Webhook, changes: Mapping[str, Any], version: int | None) -> Webhook:
    receivers.edit(webhook, _as_stored(tx, changes, webhook.project_ids), version)
    _have_projects_look_again(tx)
    return webhook


def rotate_secret(tx: Tx, webhook: Webhook, overlap: timedelta) -> str:
    """Until the overlap ends, messages carry the old secret's signature too."""
    secret = _new_secret()
    old = {"sealed_old_secret": webhook.sealed_secret, "old_secret_expires_at": tx.now + overlap}
    revise(webhook, (old if overlap else dict.fromkeys(old)) | {"sealed_secret": tx.vault.seal(secret)}, None)
    return secret


def signing_secrets(tx: Tx, webhook: Webhook) -> list[str]:
    overlapping = webhook.old_secret_expires_at and webhook.old_secret_expires_at > tx.now
    sealed = (webhook.sealed_secret, webhook.sealed_old_secret if overlapping else None)
    return [tx.vault.unseal(each) for each in sealed if each]


def emit(tx: Tx, task: Task, event: WebhookEvent, status: Status | None = None, **more: object) -> None:
    """The payload has ids and states, and no text: a receiver reads that from the API, with rights of its own."""
    if not task.is_work or (project := tx.get_one(Project, task.project_id)).unwatched:
        return
    following = [each for each in every(tx) if each.enabled and project.id in (each.project_ids or [project.id])]
    project.unwatched = not following
    status = status or task.status
    data = {
        "task": task.key,
        "project_id": project.id,
        "owner_id": task.owner_id,
        "run_id": task.run_id,
        "column": status.column,
        "state": status.state,
        "hold": status.hold,
        "url": delivery_queue.link(tx.settings, f"/tasks/{task.key}"),
    }
    for webhook in following:
        if event in (webhook.events or [event]):
            delivery_queue.queue(tx, _message(tx, webhook, event, data | more))


def ping(tx: Tx, webhook: Webhook) -> Delivery:
    return receivers.try_out(tx, webhook, _message(tx, webhook, PING, {"webhook_id": webhook.id}))


def delivery(tx: Tx, webhook: Webhook, delivery_id: str) -> Delivery:
    found = tx.get(Delivery, delivery_id)
    if found is None or found.webhook_id != webhook.id:
        raise NotFound("The webhook has no such delivery. `stoker webhook deliveries` lists those that are kept.")
    return found


def redeliver(tx: Tx, webhook: Webhook, delivery_id: str) -> Delivery:
    """It keeps its id and its body, and its retries begin again."""
    found = delivery(tx, webhook, delivery_id)
    if not webhook.enabled:
        raise Conflict(f"{webhook.name} is turned off. Turn it on first.")
    webhook.resting_until = None
    return delivery_queue.queue(tx, found)


def _message(tx: Tx, webhook: Webhook, kind: str, data: Mapping[str, object]) -> Delivery:
    payload = to_json({"type": kind, "timestamp": tx.now, "data": data}).decode()
    return Delivery(webhook_id=webhook.id, payload=payload, created_at=tx.now)


def _as_stored(tx: Tx, fields: Mapping[str, Any], present_projects: Sequence[str] = ()) -> dict[str, Any]:
    stored = dict(fields)
    with about("project_ids"):
        for project_id in set(stored.get("project_ids", ())).difference(present_projects):
            find(tx, Project, project_id, Invalid)
    if url := stored.pop("url", None):
        stored |= {"sealed_address": tx.vault.seal(url), "destination": origin_of(url)}
    return stored


def _have_projects_look_again(tx: Tx) -> None:
    tx.exec(update(Project).where(col(Project.unwatched)).values(unwatched=False))


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
