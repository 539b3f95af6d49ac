"""What a model API's errors and rate-limit headers mean."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from activities.agents.model import TooLong, Trouble
from domain.accounts import UsageWindow
from domain.outcomes import Ending, Outcome

_QUOTA = {
    "insufficient_quota",
    "billing_error",
    "billing_hard_limit_reached",
    "billing_not_active",
    "contract_spend_limit_reached",
    "enforced_spend_limit_reached",
    "linked_organization_spend_limit_reached",
}
_TOO_LONG = {"context_length_exceeded", "request_too_large", "exceed_context_size_error", "string_above_max_length"}
# Anthropic and most compatible servers give this error no code of its own.
_TOO_LONG_MESSAGE = re.compile("prompt is too long|context (length|limit|window|size)", re.IGNORECASE)
# An error in mid-stream comes after a status of 200.
_STATUS_OF = {
    "authentication_error": 401,
    "invalid_api_key": 401,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "api_error": 500,
    "server_error": 500,
    "server_is_overloaded": 503,
    "slow_down": 503,
    "timeout_error": 504,
    "overloaded_error": 529,
}
_WINDOW_HEADERS = {
    "anthropic-ratelimit-{name}-{field}": ("requests", "tokens", "input-tokens", "output-tokens"),
    "x-ratelimit-{field}-{name}": ("requests", "tokens"),
}
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "": 1}
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(ms|s|m|h|d|$)")


def trouble(body: Any, status: int | None = None, headers: Mapping[str, str] | None = None) -> Trouble:
    message, codes = _parts(body)
    status = status or next((_STATUS_OF.get(code) or int(code) for code in codes if _names_status(code)), 400)
    said = f"The provider answered {' '.join(dict.fromkeys((str(status), *codes)))}: {message}"
    if status == 402 or _QUOTA.intersection(codes):
        advice = "Add credit or raise the limit at the provider, or switch the task's account."
        return Trouble(Outcome(Ending.USAGE_LIMIT, f"{said} {advice}", _retry_after(headers or {})))
    if status == 413 or _TOO_LONG.intersection(codes) or (status == 400 and _TOO_LONG_MESSAGE.search(message)):
        return too_long(said)
    if status in (401, 403):
        return Trouble(Outcome(Ending.SIGN_IN, said))
    retry_at = _retry_after(headers or {})
    if status == 429:
        resets = (window.resets_at for window in windows(headers or {}) if window.used == 1 and window.resets_at)
        retry_at = retry_at or max(resets, default=None)
        return Trouble(Outcome(Ending.USAGE_LIMIT if retry_at else Ending.OVERLOADED, said, retry_at))
    if status >= 500 or status in (408, 409):
        return Trouble(Outcome(Ending.OVERLOADED, said, retry_at))
    advice = " Check the model's name and the account's base URL." if status in (404, 405) or status < 400 else ""
    return Trouble(Outcome(Ending.FAILED, said + advice))


def too_long(said: str) -> TooLong:
    advice = "Shorten it, attach long texts as files, or choose a model with a larger window."
    return TooLong(Outcome(Ending.FAILED, f"The request is too long for the model. {advice} {said}"))


def windows(headers: Mapping[str, str]) -> Iterator[UsageWindow]:
    for pattern, names in _WINDOW_HEADERS.items():
        for name in names:
            limit, left, reset = (
                headers.get(pattern.format(name=name, field=field), "") for field in ("limit", "remaining", "reset")
            )
            if limit.isdecimal() and left.isdecimal() and int(limit):
                yield UsageWindow(name, max(0, 1 - int(left) / int(limit)), _moment(reset))


def _parts(body: Any) -> tuple[str, list[str]]:
    """The message, and the codes from the most exact to the least."""
    error = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        return str(error or "no reason given."), []
    details = error.get("details")
    codes = (details.get("error_code") if isinstance(details, dict) else None, error.get("code"), error.get("type"))
    return str(error.get("message") or error), [str(code) for code in codes if code and code != "error"]


def _names_status(code: str) -> bool:
    return code in _STATUS_OF or bool(re.fullmatch("[45][0-9][0-9]", code))


def _retry_after(headers: Mapping[str, str]) -> datetime | None:
    return _moment(f"{headers.get('retry-after-ms', '')}ms") or _moment(headers.get("retry-after", ""))


def _moment(text: str) -> datetime | None:
    """From seconds, a duration such as 6m0s, an RFC 3339 time or an HTTP date."""
    try:
        if text and not _DURATION.sub("", text):
            seconds = sum(float(count) * _SECONDS_IN[unit] for count, unit in _DURATION.findall(text))
            return datetime.now(UTC) + timedelta(seconds=seconds)
        return (datetime.fromisoformat(text) if text[:1].isdigit() else parsedate_to_datetime(text)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
