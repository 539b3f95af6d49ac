"""Checks a person's Apprise address, and sends to it."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

from domain.channels import OWN_EMAIL, Address, check_for_member
from domain.deliveries import DeliveryAttempt
from domain.errors import Invalid, StokerError
from domain.notifications import without_pings
from store.deliveries import Letter
from store.settings import Settings

_TIMEOUT_SECONDS = 30
_UNREADABLE = "address: Apprise cannot use this. Give one such as slack://TOKEN_A/TOKEN_B/TOKEN_C, or the word `email`."
# Its own, so that slow services never take the threads that tasks need.
_THREADS = ThreadPoolExecutor(16, "apprise")

# Their lines quote addresses and messages.
for _name in ("apprise", "urllib3.connection"):
    logging.getLogger(_name).disabled = True


async def service_of(address: str, settings: Settings, *, trusted: bool) -> str:
    """The name of the address's service. Raises if it is unreadable, or not for this person to use."""
    if address == OWN_EMAIL:
        return "Email"
    return await asyncio.to_thread(lambda: str(_service(address, None, settings, trusted).service_name))


async def send(letter: Letter, settings: Settings) -> DeliveryAttempt:
    """Raises a `StokerError` if the address may not be used any more."""
    now = datetime.now(UTC)
    try:
        taken = await asyncio.get_running_loop().run_in_executor(_THREADS, _send, letter, settings)
    except StokerError:
        raise
    except Exception as error:
        # The message may quote the address, and Temporal would keep it.
        return DeliveryAttempt(now, error=f"Sending failed ({type(error).__name__}).")
    return DeliveryAttempt(now, error=None if taken else "The service refused it, or could not be reached.")


def _send(letter: Letter, settings: Settings) -> bool:
    from apprise import Apprise, NotifyFormat

    service = _service(letter.address, letter.email, settings, letter.trusted)
    subject, body = (text if letter.email else without_pings(text) for text in (letter.subject, letter.body))
    sender = Apprise(service, asset=service.asset)
    with sender.notify(body, subject, body_format=NotifyFormat.TEXT, timeout=_TIMEOUT_SECONDS) as result:
        return bool(result)


def _service(address: str, email: str | None, settings: Settings, trusted: bool) -> Any:
    from apprise import Apprise, AppriseAsset

    parts = _parts_of(address)
    if not trusted:
        options = frozenset(parts.get("qsd") or ())
        check_for_member(
            Address(parts["schema"], parts.get("host"), parts.get("port"), options), settings.notify_origins
        )
    if email:
        parts["targets"] = [email]
    # No plugin is loaded from disk, and nothing is kept there.
    asset = AppriseAsset(
        app_id="Stoker", app_desc="Stoker", http_redirects=False, allow_path=[] if not trusted else None
    )
    # The very parts that were checked are used, so that no second reading can differ.
    if (service := Apprise.instantiate(parts, asset=asset)) is None:
        raise Invalid(_UNREADABLE)
    return service


def _parts_of(address: str) -> dict[str, Any]:
    from apprise.plugins import url_to_dict

    try:
        parts: dict[str, Any] | None = url_to_dict(address)  # type: ignore[no-untyped-call]
    except Exception:
        parts = None
    if not parts:
        raise Invalid(_UNREADABLE)
    return parts
