"""One request to a webhook, signed by the Standard Webhooks scheme."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ssl import SSLContext

from domain.deliveries import DeliveryAttempt
from store.deliveries import Post

_TIMEOUT_SECONDS = 20


async def send(post: Post) -> DeliveryAttempt:
    """No redirect is followed, and the answer's body is not read."""
    import httpx2

    now = datetime.now(UTC)
    try:
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            httpx2.AsyncClient(timeout=None, verify=await asyncio.to_thread(_trust)) as client,
            client.stream("POST", post.url, content=post.payload, headers=_headers(post, now)) as response,
        ):
            error = None if response.is_success else f"It answered {response.status_code}."
            wait = _seconds_until(response.headers.get("retry-after", ""))
            return DeliveryAttempt(now, status=response.status_code, error=error, retry_after_seconds=wait)
    except TimeoutError:
        return DeliveryAttempt(now, error=f"It did not answer within {_TIMEOUT_SECONDS} s.")
    except httpx2.ConnectError:
        return DeliveryAttempt(now, error="No connection could be made. Check its host, port and certificate.")
    except Exception as error:
        # The message may quote the address, and Temporal would keep it.
        return DeliveryAttempt(now, error=f"The request failed ({type(error).__name__}).")


@cache
def _trust() -> SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


def _headers(post: Post, now: datetime) -> dict[str, str]:
    from standardwebhooks import Webhook

    return {
        "content-type": "application/json",
        "user-agent": "Stoker",
        "webhook-id": post.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(secret).sign(post.id, now, post.payload) for secret in post.secrets),
    }


def _seconds_until(retry_after: str) -> float | None:
    """The header is a number of seconds, or a date."""
    with suppress(ValueError, OverflowError):
        return float(int(retry_after))
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return None
