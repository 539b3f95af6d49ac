from datetime import timedelta

from fastapi import APIRouter, Response

from api.calls import IfMatch, MayAdminister, Paging, tagged
from api.schemas.common import Items
from api.schemas.deliveries import DeliveryView, delivery_view, latest_of
from api.schemas.webhooks import NewWebhook, Rotation, WebhookEdit, WebhookView, WebhookWithSecret
from domain.deliveries import DeliveryState
from store import receivers, webhooks
from store.database import Tx
from store.rows import check_version, find, page_of_list
from store.tables import Delivery, Webhook

router = APIRouter(prefix="/webhooks", tags=["webhooks"])


@router.get("", summary="List webhooks")
async def list_webhooks(call: MayAdminister, window: Paging) -> Items[WebhookView]:
    page = await call.read(lambda tx: page_of_list(webhooks.every(tx), window).map(lambda each: _view(tx, each)))
    return Items[WebhookView].of(page)


@router.post("", status_code=201, summary="Add a webhook, and get its signing secret")
async def create_webhook(call: MayAdminister, body: NewWebhook) -> WebhookWithSecret:
    return await call.write(lambda tx: _with_secret(tx, *webhooks.create(tx, body.everything())))


@router.get("/{webhook_id}", summary="Read a webhook")
async def get_webhook(call: MayAdminister, webhook_id: str, response: Response) -> WebhookView:
    return tagged(response, await call.read(lambda tx: _view(tx, find(tx, Webhook, webhook_id))))


@router.patch("/{webhook_id}", summary="Change a webhook, or turn it on or off")
async def edit_webhook(
    call: MayAdminister, webhook_id: str, body: WebhookEdit, version: IfMatch, response: Response
) -> WebhookView:
    def edit(tx: Tx) -> WebhookView:
        return _view(tx, webhooks.edit(tx, find(tx, Webhook, webhook_id), body.given(), version))

    return tagged(response, await call.write(edit))


@router.delete("/{webhook_id}", status_code=204, summary="Remove a webhook, with its deliveries")
async def delete_webhook(call: MayAdminister, webhook_id: str, version: IfMatch) -> None:
    def remove(tx: Tx) -> None:
        webhook = find(tx, Webhook, webhook_id)
        check_version(webhook, version)
        tx.delete(webhook)

    await call.write(remove)


@router.post("/{webhook_id}/secret", summary="Rotate a webhook's signing secret")
async def rotate_webhook_secret(
    call: MayAdminister, webhook_id: str, body: Rotation | None = None
) -> WebhookWithSecret:
    def rotate(tx: Tx) -> WebhookWithSecret:
        webhook, overlap = find(tx, Webhook, webhook_id), timedelta(hours=(body or Rotation()).overlap_hours)
        return _with_secret(tx, webhook, webhooks.rotate_secret(tx, webhook, overlap))

    return await call.write(rotate)


@router.post("/{webhook_id}/test", status_code=202, summary="Send a webhook a `webhook.ping`")
async def ping_webhook(call: MayAdminister, webhook_id: str) -> DeliveryView:
    return await call.write(lambda tx: delivery_view(webhooks.ping(tx, find(tx, Webhook, webhook_id))))


@router.get("/{webhook_id}/deliveries", summary="List a webhook's deliveries, with their attempts")
async def list_webhook_deliveries(
    call: MayAdminister, webhook_id: str, window: Paging, state: DeliveryState | None = None
) -> Items[DeliveryView]:
    """The newest first."""
    conditions = [Delivery.state == state] if state else []
    page = await call.read(lambda tx: receivers.deliveries(tx, find(tx, Webhook, webhook_id), window, *conditions))
    return Items[DeliveryView].of(page.map(delivery_view))


@router.post("/{webhook_id}/deliveries/{delivery_id}/redeliver", status_code=202, summary="Send a delivery again")
async def redeliver(call: MayAdminister, webhook_id: str, delivery_id: str) -> DeliveryView:
    """It keeps its `webhook-id` and its body, and goes to the present address under the present secret."""
    return await call.write(
        lambda tx: delivery_view(webhooks.redeliver(tx, find(tx, Webhook, webhook_id), delivery_id))
    )


def _view(tx: Tx, webhook: Webhook) -> WebhookView:
    return WebhookView.of(webhook, latest_delivery=latest_of(tx, webhook))


def _with_secret(tx: Tx, webhook: Webhook, secret: str) -> WebhookWithSecret:
    return WebhookWithSecret.of(webhook, latest_delivery=latest_of(tx, webhook), secret=secret)
