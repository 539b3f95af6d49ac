"""Each user's own notifications, and where they go."""

from fastapi import APIRouter, Response

from activities.delivery import letters
from api.calls import IfMatch, Paging, SignedIn, SignedInReader, tagged
from api.schemas.common import Items
from api.schemas.deliveries import DeliveryView, delivery_view, latest_of
from api.schemas.notifications import (
    ChannelEdit,
    ChannelView,
    NewChannel,
    NotificationView,
    Preferences,
    PreferencesEdit,
    Reading,
    Unread,
)
from domain.access import Person
from domain.keys import task_key
from domain.notifications import Wording
from store import channels, notifications, receivers
from store.database import Tx
from store.rows import check_version, page_of_list
from store.tables import Channel, Notification

router = APIRouter(tags=["notifications"])


@router.get("/notifications", summary="List your notifications")
async def list_notifications(call: SignedIn, window: Paging, unread: bool = False) -> Items[NotificationView]:
    """The newest first. Those of a task that you can no longer see are left out."""
    page = await call.read(lambda tx: notifications.page(tx, call.person, window, unread=unread))
    return Items[NotificationView].of(page.map(lambda each: _notification_view(*each)))


@router.get("/notifications/unread", summary="Count your unread notifications")
async def count_unread_notifications(reader: SignedInReader) -> Unread:
    return await reader.read(_unread)


@router.post("/notifications/read", summary="Mark notifications read")
async def read_notifications(call: SignedIn, body: Reading | None = None) -> Unread:
    chosen = body or Reading()

    def mark(tx: Tx) -> Unread:
        notifications.mark_read(tx, call.person.id, chosen.ids, chosen.up_to)
        return _unread(tx, call.person)

    return await call.write(mark)


@router.get("/me/notifications", summary="Read what you are notified of in the app")
async def get_notification_preferences(call: SignedIn) -> Preferences:
    return await call.read(lambda tx: _preferences(tx, call.person.id))


@router.put("/me/notifications", summary="Choose what you are notified of in the app")
async def put_notification_preferences(call: SignedIn, body: PreferencesEdit) -> Preferences:
    def choose(tx: Tx) -> Preferences:
        notifications.want_in_app(tx, call.person.id, body.in_app)
        return _preferences(tx, call.person.id)

    return await call.write(choose)


@router.get("/me/channels", summary="List the places outside Stoker where you are notified")
async def list_channels(call: SignedIn, window: Paging) -> Items[ChannelView]:
    found = await call.read(lambda tx: [_view(tx, each) for each in channels.of(tx, call.person.id)])
    return Items[ChannelView].of(page_of_list(found, window))


@router.post("/me/channels", status_code=201, summary="Add a channel: Slack, email or another of Apprise's services")
async def add_channel(call: SignedIn, body: NewChannel) -> ChannelView:
    person = call.person
    service = await letters.service_of(body.address, call.backend.database.settings, trusted=person.administrator)
    return await call.write(
        lambda tx: _view(tx, channels.add(tx, person.id, body.address, service, body.everything("address")))
    )


@router.patch("/me/channels/{channel_id}", summary="Change what a channel gets, or turn it on or off")
async def edit_channel(
    call: SignedIn, channel_id: str, body: ChannelEdit, version: IfMatch, response: Response
) -> ChannelView:
    def edit(tx: Tx) -> ChannelView:
        channel = channels.get(tx, call.person.id, channel_id)
        receivers.edit(channel, body.given(), version)
        return _view(tx, channel)

    return tagged(response, await call.write(edit))


@router.delete("/me/channels/{channel_id}", status_code=204, summary="Remove a channel")
async def remove_channel(call: SignedIn, channel_id: str, version: IfMatch) -> None:
    def remove(tx: Tx) -> None:
        channel = channels.get(tx, call.person.id, channel_id)
        check_version(channel, version)
        tx.delete(channel)

    await call.write(remove)


@router.post("/me/channels/{channel_id}/test", status_code=202, summary="Send a channel a test message")
async def try_channel(call: SignedIn, channel_id: str) -> DeliveryView:
    return await call.write(
        lambda tx: delivery_view(channels.try_out(tx, channels.get(tx, call.person.id, channel_id)))
    )


@router.get("/me/channels/{channel_id}/deliveries", summary="List a channel's deliveries, with their attempts")
async def list_channel_deliveries(call: SignedIn, channel_id: str, window: Paging) -> Items[DeliveryView]:
    """The newest first."""
    page = await call.read(lambda tx: receivers.deliveries(tx, channels.get(tx, call.person.id, channel_id), window))
    return Items[DeliveryView].of(page.map(delivery_view))


def _unread(tx: Tx, person: Person) -> Unread:
    tasks = notifications.tasks_of_unread(tx, person)
    return Unread(count=len(tasks), tasks=[*map(task_key, dict.fromkeys(tasks))])


def _notification_view(notification: Notification, wording: Wording) -> NotificationView:
    task, read = task_key(notification.task_id), notification.read_at is not None
    return NotificationView.of(notification, task=task, read=read, **vars(wording))


def _preferences(tx: Tx, user_id: str) -> Preferences:
    in_app = notifications.wanted_in_app(tx, user_id)
    return Preferences(in_app=in_app, email_refusal=channels.why_no_email(tx, user_id))


def _view(tx: Tx, channel: Channel) -> ChannelView:
    return ChannelView.of(channel, latest_delivery=latest_of(tx, channel))
